import { type Matrix, zeros } from '../../base/matrix.ts';
import type { FrontEnd } from '../config.ts';

/** About so many of the latest frames count. It is the window of Kaldi's online CMVN. */
const MEMORY_FRAMES = 600;
/** What the training mean counts for at the start, where the front end has removed it already. */
const PRIOR_FRAMES = 200;
const LEAST_VARIANCE = 1e-4;

/** Stands in for a speaker's CMVN statistics while that speaker is still talking. */
export class RunningMean {
  readonly #sums: Float64Array;
  readonly #squares?: Float64Array;
  #weight: number;

  constructor(width: number, cmvn: FrontEnd['cmvn']) {
    this.#sums = new Float64Array(width);
    this.#squares = cmvn === 'mean-variance' ? new Float64Array(width) : undefined;
    this.#weight = cmvn === 'none' ? PRIOR_FRAMES : 0;
  }

  add({ rows, cols, data }: Matrix): void {
    const kept = Math.exp(-rows / MEMORY_FRAMES);
    const [sums, squares] = [this.#sums, this.#squares];
    this.#weight = this.#weight * kept + rows;
    for (let c = 0; c < cols; c++) {
      sums[c] *= kept;
      if (squares) squares[c] *= kept;
      for (let at = c; at < data.length; at += cols) {
        sums[c] += data[at];
        if (squares) squares[c] += data[at] ** 2;
      }
    }
  }

  /** With no statistics yet there are no frames. */
  normalised({ rows, cols, data }: Matrix): Matrix {
    const weight = this.#weight;
    if (weight === 0) return zeros(0, cols);
    const means = this.#sums.map((sum) => sum / weight);
    const scales = this.#squares?.map(
      (sum, c) => Math.max(LEAST_VARIANCE, sum / weight - means[c] ** 2) ** -0.5,
    );
    return {
      rows,
      cols,
      data: data.map((value, i) => (value - means[i % cols]) * (scales?.[i % cols] ?? 1)),
    };
  }
}
