// Derivatives, as Kaldi's add-deltas makes them: every order is a filter on the original frames.
import { type FrontEndKernels, frontEndKernels } from './kernels.ts';

const DELTA = [-0.2, -0.1, 0, 0.1, 0.2];
/** Frames that are handed to the kernel at a time. */
const BLOCK_FRAMES = 64;
/** What the kernel may run over by. */
const SLACK_BYTES = 16;

export class Deltas {
  /** How many frames to either side one result depends on. */
  readonly reach: number;
  /** Columns out for each column in. */
  readonly widening: number;
  readonly #kernels: FrontEndKernels;
  readonly #filters: number;

  /** Nothing for order 0. */
  static async create(order: number): Promise<Deltas | undefined> {
    return order === 0 ? undefined : new Deltas(order, await frontEndKernels());
  }

  private constructor(order: number, kernels: FrontEndKernels) {
    const filters = deltaFilters(order);
    this.reach = filters[0].length >> 1;
    this.widening = order + 1;
    this.#kernels = kernels;
    this.#filters = kernels.store(Float64Array.from(filters.flat()));
  }

  /** Fills `out` with the results for the rows of `input` from `first` on. Its end rows stand for those beyond. */
  apply(input: Float32Array, cols: number, first: number, out: Float32Array): void {
    const { reach, widening } = this;
    const kernels = this.#kernels;
    const [width, last] = [widening * cols, input.length / cols - 1];
    const inputValues = (BLOCK_FRAMES + 2 * reach) * cols;
    const inputAt = kernels.borrow(4 * (inputValues + BLOCK_FRAMES * width) + SLACK_BYTES);
    const outAt = inputAt + 4 * inputValues;
    const block = kernels.floats(inputAt, inputValues);
    for (let done = 0; done < out.length / width; done += BLOCK_FRAMES) {
      const count = Math.min(BLOCK_FRAMES, out.length / width - done);
      const [top, rows] = [first + done - reach, count + 2 * reach];
      for (let row = 0, run = 0; row < rows; row += run) {
        const from = Math.max(0, Math.min(last, top + row));
        run = from === top + row ? Math.min(rows - row, last + 1 - from) : 1;
        block.set(input.subarray(from * cols, (from + run) * cols), row * cols);
      }
      kernels.run.filterRows(inputAt, cols, count, this.#filters, widening, 2 * reach + 1, outAt);
      out.set(kernels.floats(outAt, count * width), done * width);
    }
  }
}

/** A filter for each order from 0 on. All are centred and equally long. */
export function deltaFilters(order: number): number[][] {
  const filters = [[1]];
  while (filters.length <= order) filters.push(convolve(filters.at(-1)!, DELTA));
  return filters.map((filter) => {
    const margin = Array<number>((filters[order].length - filter.length) / 2).fill(0);
    return [...margin, ...filter, ...margin];
  });
}

function convolve(a: number[], b: number[]): number[] {
  return Array.from({ length: a.length + b.length - 1 }, (_, i) =>
    a.reduce((sum, weight, j) => sum + weight * (b[i - j] ?? 0), 0),
  );
}
