// The vocabulary in which layers are written as ONNX nodes. A value is known by its name.
import type { Matrix } from '../../base/matrix.ts';
import { MAIN_STREAM } from '../../data/config.ts';
import type { OnnxConstant, OnnxNode } from '../../formats/onnx/write.ts';
import type { ResolvedLayer } from '../../network/analyse.ts';
import type { ShapeContext } from '../../network/definition.ts';
import type { PlainType } from '../../network/layers/index.ts';
import { selection } from '../hoist.ts';
import type { OptionsOf, Values } from '../layer-values.ts';

export interface EmitContext<Options> extends ShapeContext<Options> {
  readonly resolved: ResolvedLayer;
  readonly values: Values;
  /** Each is rows × columns. */
  readonly inputs: readonly string[];
  /** The frames from one row of the inputs to the next. */
  readonly inputStride: number;
  /** A value that has a row for each frame of the utterance. */
  readonly frames: string;
}

/** Gives the layer's output. */
export type Emitter<Options> = (graph: GraphBuilder, context: EmitContext<Options>) => string;
export type Emitters = { readonly [Type in PlainType]?: Emitter<OptionsOf<Type>> };

export function inputName(stream: string): string {
  return stream === MAIN_STREAM ? 'features' : `features_${stream}`;
}

/** Each call adds nodes or a constant, and gives the name of the result. */
export class GraphBuilder {
  readonly nodes: OnnxNode[] = [];
  readonly constants: OnnxConstant[] = [];
  /** The layer that names start with. */
  scope = '';
  #names = 0;

  name(kind: string): string {
    return `${this.scope}/${kind}_${this.#names++}`;
  }

  node(op: string, inputs: readonly string[], attributes?: OnnxNode['attributes']): string {
    const output = this.name(op);
    this.nodes.push({ op, inputs, outputs: [output], attributes });
    return output;
  }

  floats(values: Float32Array, dims = [values.length]): string {
    return this.#constant(values, dims);
  }

  matrix({ rows, cols, data }: Matrix): string {
    return this.#constant(data, [rows, cols]);
  }

  scalar(value: number): string {
    return this.#constant(Float32Array.of(value), []);
  }

  integers(values: readonly number[], dims = [values.length]): string {
    return this.#constant(BigInt64Array.from(values, BigInt), dims);
  }

  integer(value: number): string {
    return this.integers([value], []);
  }

  affine(x: string, weights: Matrix, bias?: Matrix): string {
    return this.node('Gemm', [x, this.matrix(weights), ...(bias ? [this.floats(bias.data)] : [])]);
  }

  columns(x: string, width: number, wanted: readonly number[]): string {
    if (selection(this.scope, width, wanted).length === 0) return x;
    return this.node('Gather', [x, this.integers(wanted)], { axis: 1 });
  }

  /** Side by side. */
  join(parts: readonly string[]): string {
    return parts.length === 1 ? parts[0] : this.node('Concat', parts, { axis: 1 });
  }

  reshape(x: string, dims: readonly number[]): string {
    return this.node('Reshape', [x, this.integers(dims)]);
  }

  unsqueeze(x: string, axis: number): string {
    return this.node('Unsqueeze', [x, this.integers([axis])]);
  }

  rowCount(x: string): string {
    return this.node('Gather', [this.node('Shape', [x]), this.integer(0)]);
  }

  /** 0, `step`, 2 `step` and so on, while they are under `count`. */
  times(count: string, step = 1): string {
    return this.node('Range', [this.integer(0), count, this.integer(step)]);
  }

  /** A row for each start, with each offset added to it. */
  grid(starts: string, offsets: string): string {
    return this.node('Add', [this.unsqueeze(starts, 1), offsets]);
  }

  /** The nearest of `count` rows. */
  within(rows: string, count: string): string {
    return this.node('Clip', [rows, this.integer(0), this.node('Sub', [count, this.integer(1)])]);
  }

  /** Tied parameters are stored once. */
  #constant(values: OnnxConstant['values'], dims: readonly number[]): string {
    const known = this.constants.find(
      (other) => other.values === values && String(other.dims) === String(dims),
    );
    if (known) return known.name;
    const name = this.name('constant');
    this.constants.push({ name, dims, values });
    return name;
  }
}
