import { type Matrix, zeros } from '../../base/matrix.ts';
import { cepstralWeights, type MelBand, melBands, taper } from './filters.ts';
import type { ResolvedAudio } from './options.ts';
import { PowerSpectrum } from './spectrum.ts';

const LOG_FLOOR = 2 ** -23;

/** Turns samples into MFCC or filterbank frames, as Kaldi does with `--dither=0`. */
export class FeatureExtractor {
  readonly width: number;
  /** Seconds from one frame to the next. */
  readonly period: number;
  readonly #options: ResolvedAudio;
  readonly #shift: number;
  readonly #useEnergy: boolean;
  readonly #taper: Float64Array;
  readonly #bands: MelBand[];
  readonly #cepstral?: Float64Array;
  readonly #frame: Float64Array;
  readonly #spectrum: PowerSpectrum;
  readonly #logMels: Float64Array;

  constructor(options: ResolvedAudio) {
    const { sampleRate, features, melBins } = options;
    const length = Math.floor((sampleRate * options.frameLength) / 1000);
    const padded = Math.max(4, 2 ** Math.ceil(Math.log2(length)));
    this.#options = options;
    this.#shift = Math.floor((sampleRate * options.frameShift) / 1000);
    this.#useEnergy = options.useEnergy ?? features === 'mfcc';
    this.#taper = taper(options, length);
    this.#bands = melBands(options, padded / 2);
    this.#cepstral = features === 'mfcc' ? cepstralWeights(options) : undefined;
    this.#frame = new Float64Array(padded);
    this.#spectrum = new PowerSpectrum(padded);
    this.#logMels = new Float64Array(melBins);
    this.width = features === 'mfcc' ? options.cepstra : melBins + Number(this.#useEnergy);
    this.period = this.#shift / sampleRate;
  }

  framesIn(samples: number): number {
    const shift = this.#shift;
    if (!this.#options.snipEdges) return Math.floor((samples + (shift >> 1)) / shift);
    return Math.max(0, 1 + Math.floor((samples - this.#taper.length) / shift));
  }

  /** `samples` are at the options' rate, on the scale of 16-bit integers. */
  compute(samples: Float32Array): Matrix {
    const length = this.#taper.length;
    const first = this.#options.snipEdges ? 0 : (this.#shift >> 1) - (length >> 1);
    const frames = zeros(this.framesIn(samples.length), this.width);
    for (let t = 0; t < frames.rows; t++) {
      const start = first + t * this.#shift;
      const inside = start >= 0 && start + length <= samples.length;
      const energy = inside ? this.#shape(samples, start) : this.#shape(mirrored(samples, start, length), 0);
      this.#spectrum.compute(this.#frame);
      this.#filter();
      this.#store(frames.data, t * this.width, energy);
    }
    return frames;
  }

  /** Fills the frame: mean removed, pre-emphasised, tapered. Returns its energy before the last two. */
  #shape(samples: Float32Array, start: number): number {
    const window = this.#taper;
    const frame = this.#frame;
    const { preemphasis } = this.#options;
    let sum = 0;
    for (let i = 0; i < window.length; i++) sum += samples[start + i];
    const mean = sum / window.length;
    let energy = 0;
    let previous = samples[start] - mean;
    for (let i = 0; i < window.length; i++) {
      const x = samples[start + i] - mean;
      energy += x * x;
      frame[i] = (x - preemphasis * previous) * window[i];
      previous = x;
    }
    return energy;
  }

  #filter(): void {
    const { power } = this.#spectrum;
    for (let band = 0; band < this.#bands.length; band++) {
      const { firstBin, weights } = this.#bands[band];
      let sum = 0;
      for (let i = 0; i < weights.length; i++) sum += weights[i] * power[firstBin + i];
      this.#logMels[band] = Math.log(Math.max(sum, LOG_FLOOR));
    }
  }

  #store(out: Float32Array, at: number, energy: number): void {
    const logMels = this.#logMels;
    const weights = this.#cepstral;
    if (weights) {
      for (let k = 0, w = 0; k < this.width; k++) {
        let sum = 0;
        for (let band = 0; band < logMels.length; band++) sum += weights[w++] * logMels[band];
        out[at + k] = sum;
      }
    } else out.set(logMels, at + Number(this.#useEnergy));
    if (this.#useEnergy) out[at] = Math.log(Math.max(energy, LOG_FLOOR));
  }
}

/** A stretch of the signal that is continued past both ends by reflection. */
function mirrored(samples: Float32Array, start: number, length: number): Float32Array {
  const cycle = 2 * samples.length;
  return Float32Array.from({ length }, (_, i) => {
    const at = (((start + i) % cycle) + cycle) % cycle;
    return samples[Math.min(at, cycle - 1 - at)];
  });
}
