import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import { abilitiesOf, adapterName } from '../../src/backends/webgpu/adapter.ts';
import { tryKernels } from '../../src/backends/webgpu/check.ts';
import { GpuExecutor } from '../../src/backends/webgpu/executor.ts';
import { adapter, webgpu } from '../support/backends.ts';

const SHAPE = 'NN 8x256x8';
const fixed = (rows, cols) => ({ name: 'test', kind: 'fixed', rows, cols, perFrame: 0 });
const PROGRAM = {
  list: [{ kind: 'gemm', form: 'NN', a: fixed(8, 256), b: fixed(256, 8), out: fixed(8, 8), epilogue: [] }],
};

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

/** Tunes as for a GPU on whose clock `quickest` wins and `wrong` gives zeros. Each run takes the host `runMs`. */
async function tuned({ quickest = '', wrong = (_name) => false, kernels = undefined, runMs = 0 }) {
  let [now, timings] = [0, 0];
  vi.spyOn(performance, 'now').mockImplementation(() => now);
  vi.spyOn(GpuExecutor.prototype, 'run').mockImplementation(async function (list, steps) {
    now += runMs;
    if (!wrong(list)) await run.call(this, list, steps);
  });
  vi.spyOn(GpuExecutor.prototype, 'time').mockImplementation(async (list) => {
    timings++;
    return [list === quickest ? 1 : 2];
  });
  return { choice: (await backend.tune(PROGRAM, { kernels })).gemms[SHAPE], timings };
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

    const own = { adapter: adapterName(await adapter()), gemms: { [SHAPE]: 'quads-64x64/2' } };
    expect((await tuned({ kernels: own })).choice).toBe('quads-64x64/2');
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

  it('settles for the tilings that it has had time for', async () => {
    expect((await tuned({ quickest: 'shared-128x128/2', runMs: 300 })).choice).toBe('shared-128x128/2');
    entries.clear();
    expect((await tuned({ quickest: 'shared-64x128', runMs: 300 })).choice).toBe('shared-64x64');
    entries.clear();
    expect(await tuned({ quickest: 'shared-128x128/2', runMs: 5000 })).toEqual({
      choice: 'shared-64x64',
      timings: 0,
    });
  });

  it('does without a cache that is damaged or cannot be written', async () => {
    vi.spyOn(cache, 'get').mockResolvedValue({ [SHAPE]: 7 });
    vi.spyOn(cache, 'set').mockRejectedValue(new Error('read-only'));
    expect((await tuned({ quickest: 'shared-64x128' })).choice).toBe('shared-64x128');
  });
});
