import type { Gather, Gemm, Op, Stage, Tensor } from '../backends/ops.ts';
import type { TensorPool } from './tensor-pool.ts';

/** The vocabulary of layers. Each call appends one unfused op and returns its result. */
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
    const out = form === 'TN' ? this.#fixed(a.cols, b.cols) : this.#batch(form === 'NN' ? b.cols : b.rows);
    return this.#emit({ kind: 'gemm', form, a, b, stages: [], out });
  }

  map(source: Tensor, stage: Stage): Tensor {
    const out = source.kind === 'batch' ? this.#batch(source.cols) : this.#fixed(source.rows, source.cols);
    return this.#emit({ kind: 'map', source, stages: [stage], out });
  }

  columnSum(source: Tensor): Tensor {
    return this.#emit({ kind: 'columnSum', source, stages: [], out: this.#fixed(1, source.cols) });
  }

  /** `width` columns of the source from `first` on. Those outside it are zero. */
  columns(source: Tensor, first: number, width: number): Tensor {
    if (first === 0 && width === source.cols) return source;
    const picks = Array.from({ length: width }, (_, i) =>
      first + i >= 0 && first + i < source.cols ? { offset: 0, column: first + i } : null,
    );
    return this.#emit({ kind: 'gather', source, picks, stages: [], out: this.#batch(width) });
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
      stages: [],
      out: this.#batch(picks.length),
    });
  }

  /** The step's targets, dense. */
  targets(classes: number): Tensor {
    const { examples, targets } = this.#pool;
    return this.#emit({ kind: 'scatter', source: targets, examples, out: this.#batch(classes) });
  }

  /** Scores the step's frames, and returns the error at the scores. */
  softmaxCe(scores: Tensor, targets: Tensor): Tensor {
    const results = this.#pool.results(this.#layer);
    return this.#emit({ kind: 'softmaxCe', scores, targets, results, out: this.#batch(scores.cols) });
  }

  #emit(op: Op): Tensor {
    this.#ops.push(op);
    return op.out;
  }

  #batch(cols: number): Tensor {
    return this.#pool.batch(`${this.#layer}#${this.#results++}`, cols);
  }

  #fixed(rows: number, cols: number): Tensor {
    return this.#pool.fixed(`${this.#layer}#${this.#results++}`, rows, cols);
  }
}
