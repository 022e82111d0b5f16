import { EXAMPLE_COLUMNS, RESULT_COLUMNS, type Tensor } from '../backends/ops.ts';

/** The most rows that a step and the SGD buffer's tables will hold. */
export interface Capacity {
  readonly batchSize: number;
  readonly examples: number;
  readonly rows: number;
  readonly targets: number;
  /** Of the lattices of one step. */
  readonly slots?: number;
}

/** Makes tensors. Equal requests get the same one, so training and evaluation share their memory. */
export class TensorPool {
  readonly examples: Tensor;
  readonly targets: Tensor;
  readonly #capacity: Capacity;
  readonly #tensors = new Map<string, Tensor>();

  constructor(capacity: Capacity) {
    this.#capacity = capacity;
    this.examples = this.#get('table', 'examples', capacity.examples, EXAMPLE_COLUMNS);
    this.targets = this.#get('table', 'targets', capacity.targets, 2);
  }

  frames(stream: string, width: number): Tensor {
    return this.#get('table', `${stream} frames`, this.#capacity.rows, width);
  }

  /** The pdfs that a step's lattices name. `ranges` and `entries` are laid out as `examples` and `targets` are. */
  get slots(): Record<'ranges' | 'entries' | 'scores', Tensor> {
    const { examples, slots = 0 } = this.#capacity;
    return {
      ranges: this.#get('table', 'slot ranges', examples, EXAMPLE_COLUMNS),
      entries: this.#get('table', 'slots', slots, 2),
      scores: this.#get('table', 'slot scores', slots, 1),
    };
  }

  results(criterion: string): Tensor {
    return this.#get('table', `${criterion} results`, this.#capacity.examples, RESULT_COLUMNS);
  }

  batch(name: string, cols: number, perFrame: number): Tensor {
    return this.#get('batch', name, this.#capacity.batchSize * perFrame, cols, perFrame);
  }

  fixed(name: string, rows: number, cols: number): Tensor {
    return this.#get('fixed', name, rows, cols);
  }

  #get(kind: Tensor['kind'], name: string, rows: number, cols: number, perFrame = 0): Tensor {
    const key = `${kind} ${rows} ${cols} ${name}`;
    const tensor = this.#tensors.get(key) ?? { kind, name, rows: Math.max(rows, 1), cols, perFrame };
    this.#tensors.set(key, tensor);
    return tensor;
  }
}
