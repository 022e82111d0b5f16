// The log likelihoods of frames under mixtures. In plain JavaScript they took three quarters of an alignment.
import { Kernels } from '../../base/kernels.ts';
import { argmax, type Matrix } from '../../base/matrix.ts';
import { type Gaussian, type Mixtures, MOST_GAUSSIANS } from './mixtures.ts';

export class Scorer {
  readonly #score: Kernels<'score'>['run']['score'];
  /** Addresses of the mixtures: by pdf, of those pdfs that were seen, and of the one that stands in for the rest. */
  readonly #byPdf: readonly (number | undefined)[];
  readonly #seen: readonly number[];
  readonly #general: number;
  /** In the kernel's memory: a copy of the frame last scored, and its score under each Gaussian. */
  readonly #frame: Float32Array;
  readonly #scores: Float32Array;
  #copied: [features?: Matrix, t?: number] = [];

  static async create(mixtures: Mixtures): Promise<Scorer> {
    return new Scorer(mixtures, await Kernels.create((await import('virtual:wasm-gaussians')).default));
  }

  private constructor({ byPdf, general }: Mixtures, kernels: Kernels<'score'>) {
    const width = general[0].mean.length;
    const store = (mixture: readonly Gaussian[]): number => kernels.store(sideBySide(mixture, width));
    [this.#score, this.#byPdf, this.#general] = [kernels.run.score, byPdf.map(store), store(general)];
    this.#seen = this.#byPdf.filter((address) => address !== undefined);
    const at = kernels.allocate(4 * (MOST_GAUSSIANS + width));
    this.#scores = kernels.floats(at, MOST_GAUSSIANS);
    this.#frame = kernels.floats(at + 4 * MOST_GAUSSIANS, width);
  }

  /** The log likelihood of a frame under its nearest Gaussian. */
  score(pdf: number, features: Matrix, t: number): number {
    this.#copy(features, t);
    return this.#under(this.#byPdf[pdf] ?? this.#general);
  }

  /** That of the likeliest pdf. */
  bestScore(features: Matrix, t: number): number {
    this.#copy(features, t);
    let best = -Infinity;
    for (const mixture of this.#seen) best = Math.max(best, this.#under(mixture));
    return best;
  }

  /** For each frame, the nearest Gaussian of its pdf. */
  nearest(features: Matrix, pdfs: Int32Array): Uint8Array {
    return new Uint8Array(pdfs.length).map((_, t) => {
      this.score(pdfs[t], features, t);
      return argmax(this.#scores);
    });
  }

  #under(mixture: number): number {
    return this.#score(mixture, this.#frame.byteOffset, this.#frame.length, this.#scores.byteOffset);
  }

  #copy(features: Matrix, t: number): void {
    if (this.#copied[0] === features && this.#copied[1] === t) return;
    this.#copied = [features, t];
    const { cols, data } = features;
    for (let c = 0; c < cols; c++) this.#frame[c] = data[t * cols + c];
  }
}

/** As assembly/gaussians.ts reads a mixture. The Gaussians that it lacks score minus infinity. */
function sideBySide(mixture: readonly Gaussian[], width: number): Float32Array {
  const values = new Float32Array(MOST_GAUSSIANS * (1 + 2 * width)).fill(-Infinity, 0, MOST_GAUSSIANS);
  for (const [i, { constant, mean, precision }] of mixture.entries()) {
    values[i] = constant;
    for (let c = 0; c < width; c++) {
      values[MOST_GAUSSIANS * (1 + 2 * c) + i] = mean[c];
      values[MOST_GAUSSIANS * (2 + 2 * c) + i] = precision[c] / 2;
    }
  }
  return values;
}
