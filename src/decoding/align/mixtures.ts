// Mixtures of diagonal Gaussians, one for each pdf, estimated from however few frames there are.
import type { Matrix } from '../../base/matrix.ts';

const MOST_GAUSSIANS = 8;
const FRAMES_PER_GAUSSIAN = 50;
/** As if so many more frames had the mean of all speech, and the variance that is usual within a Gaussian. */
const [MEAN_PRIOR, VARIANCE_PRIOR] = [10, 100];
const LEAST_VARIANCE = 1e-6;
/** In standard deviations: how far apart the halves of a split Gaussian start. */
const SPLIT = 0.2;

interface Gaussian {
  readonly mean: Float64Array;
  readonly precision: Float64Array;
  /** The logarithm of its weight and its normaliser. */
  readonly constant: number;
  readonly frames: number;
}

export interface LabelledFrames {
  readonly features: Matrix;
  readonly pdfs: Int32Array;
}

class Sums {
  count = 0;
  readonly values: Float64Array;
  readonly squares: Float64Array;

  constructor(width: number) {
    [this.values, this.squares] = [new Float64Array(width), new Float64Array(width)];
  }

  add(data: Float32Array, at: number): void {
    const { values, squares } = this;
    this.count++;
    for (let c = 0; c < values.length; c++) {
      values[c] += data[at + c];
      squares[c] += data[at + c] * data[at + c];
    }
  }

  /** The sum of squares about the mean. */
  scatter(c: number): number {
    return this.count > 0 ? this.squares[c] - this.values[c] ** 2 / this.count : 0;
  }
}

export class Mixtures {
  /** By pdf. One that was never seen is like all frames. */
  readonly #mixtures: (readonly Gaussian[])[] = [];
  readonly #general: readonly Gaussian[];

  /** The log determinant of the variance within a Gaussian: the lower, the better the pdfs explain the frames. */
  readonly spread: number;

  /** One step of hard EM from `earlier`. With `grow`, a pdf that has frames enough gains a Gaussian. */
  constructor(samples: readonly LabelledFrames[], earlier?: Mixtures, grow = false) {
    const width = samples[0].features.cols;
    const all = new Sums(width);
    const byPdf: Sums[][] = [];
    for (const { features, pdfs } of samples) {
      pdfs.forEach((pdf, t) => {
        all.add(features.data, t * width);
        const nearest = earlier ? nearestOf(earlier.#of(pdf), features.data, t * width) : 0;
        ((byPdf[pdf] ??= [])[nearest] ??= new Sums(width)).add(features.data, t * width);
      });
    }
    const parts = byPdf.flat();
    const centre = all.values.map((sum) => sum / all.count);
    const spread = centre.map((_, c) => Math.max(LEAST_VARIANCE, all.scatter(c) / all.count));
    const freedom = parts.reduce((total, { count }) => total + count - 1, 0);
    const usual = spread.map(
      (wide, c) =>
        parts.reduce((total, own) => total + own.scatter(c), MEAN_PRIOR * wide) / (freedom + MEAN_PRIOR),
    );
    this.spread = usual.reduce((sum, value) => sum + Math.log(value), 0);
    this.#general = [gaussianOf(centre, spread, 0, 1)];
    byPdf.forEach((components, pdf) => {
      const total = components.reduce((sum, { count }) => sum + count, 0);
      const mixture = components.flatMap((own) => {
        const mean = own.values.map((sum, c) => (sum + MEAN_PRIOR * centre[c]) / (own.count + MEAN_PRIOR));
        const variance = usual.map(
          (prior, c) => (own.scatter(c) + VARIANCE_PRIOR * prior) / (own.count - 1 + VARIANCE_PRIOR),
        );
        return gaussianOf(mean, variance, own.count, own.count / total);
      });
      const hasRoom = mixture.length < MOST_GAUSSIANS && total >= FRAMES_PER_GAUSSIAN * (mixture.length + 1);
      this.#mixtures[pdf] = grow && hasRoom ? split(mixture) : mixture;
    });
  }

  /** The log likelihood of a frame under its nearest Gaussian. */
  score(pdf: number, { cols, data }: Matrix, t: number): number {
    let best = -Infinity;
    for (const gaussian of this.#of(pdf)) best = Math.max(best, scoreOf(gaussian, data, t * cols));
    return best;
  }

  /** The score of the likeliest pdf. */
  bestScore(features: Matrix, t: number): number {
    return this.#mixtures.reduce((best, _, pdf) => Math.max(best, this.score(pdf, features, t)), -Infinity);
  }

  #of(pdf: number): readonly Gaussian[] {
    return this.#mixtures[pdf] ?? this.#general;
  }
}

function gaussianOf(mean: Float64Array, variance: Float64Array, frames: number, weight: number): Gaussian {
  const constant = variance.reduce((sum, value) => sum - Math.log(value) / 2, Math.log(weight));
  return { mean, precision: variance.map((value) => 1 / value), constant, frames };
}

function scoreOf({ mean, precision, constant }: Gaussian, data: Float32Array, at: number): number {
  let distance = 0;
  for (let c = 0; c < mean.length; c++) {
    const difference = data[at + c] - mean[c];
    distance += difference * difference * precision[c];
  }
  return constant - distance / 2;
}

function nearestOf(mixture: readonly Gaussian[], data: Float32Array, at: number): number {
  if (mixture.length === 1) return 0;
  const scores = mixture.map((gaussian) => scoreOf(gaussian, data, at));
  return scores.indexOf(Math.max(...scores));
}

/** Halves the Gaussian with the most frames. */
function split(mixture: readonly Gaussian[]): Gaussian[] {
  const [largest, ...others] = mixture.toSorted((a, b) => b.frames - a.frames);
  const halves = [-SPLIT, SPLIT].map((step) => ({
    ...largest,
    mean: largest.mean.map((value, c) => value + step / Math.sqrt(largest.precision[c])),
    constant: largest.constant - Math.LN2,
  }));
  return [...halves, ...others];
}
