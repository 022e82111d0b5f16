import { EXAMPLE_COLUMNS, RESULT_COLUMNS, type Tensor } from '../backends/ops.ts';
import { SEGMENT_COLUMNS } from '../backends/time-ops.ts';

/** The most rows that a step and the SGD buffer's tables will hold. */
export interface Capacity {
  readonly batchSize: number;
  readonly examples: number;
  readonly rows: number;
  readonly targets: number;
  /** Of the lattices of one step. */
  readonly slots?: number;
  /** Utterances, or chunks of them: in a fill, and in a step. */
  readonly segments?: number;
  readonly batchSegments?: number;
}

/** Makes tensors. Equal requests get the same one, so training and evaluation share their memory. */
export class TensorPool {
  readonly examples: Tensor;
  readonly targets: Tensor;
  /** The stride of each row axis. A segment of n frames has ⌈n / stride⌉ rows there, and never less than one. */
  readonly strides = [1, Infinity];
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

  /** Beside each row of the features, 1 if it is the centre of an example that has targets. */
  get counted(): Tensor {
    return this.#get('table', 'counted', this.#capacity.rows, 1);
  }

  /** The fill's tokens, and where each segment's lie among them. */
  get text(): Record<'transcripts' | 'tokens', Tensor> {
    const { segments = 1, examples } = this.#capacity;
    return {
      transcripts: this.#get('table', 'transcripts', segments, SEGMENT_COLUMNS),
      tokens: this.#get('table', 'tokens', examples, 1),
    };
  }

  axisOf(stride: number): number {
    return this.strides.includes(stride) ? this.strides.indexOf(stride) : this.strides.push(stride) - 1;
  }

  segments(axis: number): Tensor {
    return this.#get('table', `segments ${axis}`, this.#capacity.segments ?? 1, SEGMENT_COLUMNS);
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

  batch(name: string, cols: number, perFrame: number, axis = 0): Tensor {
    const { batchSize, batchSegments = 1 } = this.#capacity;
    const rows = Math.min(batchSize, Math.floor(batchSize / this.strides[axis]) + batchSegments);
    return this.#get('batch', name, rows * perFrame, cols, perFrame, axis);
  }

  fixed(name: string, rows: number, cols: number): Tensor {
    return this.#get('fixed', name, rows, cols);
  }

  #get(kind: Tensor['kind'], name: string, rows: number, cols: number, perFrame = 0, axis = 0): Tensor {
    const key = `${kind} ${axis} ${rows} ${cols} ${name}`;
    const tensor = this.#tensors.get(key) ?? { kind, name, rows: Math.max(rows, 1), cols, perFrame, axis };
    this.#tensors.set(key, tensor);
    return tensor;
  }
}

/** The larger of each. */
export function enoughFor(first: Capacity, second: Capacity = first): Capacity {
  const most = (key: keyof Capacity, least = 0): number =>
    Math.max(first[key] ?? least, second[key] ?? least);
  return {
    batchSize: most('batchSize'),
    examples: most('examples'),
    rows: most('rows'),
    targets: most('targets'),
    slots: most('slots'),
    segments: most('segments', 1),
    batchSegments: most('batchSegments', 1),
  };
}
