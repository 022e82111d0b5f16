// Holds a tiling to a product worked out on the host. Drivers have bugs, and some features are experimental.
import { DeviceFault } from '../../base/errors.ts';
import { transposed, zeros, type Matrix } from '../../base/matrix.ts';
import { Random } from '../../base/random.ts';
import { bareStep, type Gemm, type Tensor } from '../ops.ts';
import { abilitiesOf, requestDevice } from './adapter.ts';
import { Pipelines } from './pipelines.ts';
import { failure } from './queue.ts';
import { inParts, tilingsFor, type Candidate } from './tilings.ts';
import { loadTrial, type Gpu } from './trial.ts';

/** Past the largest tile and slab, and multiples of nothing. */
const [ROWS, INNER, COLS] = [133, 75, 139];
const FORMS = ['NN', 'NT', 'TN'] as const;

/** As in a backward pass, so that the pipelines which are checked are those that will be used. */
const USUAL_GRADIENT = { NN: undefined, NT: 'a', TN: 'b' } as const;

export interface Verdict {
  readonly name: string;
  readonly form: Gemm['form'];
  readonly precision: 'float32' | 'mixed';
  readonly ok: boolean;
}

/** Gives one tiling's fault in one form, if it has one. Whole numbers make every right answer exact, in any order of summing. */
export type Check = (
  tiling: Candidate,
  form: Gemm['form'],
  half: boolean,
) => Promise<DeviceFault | undefined>;

export function checkerFor(gpu: Gpu): Check {
  // The larger values are lost by a device that multiplies float32 in fewer bits, and the sums by one that adds in f16.
  const sums = { full: productOfWholeNumbers(30_000), half: productOfWholeNumbers(1000) };
  return async (tiling, form, half) => {
    const { left, right, product } = half ? sums.half : sums.full;
    const factors = [form === 'TN' ? transposed(left) : left, form === 'NT' ? transposed(right) : right];
    const [a, b, out] = [...factors, product].map(tensorLike);
    const gemm: Gemm = {
      kind: 'gemm',
      layer: 'check',
      form,
      a,
      b,
      gradient: USUAL_GRADIENT[form],
      out,
      epilogue: [],
    };
    const candidates = [tiling, inParts(tiling, 2)];
    const executor = await loadTrial(gpu, gemm, half, candidates).catch((error: unknown) => {
      if (error instanceof DeviceFault) return error;
      throw error;
    });
    if (executor instanceof DeviceFault) return executor;
    try {
      for (const { name } of candidates) {
        executor.write(a, factors[0].data);
        executor.write(b, factors[1].data);
        executor.clear(out);
        await executor.run(name, [bareStep(1)]);
        if ((await executor.read(out)).some((value, i) => value !== product.data[i]))
          return failure('it multiplies matrices wrongly. A newer driver may mend that.');
      }
      return undefined;
    } finally {
      executor.dispose();
    }
  };
}

/** Every tiling that the adapter should be able to run, in every form and precision. */
export async function tryKernels(adapter: GPUAdapter, abilities = abilitiesOf(adapter)): Promise<Verdict[]> {
  const gpu = { pipelines: new Pipelines(await requestDevice(adapter)), abilities };
  const check = checkerFor(gpu);
  const verdicts = (gpu.abilities.half ? [false, true] : [false]).flatMap((half) =>
    tilingsFor(gpu.abilities, half).flatMap((tiling) =>
      FORMS.map(async (form): Promise<Verdict> => {
        const ok = !(await check(tiling, form, half));
        return { name: tiling.name, form, precision: half ? 'mixed' : 'float32', ok };
      }),
    ),
  );
  return Promise.all(verdicts).finally(() => gpu.pipelines.device.destroy());
}

function productOfWholeNumbers(most: number): Record<'left' | 'right' | 'product', Matrix> {
  const random = new Random(1, 'kernel check');
  const [left, right, product] = [zeros(ROWS, INNER), zeros(INNER, COLS), zeros(ROWS, COLS)];
  left.data.set(left.data.map(() => random.below(2 * most) - most));
  right.data.set(right.data.map(() => random.below(7) - 3));
  left.data.forEach((x, i) => {
    const [row, k] = [Math.floor(i / INNER), i % INNER];
    for (let c = 0; c < COLS; c++) product.data[row * COLS + c] += x * right.data[k * COLS + c];
  });
  return { left, right, product };
}

function tensorLike({ rows, cols }: Matrix): Tensor {
  return { name: 'check', kind: 'fixed', rows, cols, perFrame: 0 };
}
