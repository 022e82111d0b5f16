import FFT from 'fft.js';

/**
 * The power spectrum of a real signal. Its even and odd samples go through one complex transform of half
 * the size, as real and imaginary parts, and are then told apart by symmetry.
 */
export class PowerSpectrum {
  /** Bins 0 to size/2 − 1. */
  readonly power: Float64Array;
  readonly #fft: FFT;
  readonly #halves: Float64Array;
  readonly #cos: Float64Array;
  readonly #sin: Float64Array;

  constructor(size: number) {
    const length = size / 2;
    this.power = new Float64Array(length);
    this.#fft = new FFT(length);
    this.#halves = new Float64Array(size);
    this.#cos = Float64Array.from({ length }, (_, k) => Math.cos((Math.PI * k) / length));
    this.#sin = Float64Array.from({ length }, (_, k) => Math.sin((Math.PI * k) / length));
  }

  compute(signal: Float64Array): void {
    const { power } = this;
    const z = this.#halves;
    const cos = this.#cos;
    const sin = this.#sin;
    const bins = power.length;
    this.#fft.transform(z, signal);
    power[0] = (z[0] + z[1]) ** 2;
    for (let k = 1; 2 * k <= bins; k++) {
      const m = bins - k;
      const evenRe = z[2 * k] + z[2 * m];
      const evenIm = z[2 * k + 1] - z[2 * m + 1];
      const oddRe = z[2 * k + 1] + z[2 * m + 1];
      const oddIm = z[2 * m] - z[2 * k];
      const re = cos[k] * oddRe + sin[k] * oddIm;
      const im = cos[k] * oddIm - sin[k] * oddRe;
      power[k] = 0.25 * ((evenRe + re) * (evenRe + re) + (evenIm + im) * (evenIm + im));
      power[m] = 0.25 * ((evenRe - re) * (evenRe - re) + (evenIm - im) * (evenIm - im));
    }
  }
}
