// Mixtures of diagonal Gaussians, one for each pdf, estimated from however few frames there are.
import type { Matrix } from '../../base/matrix.ts';

/** As many as assembly/gaussians.ts scores at once. */
export const MOST_GAUSSIANS = 8;
const FRAMES_PER_GAUSSIAN = 50;
/** As if so many more frames had the mean of all speech, and the variance that is usual within a Gaussian. */
const [MEAN_PRIOR, VARIANCE_PRIOR] = [10, 100];
const LEAST_VARIANCE = 1e-6;
/** In standard deviations: how far apart the halves of a split Gaussian start. */
const SPLIT = 0.2;

export interface Gaussian {
  readonly mean: Float64Array;
  readonly precision: Float64Array;
  /** The logarithm of its weight and its normaliser. */
  readonly constant: number;
  readonly frames: number;
}

export interface LabelledFrames {
  readonly features: Matrix;
  readonly pdfs: Int32Array;
  /** Which Gaussian of its pdf each frame belongs to. The first, by default. */
  readonly gaussians?: Uint8Array;
}

export interface Mixtures {
  /** It has holes for the pdfs that were never seen. */
  readonly byPdf: readonly (readonly Gaussian[])[];
  /** Of all frames, which stands in for those. */
  readonly general: readonly Gaussian[];
  /** The log determinant of the variance within a Gaussian: the lower, the better the pdfs explain the frames. */
  readonly spread: number;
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

/** One step of hard EM. With `grow`, a pdf that has frames enough gains a Gaussian. */
export function estimateMixtures(samples: readonly LabelledFrames[], grow = false): Mixtures {
  const width = samples[0].features.cols;
  const all = new Sums(width);
  const sums: Sums[][] = [];
  for (const { features, pdfs, gaussians } of samples) {
    pdfs.forEach((pdf, t) => {
      all.add(features.data, t * width);
      ((sums[pdf] ??= [])[gaussians?.[t] ?? 0] ??= new Sums(width)).add(features.data, t * width);
    });
  }
  const parts = sums.flat();
  const centre = all.values.map((sum) => sum / all.count);
  const spread = centre.map((_, c) => Math.max(LEAST_VARIANCE, all.scatter(c) / all.count));
  const freedom = parts.reduce((total, { count }) => total + count - 1, 0);
  const usual = spread.map(
    (wide, c) =>
      parts.reduce((total, own) => total + own.scatter(c), MEAN_PRIOR * wide) / (freedom + MEAN_PRIOR),
  );
  const byPdf = sums.map((components) => {
    const total = components.reduce((sum, { count }) => sum + count, 0);
    const mixture = components.flatMap((own) => {
      const mean = own.values.map((sum, c) => (sum + MEAN_PRIOR * centre[c]) / (own.count + MEAN_PRIOR));
      const variance = usual.map(
        (prior, c) => (own.scatter(c) + VARIANCE_PRIOR * prior) / (own.count - 1 + VARIANCE_PRIOR),
      );
      return gaussianOf(mean, variance, own.count, own.count / total);
    });
    const hasRoom = mixture.length < MOST_GAUSSIANS && total >= FRAMES_PER_GAUSSIAN * (mixture.length + 1);
    return grow && hasRoom ? split(mixture) : mixture;
  });
  return {
    byPdf,
    general: [gaussianOf(centre, spread, 0, 1)],
    spread: usual.reduce((sum, value) => sum + Math.log(value), 0),
  };
}

function gaussianOf(mean: Float64Array, variance: Float64Array, frames: number, weight: number): Gaussian {
  const constant = variance.reduce((sum, value) => sum - Math.log(value) / 2, Math.log(weight));
  return { mean, precision: variance.map((value) => 1 / value), constant, frames };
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
