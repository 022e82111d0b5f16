import type { Gather, Gemm, Op, Tensor } from '../backends/ops.ts';
import type { Pointwise } from '../backends/pointwise.ts';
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

  gemm(form: Gemm['form'], a: Tensor, b: Tensor): Tensor {
    const out = form === 'TN' ? this.#fixed(a.cols, b.cols) : this.#like(a, form === 'NN' ? b.cols : b.rows);
    return this.#emit({ kind: 'gemm', form, a, b, epilogue: [], out });
  }

  map(source: Tensor, ...epilogue: Pointwise[]): Tensor {
    return this.#emit({ kind: 'map', source, epilogue, out: this.#like(source, source.cols) });
  }

  /** Moves a parameter. The last pointwise function is the update. */
  update(parameter: Tensor, gradient: Tensor, epilogue: Pointwise[]): void {
    this.#emit({ kind: 'map', source: gradient, epilogue, out: parameter });
  }

  columnSum(source: Tensor): Tensor {
    return this.#emit({ kind: 'columnSum', source, epilogue: [], out: this.#fixed(1, source.cols) });
  }

  rowSum(source: Tensor): Tensor {
    return this.#emit({ kind: 'rowSum', source, epilogue: [], out: this.#like(source, 1) });
  }

  /** Each frame's values, cut into this many rows. */
  reshape(source: Tensor, perFrame: number): Tensor {
    if (perFrame === source.perFrame) return source;
    const out = this.#batch((source.cols * source.perFrame) / perFrame, perFrame);
    return this.#emit({ kind: 'reshape', source, epilogue: [], out });
  }

  /** These columns of the source. One that it does not have, such as −1, is zero. */
  select(source: Tensor, columns: readonly number[]): Tensor {
    if (columns.length === source.cols && columns.every((column, i) => column === i)) return source;
    const picks = columns.map((column) =>
      column >= 0 && column < source.cols ? { offset: 0, column } : null,
    );
    return this.#emit({ kind: 'gather', source, picks, epilogue: [], out: this.#batch(picks.length) });
  }

  /** `width` columns of the source from `first` on. */
  columns(source: Tensor, first: number, width: number): Tensor {
    return this.select(
      source,
      Array.from({ length: width }, (_, i) => first + i),
    );
  }

  softmax(source: Tensor): Tensor {
    return this.#emit({ kind: 'softmax', source, out: this.#batch(source.cols) });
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
    return this.#emit({ kind: 'softmaxCe', scores, targets, results, out: this.#batch(scores.cols) });
  }

  /** Records a column of losses as this layer's figures. */
  recordLoss(source: Tensor): void {
    this.#emit({ kind: 'recordLoss', source, out: this.#pool.results(this.#layer) });
  }

  #emit(op: Untagged<Op>): Tensor {
    this.#ops.push({ ...op, layer: this.#layer });
    return op.out;
  }

  #like({ kind, rows, perFrame }: Tensor, cols: number): Tensor {
    return kind === 'batch' ? this.#batch(cols, perFrame) : this.#fixed(rows, cols);
  }

  #batch(cols: number, perFrame = 1): Tensor {
    return this.#pool.batch(`${this.#layer}#${this.#results++}`, cols, perFrame);
  }

  #fixed(rows: number, cols: number): Tensor {
    return this.#pool.fixed(`${this.#layer}#${this.#results++}`, rows, cols);
  }
}
