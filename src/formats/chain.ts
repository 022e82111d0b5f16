// What the networks of TNet, nnet1 and nnet2 have in common: each is a chain of much the same components.
import { UserError } from '../base/errors.ts';
import { sum } from '../base/lists.ts';
import type { Matrix } from '../base/matrix.ts';
import { MAX_DENSE_VALUES } from './rearrange.ts';

export const MAX_COMPONENTS = 2000;

/** Factors on the learning rate. Zero means not trained. */
interface Rates {
  readonly rate: number;
  readonly biasRate: number;
}

/** As our LSTM layer names and lays them out. */
export type LstmDirection = Readonly<Record<'ltp' | 'bp' | 'recurrent' | 'projection' | 'peepholes', Matrix>>;

export type Body =
  /** Each of `blocks` runs of the input times the same weights, which are inputs × outputs. */
  | ({ kind: 'affine'; blocks: number; weights: Matrix; bias?: Float32Array } & Rates)
  | ({ kind: 'prelu'; alpha: Float32Array; beta: Float32Array } & Rates)
  /** Forward in time; then, if there is a second direction, backward. A `cellLimit` of 0 is none. */
  | ({ kind: 'lstm'; directions: readonly LstmDirection[]; cellLimit: number } & Rates)
  | { kind: 'shift' | 'scale'; values: Float32Array }
  | { kind: 'sigmoid' | 'tanh' | 'relu' | 'log' }
  | { kind: 'softmax'; sizes: readonly number[] }
  /** One column for each run of `size`. */
  | { kind: 'pnorm'; size: number; p: number }
  | { kind: 'maxout'; size: number }
  | { kind: 'sumGroup'; sizes: readonly number[] }
  | { kind: 'power'; p: number }
  | { kind: 'rmsNorm'; blocks: number; epsilon: number }
  | { kind: 'dropout'; rate: number }
  /** Whole frames side by side. */
  | { kind: 'splice'; offsets: readonly number[] }
  /** Columns count from 0. */
  | { kind: 'select'; columns: readonly number[] }
  /** Each branch takes the next run of columns, and their outputs are joined. */
  | { kind: 'parallel'; branches: readonly Chain[] };

export interface Widths {
  readonly inputs: number;
  readonly outputs: number;
}

export type Component = Readonly<Body> &
  Widths & {
    /** What messages call it. */
    readonly name: string;
    /** Something that its toolkit would do in training only, and that has no counterpart here. */
    readonly untrainable?: string;
  };
export type ComponentOf<Kind extends Body['kind']> = Component & { readonly kind: Kind };
export type Chain = readonly Component[];

export function widthsOf(chain: Chain): Widths {
  return { inputs: chain[0].inputs, outputs: chain.at(-1)!.outputs };
}

export function weightsIn(chain: Chain): number {
  return sum(
    chain.map((component) => {
      if (component.kind === 'parallel') return sum(component.branches.map(weightsIn));
      if (component.kind === 'lstm') {
        const matrices = component.directions.flatMap((each) => [each.ltp, each.recurrent, each.projection]);
        return sum(matrices.map(({ data }) => data.length));
      }
      return component.kind === 'affine' ? component.weights.data.length : 0;
    }),
  );
}

/** For a component that a format has no way to express. */
export function cannotHold(format: string, name: string, what: string): UserError {
  return new UserError(
    `${format} cannot hold layer "${name}": ${what}. Export the model as .nerv, .onnx or .safetensors.`,
  );
}

export function requireDense({ name, inputs, outputs }: Widths & { readonly name: string }): void {
  if (inputs * outputs <= MAX_DENSE_VALUES) return;
  throw cannotHold('This format', name, `it would be a ${inputs} × ${outputs} matrix, which is over 1 GiB`);
}
