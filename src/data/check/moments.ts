/** The share of a sum of squares that may be left, by rounding, when all of it is subtracted. */
const CANCELLATION = 1e-11;

/** The mean and variance of each column, gathered an utterance at a time so that a faulty one can be left out. */
export class Moments {
  readonly width: number;
  #count = 0;
  #sums: Float64Array;
  #pendingCount = 0;
  #pending: Float64Array;
  /** Sums are taken about the first frame, or a large mean would swamp a small variance. */
  #origin: Float64Array;

  constructor(width: number) {
    this.width = width;
    this.#sums = new Float64Array(2 * width);
    this.#pending = new Float64Array(2 * width);
    this.#origin = new Float64Array(width);
  }

  /** Adds frames to the current utterance, and says whether all of it is finite so far. */
  add(frames: Float32Array): boolean {
    const { width } = this;
    const [pending, origin] = [this.#pending, this.#origin];
    if (this.#count + this.#pendingCount === 0) origin.set(frames.subarray(0, width));
    let finite = true;
    for (let col = 0; col < width; col++) {
      const centre = origin[col];
      let sum = 0;
      let squares = 0;
      for (let i = col; i < frames.length; i += width) {
        const value = frames[i] - centre;
        sum += value;
        squares += value * value;
      }
      pending[col] += sum;
      pending[width + col] += squares;
      finite &&= pending[width + col] < Infinity;
    }
    this.#pendingCount += frames.length / width;
    return finite;
  }

  endUtterance(keep: boolean): void {
    if (keep) {
      this.#count += this.#pendingCount;
      for (let i = 0; i < this.#sums.length; i++) this.#sums[i] += this.#pending[i];
    }
    this.#pendingCount = 0;
    this.#pending.fill(0);
  }

  /** Takes out frames that `part` has gathered too, which spares reading the rest again. */
  remove(part: Moments): void {
    const { width } = this;
    const sums = this.#sums;
    this.#count -= part.#count;
    for (let col = 0; col < width && part.#count > 0; col++) {
      const shift = part.#origin[col] - this.#origin[col];
      const rounding = CANCELLATION * sums[width + col];
      sums[col] -= part.#sums[col] + part.#count * shift;
      sums[width + col] -= part.#sums[width + col] + shift * (2 * part.#sums[col] + part.#count * shift);
      const ofMean = sums[col] ** 2 / this.#count;
      if (sums[width + col] - ofMean > rounding) continue;
      // What is left is constant, and must not seem to vary.
      this.#origin[col] += sums[col] / this.#count;
      sums[col] = sums[width + col] = 0;
    }
  }

  result(): { mean: Float64Array; variance: Float64Array } {
    const offset = this.#sums.slice(0, this.width).map((sum) => sum / this.#count);
    return {
      mean: offset.map((value, col) => value + this.#origin[col]),
      variance: offset.map((value, col) =>
        Math.max(0, this.#sums[this.width + col] / this.#count - value * value),
      ),
    };
  }
}
