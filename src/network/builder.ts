import type { Gather, Op, Tensor } from '../backends/ops.ts';
import type { Pointwise } from '../backends/pointwise.ts';
import {
  ENDLESS,
  PLACE_COLUMNS,
  trellisColumns,
  type Attention,
  type AttentionGradient,
  type Pool,
  type Recurrence,
  type RecurrenceGradient,
  type Taps,
} from '../backends/time-ops.ts';
import type { TensorPool } from './tensor-pool.ts';

type Untagged<T> = T extends unknown ? Omit<T, 'layer'> : never;

/** The vocabulary of layers. Each call appends unfused ops and returns the result. */
export class OpBuilder {
  readonly #ops: Op[];
  readonly #pool: TensorPool;
  readonly #layer: string;
  #results = 0;

  constructor(ops: Op[], pool: TensorPool, layer: string) {
    this.#ops = ops;
    this.#pool = pool;
    this.#layer = layer;
  }

  /** a·b */
  gemm(a: Tensor, b: Tensor): Tensor {
    return this.#emit({ kind: 'gemm', form: 'NN', a, b, epilogue: [], out: this.#like(a, b.cols) });
  }

  /** The gradient at x, given the one at x·w. */
  inputGradient(gradient: Tensor, w: Tensor): Tensor {
    const out = this.#like(gradient, w.rows);
    return this.#emit({ kind: 'gemm', form: 'NT', a: gradient, b: w, gradient: 'a', epilogue: [], out });
  }

  /** The gradient at w, given the one at x·w. */
  weightGradient(x: Tensor, gradient: Tensor): Tensor {
    const out = this.#fixed(x.cols, gradient.cols);
    return this.#emit({ kind: 'gemm', form: 'TN', a: x, b: gradient, gradient: 'b', epilogue: [], out });
  }

  map(source: Tensor, ...epilogue: Pointwise[]): Tensor {
    return this.#emit({ kind: 'map', source, epilogue, out: this.#like(source) });
  }

  /** Moves a parameter. The last pointwise function is the update. */
  update(parameter: Tensor, gradient: Tensor, epilogue: Pointwise[]): void {
    this.#emit({ kind: 'map', source: gradient, epilogue, out: parameter });
  }

  columnSum(source: Tensor): Tensor {
    return this.#emit({ kind: 'columnSum', source, epilogue: [], out: this.#fixed(1, source.cols) });
  }

  /** The sum over the number of rows less `lessRows`. */
  columnMean(source: Tensor, lessRows = 0): Tensor {
    return this.#emit({
      kind: 'columnSum',
      source,
      lessRows,
      epilogue: [],
      out: this.#fixed(1, source.cols),
    });
  }

  concat(source: Tensor, second: Tensor): Tensor {
    return this.#emit({
      kind: 'concat',
      source,
      second,
      epilogue: [],
      out: this.#like(source, source.cols + second.cols),
    });
  }

  layerNorm(source: Tensor, epsilon: number): Tensor {
    return this.#emit({ kind: 'layerNorm', source, epsilon, epilogue: [], out: this.#like(source) });
  }

  layerNormGradient(source: Tensor, gradient: Tensor, gain: Tensor, epsilon: number): Tensor {
    return this.#emit({
      kind: 'layerNormGradient',
      source,
      gradient,
      gain,
      epsilon,
      epilogue: [],
      out: this.#like(source),
    });
  }

  rowSum(source: Tensor): Tensor {
    return this.#emit({ kind: 'rowSum', source, epilogue: [], out: this.#like(source, 1) });
  }

  /** Each frame's values, cut into this many rows. */
  reshape(source: Tensor, perFrame: number): Tensor {
    if (perFrame === source.perFrame) return source;
    const out = this.#batch((source.cols * source.perFrame) / perFrame, perFrame, source.axis);
    return this.#emit({ kind: 'reshape', source, epilogue: [], out });
  }

  /** These columns of the source. One that it does not have, such as −1, is zero. */
  select(source: Tensor, columns: readonly number[]): Tensor {
    if (columns.length === source.cols && columns.every((column, i) => column === i)) return source;
    const picks = columns.map((column) =>
      column >= 0 && column < source.cols ? { offset: 0, column } : null,
    );
    return this.#emit({ kind: 'gather', source, picks, epilogue: [], out: this.#like(source, picks.length) });
  }

  /** `width` columns of the source from `first` on. */
  columns(source: Tensor, first: number, width: number): Tensor {
    return this.select(
      source,
      Array.from({ length: width }, (_, i) => first + i),
    );
  }

  softmax(source: Tensor): Tensor {
    return this.#emit({ kind: 'softmax', source, out: this.#like(source) });
  }

  /** The step's frames from a feature stream of the SGD buffer. */
  features(stream: string, width: number, picks: Gather['picks']): Tensor {
    const { examples } = this.#pool;
    const source = this.#pool.frames(stream, width);
    return this.#emit({
      kind: 'gather',
      source,
      examples,
      picks,
      epilogue: [],
      out: this.#batch(picks.length),
    });
  }

  /** Rows of ones, but of zeros for frames that are there only as context. */
  counted(stride: number, cols: number): Tensor {
    const { examples, counted: source } = this.#pool;
    const picks = Array.from({ length: cols }, () => ({ offset: 0, column: 0 }));
    const byFrame = this.#emit({
      kind: 'gather',
      source,
      examples,
      picks,
      epilogue: [],
      out: this.#batch(cols),
    });
    return stride === 1 ? byFrame : this.pool(byFrame, stride, 'max');
  }

  /** The step's targets, dense. */
  targets(classes: number): Tensor {
    const { examples, targets } = this.#pool;
    return this.#emit({ kind: 'scatter', source: targets, examples, out: this.#batch(classes) });
  }

  /** Copies the scores that the step's lattices need to where the host reads them. */
  collectSlots(source: Tensor): void {
    const { ranges, entries, scores } = this.#pool.slots;
    this.#emit({ kind: 'collect', source, examples: ranges, entries, out: scores });
  }

  /** The gradients that the host found for those scores, dense. */
  slotGradients(classes: number): Tensor {
    const { ranges, entries } = this.#pool.slots;
    return this.#emit({ kind: 'scatter', source: entries, examples: ranges, out: this.#batch(classes) });
  }

  /** Records the step's figures as this layer's, and returns the gradient at the scores. */
  softmaxCe(scores: Tensor, targets: Tensor): Tensor {
    const results = this.#pool.results(this.#layer);
    return this.#emit({ kind: 'softmaxCe', scores, targets, results, out: this.#like(scores) });
  }

  /** The same for the step's transcripts, given the softmax of the scores. */
  ctc(source: Tensor): Tensor {
    return this.#emit({
      kind: 'ctc',
      source,
      segments: this.#segments(source),
      ...this.#pool.text,
      trellis: this.#like(source, trellisColumns(source.rows)),
      results: this.#pool.results(this.#layer),
      out: this.#like(source),
    });
  }

  /** Records rows of (loss, weight) as this layer's figures. */
  recordLoss(source: Tensor): void {
    this.#emit({ kind: 'recordLoss', source, out: this.#pool.results(this.#layer) });
  }

  /** The frames from one of the tensor's rows to the next. */
  strideOf({ axis = 0 }: Tensor): number {
    return this.#pool.strides[axis];
  }

  unfold(source: Tensor, taps: Taps): Tensor {
    const across = this.#across(
      source,
      this.strideOf(source) * taps.stride,
      source.cols * taps.offsets.length,
    );
    return this.#emit({ kind: 'unfold', ...taps, ...across });
  }

  fold(source: Tensor, taps: Taps): Tensor {
    const across = this.#across(
      source,
      this.strideOf(source) / taps.stride,
      source.cols / taps.offsets.length,
    );
    return this.#emit({ kind: 'fold', ...taps, ...across });
  }

  /** Down to a longer stride. */
  pool(source: Tensor, stride: number, reduction: Pool['reduction']): Tensor {
    const window = windowBetween(this.strideOf(source), stride);
    return this.#emit({ kind: 'pool', window, reduction, ...this.#across(source, stride) });
  }

  /** Up to a shorter one. */
  spread(source: Tensor, stride: number, shared = false): Tensor {
    const window = windowBetween(stride, this.strideOf(source));
    return this.#emit({ kind: 'spread', window, shared, ...this.#across(source, stride) });
  }

  depthwise(source: Tensor, weights: Tensor, offsets: readonly number[]): Tensor {
    const places = this.#places(source);
    return this.#emit({
      kind: 'depthwise',
      source,
      weights,
      places,
      offsets,
      epilogue: [],
      out: this.#like(source),
    });
  }

  depthwiseGradient(source: Tensor, gradient: Tensor, offsets: readonly number[]): Tensor {
    const [places, out] = [this.#places(source), this.#fixed(offsets.length, source.cols)];
    return this.#emit({ kind: 'depthwiseGradient', source, gradient, places, offsets, epilogue: [], out });
  }

  rotate(source: Tensor, headSize: number, angles: Float32Array, inverse = false): Tensor {
    const [places, out] = [this.#places(source), this.#like(source)];
    return this.#emit({ kind: 'rotate', source, places, headSize, angles, inverse, epilogue: [], out });
  }

  // These four give the whole op, as it has several results and its gradient needs them.

  attention(given: Pick<Attention, 'source' | 'bias' | 'heads' | 'left' | 'right'>): Attention {
    const { source, heads } = given;
    return this.#append({
      ...given,
      kind: 'attention',
      layer: this.#layer,
      places: this.#places(source),
      segments: this.#segments(source),
      logSums: this.#like(source, 2 * heads),
      out: this.#like(source, source.cols / 3),
    });
  }

  attentionGradient({ out: result, ...forward }: Attention, gradient: Tensor): AttentionGradient {
    const [out, biasGradient] = [this.#like(forward.source), forward.bias && this.#like(forward.bias)];
    return this.#append({ ...forward, kind: 'attentionGradient', result, gradient, biasGradient, out });
  }

  recurrence(
    given: Pick<Recurrence, 'source' | 'weights' | 'vector' | 'cell' | 'reversed' | 'cellLimit'>,
  ): Recurrence {
    const { source, weights, cell } = given;
    return this.#append({
      ...given,
      kind: 'recurrence',
      layer: this.#layer,
      segments: this.#segments(source),
      gates: this.#like(source),
      cells: this.#like(source, (cell === 'gru' ? 2 : 1) * weights.rows),
      out: this.#like(source, weights.rows),
    });
  }

  recurrenceGradient({ source, ...forward }: Recurrence, gradient: Tensor): RecurrenceGradient {
    const productGradient = forward.cell === 'gru' ? this.#like(source) : undefined;
    const [carried, out] = [this.#like(gradient), this.#like(source)];
    return this.#append({ ...forward, kind: 'recurrenceGradient', gradient, carried, productGradient, out });
  }

  #across(
    source: Tensor,
    stride: number,
    cols = source.cols,
  ): Pick<Pool, 'source' | 'places' | 'segments' | 'epilogue' | 'out'> {
    const out = this.#batch(cols, 1, this.#pool.axisOf(stride));
    return { source, places: this.#places(out), segments: this.#segments(source), epilogue: [], out };
  }

  #segments({ axis = 0 }: Tensor): Tensor {
    return this.#pool.segments(axis);
  }

  /** Those of the tensor's axis, which the first layer to need them makes. */
  #places(tensor: Tensor): Tensor {
    const out = this.#pool.batch('places', PLACE_COLUMNS, 1, tensor.axis);
    if (this.#ops.some((op) => op.out === out)) return out;
    return this.#emit({ kind: 'locate', segments: this.#segments(tensor), out });
  }

  #emit(op: Untagged<Op>): Tensor {
    return this.#append({ ...op, layer: this.#layer }).out;
  }

  #append<Kind extends Op>(op: Kind): Kind {
    this.#ops.push(op);
    return op;
  }

  #like(model: Tensor, cols = model.cols): Tensor {
    return model.kind === 'batch'
      ? this.#batch(cols, model.perFrame, model.axis)
      : this.#fixed(model.rows, cols);
  }

  #batch(cols: number, perFrame = 1, axis = 0): Tensor {
    return this.#pool.batch(`${this.#layer}#${this.#results++}`, cols, perFrame, axis);
  }

  #fixed(rows: number, cols: number): Tensor {
    return this.#pool.fixed(`${this.#layer}#${this.#results++}`, rows, cols);
  }
}

/** How many rows of the shorter stride go to one of the longer. */
function windowBetween(shorter: number, longer: number): number {
  return longer === Infinity ? ENDLESS : longer / shorter;
}
