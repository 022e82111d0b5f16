import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Random } from '../../src/base/random.ts';
import { ALL_KERNELS, tiled } from '../support/backends.ts';
import { Bench, CASES, expectAgreement, GEMM_CASES, results } from './cases.ts';

describe.each(ALL_KERNELS)('kernels on $name', ({ create }) => {
  let backend;
  beforeAll(async () => void (backend = await create()));
  afterAll(() => backend.dispose());

  it.each(Object.keys(CASES))('%s agrees with float64', (name) => expectAgreement(backend, name));

  it.each([NaN, Infinity])('lets a score of %d through to the loss', async (score) => {
    const bench = new Bench(new Random(1, 'not finite'), 1);
    const op = CASES.softmaxCe(bench);
    bench.values.get(op.scores)[op.out.cols - 1] = score;
    bench.values.get(op.targets)[0] = 1;
    const [, table] = await results(backend, op, bench, 1);
    expect(Number.isFinite(table[3 * bench.cursor])).toBe(false);
  });
});

describe.each([
  tiled('hardware', 'shared-64x64'),
  tiled('hardware', 'shared-128x128/2'),
  tiled('hardware', 'registers-64x64/16'),
  tiled('software', 'registers-16x64'),
])('the gemm on $name', ({ create }) => {
  let backend;
  beforeAll(async () => void (backend = await create()));
  afterAll(() => backend.dispose());

  it.each(GEMM_CASES)('%s agrees with float64', (name) => expectAgreement(backend, name));
});
