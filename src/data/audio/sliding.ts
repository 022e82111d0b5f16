// Normalisation by a window of neighbouring frames. It needs no statistics from outside, and works on a stream.
import type { FrontEnd } from '../config.ts';

type Kind = NonNullable<FrontEnd['sliding']>;

/** Frames before and after the one that is normalised. The window is cut short at an utterance's ends. */
export const SLIDING_WINDOWS = {
  mean: { left: 300, right: 100 },
  level: { left: 100, right: 40 },
} as const satisfies Record<Kind, object>;

/** The log energy of a band with only 16-bit rounding in it. Digital silence lies far below, and would drag a mean down. */
const QUIETEST_BAND = 0;
/** The level is taken to be at least this, so that near silence is not raised to the level of speech. */
export const LEAST_LEVEL = 12;
/** What lies further below the level than this, which is 56 dB, is all alike. */
export const LEVEL_RANGE = 13;

/**
 * `mean` takes each column's mean from it, after raising filterbanks to `QUIETEST_BAND`. `level` takes the window's
 * greatest value from all columns, and so keeps the shape of the spectrum.
 */
export class SlidingNorm {
  readonly left: number;
  readonly right: number;
  /** What `mean` raises values to. */
  readonly floor: number;
  readonly #kind: Kind;

  static of({ sliding, audio }: Pick<FrontEnd, 'sliding' | 'audio'>): SlidingNorm | undefined {
    return (
      sliding &&
      new SlidingNorm(sliding, audio?.features === 'fbank' && !audio.mean ? QUIETEST_BAND : -Infinity)
    );
  }

  private constructor(kind: Kind, floor: number) {
    ({ left: this.left, right: this.right } = SLIDING_WINDOWS[kind]);
    [this.#kind, this.floor] = [kind, floor];
  }

  /** Fills `out` with the rows of `input` from `first` on. Nothing lies beyond the input's ends. */
  apply(input: Float32Array, cols: number, first: number, out: Float32Array): void {
    if (this.#kind === 'mean') this.#lessMeans(input, cols, first, out);
    else this.#lessLevel(input, cols, first, out);
  }

  #lessMeans(input: Float32Array, cols: number, first: number, out: Float32Array): void {
    const floor = this.floor;
    const sums = new Float64Array(cols);
    const add = (row: number, sign: number): void => {
      for (let c = 0, at = row * cols; c < cols; c++, at++)
        sums[c] += sign * (input[at] < floor ? floor : input[at]);
    };
    let start = Math.max(0, first - this.left);
    let end = start;
    for (let t = first, to = 0; to < out.length; t++) {
      while (end <= t + this.right && end * cols < input.length) add(end++, 1);
      while (start < t - this.left) add(start++, -1);
      const share = 1 / (end - start);
      for (let c = 0, at = t * cols; c < cols; c++, at++)
        out[to++] = (input[at] < floor ? floor : input[at]) - share * sums[c];
    }
  }

  #lessLevel(input: Float32Array, cols: number, first: number, out: Float32Array): void {
    const peaks = new Float32Array(input.length / cols).fill(LEAST_LEVEL);
    // The rows of the window that no later row of it surpasses, the greatest first.
    const leaders = new Int32Array(peaks.length);
    let [head, tail, end] = [0, 0, Math.max(0, first - this.left)];
    for (let t = first, to = 0; to < out.length; t++) {
      for (; end <= t + this.right && end < peaks.length; end++) {
        let peak = peaks[end];
        for (let at = end * cols; at < (end + 1) * cols; at++) if (input[at] > peak) peak = input[at];
        peaks[end] = peak;
        while (tail > head && peaks[leaders[tail - 1]] <= peak) tail--;
        leaders[tail++] = end;
      }
      while (leaders[head] < t - this.left) head++;
      const level = peaks[leaders[head]];
      const least = level - LEVEL_RANGE;
      for (let at = t * cols; at < (t + 1) * cols; at++)
        out[to++] = input[at] > least ? input[at] - level : -LEVEL_RANGE;
    }
  }
}
