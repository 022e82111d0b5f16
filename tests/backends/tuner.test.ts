import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import { abilitiesOf, adapterName } from '../../src/backends/webgpu/adapter.ts';
import { tryKernels } from '../../src/backends/webgpu/check.ts';
import { GpuExecutor } from '../../src/backends/webgpu/executor.ts';
import { Pipelines } from '../../src/backends/webgpu/pipelines.ts';
import { candidatesFor, tilingsFor, untunedFor } from '../../src/backends/webgpu/tilings.ts';
import { adapter, webgpu } from '../support/backends.ts';

const SHAPE = 'NN 8x256x8';
const fixed = (rows, cols) => ({ name: 'test', kind: 'fixed', rows, cols, perFrame: 0 });
const gemm = (rows, inner, cols) => ({
  kind: 'gemm',
  form: 'NN',
  a: fixed(rows, inner),
  b: fixed(inner, cols),
  out: fixed(rows, cols),
  epilogue: [],
});
const PROGRAM = { list: [gemm(8, 256, 8)] };

const entries = new Map();
const cache = {
  get: async (key) => entries.get(key),
  set: async (key, value) => void entries.set(key, value),
};
const { run } = GpuExecutor.prototype;
let backend;
beforeAll(async () => void (backend = await webgpu(cache, { software: false })));
afterAll(() => backend.dispose());
afterEach(() => {
  entries.clear();
  vi.restoreAllMocks();
});

/**
 * Tunes as for a GPU on whose clock `quickest` wins, `unseen` takes no time and `wrong` gives zeros. Each check's run
 * takes the host `runMs`, and each submission of timings `waitMs`.
 */
async function tuned({
  quickest = '',
  unseen = (_name) => false,
  wrong = (_name) => false,
  runMs = 0,
  waitMs = 0,
  kernels = undefined,
  program = PROGRAM,
}) {
  let [now, timings] = [0, 0];
  vi.spyOn(performance, 'now').mockImplementation(() => now);
  vi.spyOn(GpuExecutor.prototype, 'run').mockImplementation(async function (list, steps) {
    now += runMs;
    if (!wrong(list)) await run.call(this, list, steps);
  });
  vi.spyOn(GpuExecutor.prototype, 'timeLists').mockImplementation(async (lists, _, repeats) => {
    [now, timings] = [now + waitMs, timings + 1];
    const ticks = (list) => (unseen(list) ? 0 : Math.floor((repeats * (list === quickest ? 9 : 10)) / 65.5));
    return lists.map((list) => ticks(list) * 65.5e-6);
  });
  return { choice: (await backend.tune(program, { kernels })).gemms[SHAPE], timings };
}

describe('the tuner', () => {
  it.each([true, false])('finds every tiling right, with software: %s', async (software) => {
    const found = await adapter();
    const verdicts = await tryKernels(found, { ...abilitiesOf(found), software });
    expect(verdicts.length).toBeGreaterThanOrEqual(3);
    expect(verdicts.filter(({ ok }) => !ok)).toEqual([]);
  });

  it('takes the quickest, then the cache, and before either what a run brings from this adapter', async () => {
    expect((await tuned({ quickest: 'shared-32x32/4' })).choice).toBe('shared-32x32/4');
    expect(await tuned({ quickest: 'shared-64x64' })).toEqual({ choice: 'shared-32x32/4', timings: 0 });

    const own = { adapter: adapterName(await adapter()), gemms: { [SHAPE]: 'registers-64x64/2' } };
    expect((await tuned({ kernels: own })).choice).toBe('registers-64x64/2');
    for (const kernels of [
      { ...own, adapter: 'another' },
      { ...own, gemms: { [SHAPE]: 'withdrawn' } },
    ])
      expect((await tuned({ kernels })).choice).toBe('shared-32x32/4');
  });

  it('passes over a tiling that is quick but wrong, and gives up if all are', async () => {
    const wrong = (name) => name.startsWith('shared') && name.endsWith('/2');
    expect((await tuned({ quickest: 'shared-32x32', wrong })).choice).toBe('registers-64x64');
    entries.clear();
    await expect(tuned({ wrong: () => true })).rejects.toThrow(/multiplies matrices wrongly/);
  });

  it("gives a compiler's own words if none compiles", async () => {
    const { compile } = Pipelines.prototype;
    vi.spyOn(Pipelines.prototype, 'compile').mockImplementation(function (kernel) {
      return compile.call(this, { ...kernel, code: 'fn main() {\n  let x = nonsense;\n}' });
    });
    await expect(tuned({})).rejects.toThrow(
      /did not compile: unresolved .*'nonsense'.*\(in "let x = nonsense;"\)/,
    );
  });

  it('times every candidate, however long compiling took, in two submissions', async () => {
    const quickest = 'shared-64x128/2';
    expect(await tuned({ quickest, runMs: 5000 })).toEqual({ choice: quickest, timings: 2 });
  });

  it('drops a time of 0, and keeps nothing where all are', async () => {
    const quickest = 'shared-64x128';
    expect((await tuned({ quickest, unseen: () => true })).choice).toBe('shared-32x32/4');
    expect((await tuned({ quickest, unseen: (name) => name === 'shared-64x64' })).choice).toBe(quickest);
  });

  it('leaves for a later run the shapes that it has no time for', async () => {
    const slowly = {
      quickest: 'shared-64x128',
      waitMs: 2000,
      program: { list: [gemm(8, 512, 8), ...PROGRAM.list] },
    };
    expect(await tuned(slowly)).toEqual({ choice: 'shared-32x32/4', timings: 2 });
    expect(await tuned(slowly)).toEqual({ choice: 'shared-64x128', timings: 2 });
    expect(await tuned(slowly)).toEqual({ choice: 'shared-64x128', timings: 0 });
  });

  it("settles a shape by the adapter's real clock", async () => {
    const { gemms } = await backend.tune(PROGRAM, {});
    expect([...entries.values()]).toEqual([gemms]);
  });

  it('goes by the shape where nothing is timed, and offers no tiling past the limits', async () => {
    const card = {
      ...abilitiesOf(await adapter()),
      software: false,
      invocations: 256,
      workgroupBytes: 16_384,
    };
    const guess = (op) => untunedFor(op, candidatesFor(op, card, tilingsFor(card, false))).name;
    expect(
      [gemm(256, 2048, 2048), gemm(256, 429, 1024), gemm(256, 429, 256), gemm(256, 256, 136)].map(guess),
    ).toEqual(['shared-64x64', 'shared-32x32', 'shared-32x32/2', 'shared-32x32/4']);
    const names = (limits) => tilingsFor({ ...card, ...limits }, false).map(({ name }) => name);
    expect(names({})).not.toContain('shared-128x128');
    expect(names({ workgroupBytes: 16_512 })).toContain('shared-128x128');
    expect(names({ workgroupBytes: 32_768, invocations: 128 })).not.toContain('shared-128x128');
  });

  it('does without a cache that is damaged or cannot be written', async () => {
    vi.spyOn(cache, 'get').mockResolvedValue({ [SHAPE]: 7 });
    vi.spyOn(cache, 'set').mockRejectedValue(new Error('read-only'));
    expect((await tuned({ quickest: 'shared-64x128' })).choice).toBe('shared-64x128');
  });
});
