import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { newLossScale } from '../../src/backends/backend.ts';
import { bareStep } from '../../src/backends/ops.ts';
import { pointwise } from '../../src/backends/pointwise.ts';
import { abilitiesOf } from '../../src/backends/webgpu/adapter.ts';
import { tryKernels } from '../../src/backends/webgpu/check.ts';
import { Pipelines } from '../../src/backends/webgpu/pipelines.ts';
import { adapter, tiled, webgpu } from '../support/backends.ts';
import { interpreter } from '../support/interpreter.ts';
import { onLavapipe } from '../support/lavapipe.ts';
import { classifier, input, layer, rig, worstDifference } from '../support/networks.ts';
import { expectAgreement, GEMM_CASES } from './cases.ts';

const mixedList = () => ({ mixed: { lists: ['list'], lossScale: newLossScale() } });
const fixed = (rows, cols) => ({ name: 'test', kind: 'fixed', rows, cols, perFrame: 0 });

/** To the 11 bits of f16, on a grid that its smallest values have too. */
function toHalf(x) {
  const step = 2 ** Math.max(Math.floor(Math.log2(Math.abs(x))) - 10, -14);
  return Math.round(x / step) * step;
}

onLavapipe('mixed precision', () => {
  it("passes the check in each of a GPU's tilings", async () => {
    const found = await adapter();
    const verdicts = await tryKernels(found, { ...abilitiesOf(found), software: false });
    expect(verdicts.filter(({ ok }) => !ok)).toEqual([]);
    expect(verdicts).toContainEqual({ name: 'matrices-64x64', form: 'TN', precision: 'mixed', ok: true });
  });

  describe.each([
    tiled('hardware', 'shared-64x64'),
    tiled('hardware', 'matrices-64x64'),
    tiled('hardware', 'matrices-128x128/3'),
    tiled('hardware', 'registers-64x64'),
  ])('on $name', ({ create }) => {
    let backend;
    beforeAll(async () => void (backend = await create()));
    afterAll(() => backend.dispose());

    it.each(GEMM_CASES)('%s of values that f16 holds is as exact as in float32', (name) =>
      expectAgreement(backend, name, (op, { values }) => {
        for (const factor of [op.a, op.b]) values.set(factor, values.get(factor).map(toHalf));
        return mixedList();
      }),
    );
  });

  describe('as tuned', () => {
    let backend;
    beforeAll(async () => void (backend = await webgpu()));
    afterAll(() => backend.dispose());

    /** A 1 × 1 product, each of whose factors is first made by an op. `extra` operands crowd the maker of B. */
    async function product(form, extra = 0) {
      const [x, y, a, b, out] = Array.from({ length: 5 }, () => fixed(1, 1));
      const epilogue = Array.from({ length: extra }, () => pointwise.add(fixed(1, 1)));
      const list = [
        { kind: 'map', source: x, epilogue: [], out: a },
        { kind: 'gemm', form: 'NT', a: y, b: x, gradient: 'a', epilogue, out: b },
        { kind: 'gemm', form, a, b, gradient: 'b', epilogue: [], out },
      ];
      const executor = await backend.load({ list }, mixedList());
      return async (first, second) => {
        executor.write(x, Float32Array.of(first));
        executor.write(y, Float32Array.of(second));
        await executor.run('list', [bareStep(1)]);
        return (await executor.read(out))[0];
      };
    }

    it.each([0, 4])(
      'scales errors too small or large for f16, from the second step on (%d operands)',
      async (extra) => {
        for (const error of [3 * 2 ** -40, 3 * 2 ** 30]) {
          const step = await product('TN', extra);
          const steps = [await step(1, error), await step(1, error), await step(1, error)];
          expect(steps[0]).not.toBe(error);
          expect(steps[2]).toBe(error);
        }
      },
    );

    it('follows a record of subgroup matrices only while they still compile', async () => {
      const program = {
        list: [{ kind: 'gemm', form: 'NN', a: fixed(8, 8), b: fixed(8, 8), out: fixed(8, 8), epilogue: [] }],
      };
      const kernels = { adapter: backend.info.device, gemms: { 'NN 8x8x8 f16': 'matrices-64x64' } };
      expect(await backend.tune(program, { ...mixedList(), kernels })).toEqual(kernels);

      const { compile } = Pipelines.prototype;
      const spy = vi.spyOn(Pipelines.prototype, 'compile').mockImplementation(function (kernel) {
        return kernel.code.includes('subgroupMatrix')
          ? Promise.reject(new Error('no such function'))
          : compile.call(this, kernel);
      });
      onTestFinished(() => spy.mockRestore());
      const { gemms } = await backend.tune(program, { ...mixedList(), kernels });
      expect(gemms).toEqual({ 'NN 8x8x8 f16': 'registers-8x64' });
    });

    it('has room for an error 60 times the last, and cuts off a larger one rather than overflow', async () => {
      const step = await product('TN');
      await step(1, 1);
      expect(await step(1, 60)).toBe(60);
      expect(await step(1, 2 ** 20)).toBe(65_504 / 16);
    });

    it('makes a weight or signal that f16 cannot hold a NaN, so that the run stops', async () => {
      const step = await product('TN');
      expect(await step(200, 1)).toBe(40_000);
      expect(await step(70_000, 1)).toBeNaN();
    });

    it.each([
      ['softmaxCe', 1],
      ['softmaxCe', 1e-7],
      ['ctc', 1],
    ])(
      'trains a network as float64 does, to the bits of f16, with %s weighted %d',
      async (criterion, weight) => {
        const layers = [
          input(),
          layer('shared', 'sharedAffine', ['x'], { width: 8, blocks: 2 }),
          layer('tanh', 'tanh', ['shared']),
          layer('hidden', 'affine', ['tanh'], { width: 7 }),
          layer('sigmoid', 'sigmoid', ['hidden']),
          ...classifier('sigmoid').slice(0, criterion === 'ctc' ? 1 : 2),
          layer('loss', criterion, criterion === 'ctc' ? ['scores'] : ['scores', 'labels'], { weight }),
        ];
        const [mixed, exact] = await Promise.all(
          [backend, interpreter].map(async (device) => {
            const { engine, step, start } = await rig(device, layers, { compute: { precision: 'mixed' } });
            // The scale is found in steps that move nothing.
            for (const rate of [0, 0, 0.05, 0.05, 0.05, 0.05]) await step({ rate: rate / weight });
            return { start, end: await engine.getParameters() };
          }),
        );
        const [apart, moved] = [
          worstDifference(mixed.end, exact.end),
          worstDifference(exact.start, exact.end),
        ];
        expect(apart / moved).toBeLessThan(2 ** -9);
        expect(apart / moved).toBeGreaterThan(2 ** -16);
      },
    );
  });
});
