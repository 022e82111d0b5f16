// What the networks of TNet, nnet1 and nnet2 have in common: each is a chain of much the same components.
import { UserError } from '../base/errors.ts';
import { sum } from '../base/lists.ts';
import { firstNotFinite, type Matrix, zeros } from '../base/matrix.ts';

export const MAX_COMPONENTS = 2000;
/** How deep parallel components may nest. */
export const MAX_NESTING = 8;
/** 1 GiB of float32. */
const MAX_VALUES = 2 ** 28;

/** Factors on the learning rate. Zero means not trained. */
interface Rates {
  readonly rate: number;
  readonly biasRate: number;
}

export type Body =
  /** Each of `blocks` runs of the input times the same weights, which are inputs × outputs. */
  | ({ kind: 'affine'; blocks: number; weights: Matrix; bias?: Float32Array } & Rates)
  | ({ kind: 'prelu'; alpha: Float32Array; beta: Float32Array } & Rates)
  | { kind: 'shift' | 'scale'; values: Float32Array }
  | { kind: 'sigmoid' | 'tanh' | 'relu' | 'log' }
  | { kind: 'softmax'; sizes: readonly number[] }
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
      return component.kind === 'affine' ? component.weights.data.length : 0;
    }),
  );
}

/** Adds a component that was read, if its data fits its widths and its widths fit the chain. */
export function append(chain: Component[], component: Component): void {
  const { inputs, outputs } = component;
  const made = inputs > 0 && outputs > 0 ? widthsFromData(component) : undefined;
  if (!made) throw malformed(`it cannot have ${outputs} outputs and ${inputs} inputs`);
  if (made.inputs !== inputs || made.outputs !== outputs) {
    const found = `its data is for ${made.outputs} and ${made.inputs}`;
    throw malformed(`it is said to have ${outputs} outputs and ${inputs} inputs, but ${found}`);
  }
  const given = chain.at(-1)?.outputs ?? inputs;
  if (given !== inputs) throw malformed(`it takes ${inputs} inputs, but the one before it gives ${given}`);
  if (chain.length === MAX_COMPONENTS) throw new UserError(`the limit is ${MAX_COMPONENTS} components.`);
  chain.push(component);
}

export function malformed(problem: string): UserError {
  return new UserError(`${problem}. Correct the file, or copy it again.`);
}

function widthsFromData(component: Component): Widths {
  const { inputs } = component;
  const same = (width: number): Widths => ({ inputs: width, outputs: width });
  switch (component.kind) {
    case 'affine': {
      const { blocks, weights, bias } = component;
      requireFinite(weights.data, bias);
      if (bias && bias.length !== weights.cols)
        throw malformed(`its bias has ${bias.length} values, but its matrix has ${weights.cols} rows`);
      return { inputs: blocks * weights.rows, outputs: blocks * weights.cols };
    }
    case 'prelu':
      requireFinite(component.alpha, component.beta);
      return { inputs: component.alpha.length, outputs: component.beta.length === inputs ? inputs : 0 };
    case 'shift':
    case 'scale':
      requireFinite(component.values);
      return same(component.values.length);
    case 'softmax':
      if (component.sizes.some((size) => size < 1)) throw malformed('one of its blocks is empty');
      return same(sum(component.sizes));
    case 'splice':
      return { inputs, outputs: inputs * component.offsets.length };
    case 'select': {
      const stray = component.columns.find((column) => column < 0 || column >= inputs);
      if (stray !== undefined)
        throw malformed(`it copies column ${stray + 1}, which is not from 1 to ${inputs}`);
      return { inputs, outputs: component.columns.length };
    }
    case 'parallel': {
      if (component.branches.some(({ length }) => length === 0))
        throw malformed('one of its blocks is empty');
      const widths = component.branches.map(widthsOf);
      return { inputs: sum(widths.map((w) => w.inputs)), outputs: sum(widths.map((w) => w.outputs)) };
    }
    default:
      return same(inputs);
  }
}

function requireFinite(...arrays: (Float32Array | undefined)[]): void {
  for (const values of arrays) {
    const bad = values?.[firstNotFinite(values)];
    if (bad !== undefined)
      throw new UserError(`it holds the value ${bad}. Its training diverged: use an earlier model.`);
  }
}

/** For a tag that is not read. `known` are those that are. */
export function unknownComponent(tag: string, known: Iterable<string>): UserError {
  if (/recurrent|lstm|gru/i.test(tag))
    return new UserError('recurrent layers are not supported. Only feed-forward networks can be opened.');
  return new UserError(`this component is not supported. These are: ${[...known].join(' ')}`);
}

/** For a component that a format has no way to express. */
export function cannotHold(format: string, name: string, what: string): UserError {
  return new UserError(
    `${format} cannot hold layer "${name}": ${what}. Export the model as .nerv, .onnx or .safetensors.`,
  );
}

/** The files hold outputs × inputs. Tiles keep both the reads and the writes in the cache. */
export function transposed({ rows, cols, data }: Matrix): Matrix {
  const TILE = 32;
  const result = zeros(cols, rows);
  const out = result.data;
  for (let top = 0; top < rows; top += TILE) {
    const bottom = Math.min(rows, top + TILE);
    for (let col = 0; col < cols; col++) {
      for (let row = top; row < bottom; row++) out[col * rows + row] = data[row * cols + col];
    }
  }
  return result;
}

export function tiled(values: Float32Array, times: number): Float32Array {
  const result = new Float32Array(values.length * times);
  for (let i = 0; i < times; i++) result.set(values, i * values.length);
  return result;
}

/** A matrix of zeros that stands in for a far smaller description, and so needs a limit. */
export function denseZeros(name: string, rows: number, cols: number): Matrix {
  if (rows * cols <= MAX_VALUES) return zeros(rows, cols);
  throw cannotHold('This format', name, `it would be a ${rows} × ${cols} matrix, which is over 1 GiB`);
}

/** The same function as one block, with copies of the weights on its diagonal. */
export function unshared(affine: ComponentOf<'affine'>): ComponentOf<'affine'> {
  const { blocks, weights, bias } = affine;
  if (blocks === 1) return affine;
  const dense = denseZeros(affine.name, affine.inputs, affine.outputs);
  for (let row = 0; row < dense.rows; row++) {
    const from = (row % weights.rows) * weights.cols;
    const first = Math.floor(row / weights.rows) * weights.cols;
    dense.data.set(weights.data.subarray(from, from + weights.cols), row * dense.cols + first);
  }
  return { ...affine, blocks: 1, weights: dense, bias: bias && tiled(bias, blocks) };
}
