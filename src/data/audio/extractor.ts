import { UserError } from '../../base/errors.ts';
import { type Matrix, zeros } from '../../base/matrix.ts';
import { bitReversal, cepstralRows, framingOf, melRows, taper, turns } from './filters.ts';
import { type FrontEndKernels, frontEndKernels } from './kernels.ts';
import type { ResolvedAudio } from './options.ts';

/** Frames whose samples are handed to the kernels at a time. They take two frames at once. */
const BLOCK_FRAMES = 64;
const PAIR_BYTES = 16;

/** Turns samples into MFCC or filterbank frames, as Kaldi does with `--dither=0`. */
export class FeatureExtractor {
  readonly width: number;
  /** Seconds from one frame to the next. */
  readonly period: number;
  readonly #options: ResolvedAudio;
  readonly #kernels: FrontEndKernels;
  readonly #length: number;
  readonly #shift: number;
  readonly #bins: number;
  readonly #useEnergy: boolean;
  /** Addresses in the kernels' memory. */
  readonly #at: Record<
    'taper' | 'turns' | 'places' | 'mels' | 'cosines' | 'samples' | 'frame' | 'power' | 'logs' | 'cepstra',
    number
  >;

  static async create(options: ResolvedAudio): Promise<FeatureExtractor> {
    return new FeatureExtractor(options, await frontEndKernels());
  }

  private constructor(options: ResolvedAudio, kernels: FrontEndKernels) {
    const { sampleRate, features, melBins, cepstra } = options;
    const { length, shift, bins, useEnergy } = framingOf(options);
    this.#options = options;
    this.#kernels = kernels;
    this.#length = length;
    this.#shift = shift;
    this.#bins = bins;
    this.#useEnergy = useEnergy;
    this.width = features === 'mfcc' ? cepstra : melBins + Number(this.#useEnergy);
    this.period = shift / sampleRate;
    if (options.mean && options.mean.length !== this.width) {
      throw new UserError(
        `The mean to remove has ${options.mean.length} numbers, but a frame has ${this.width}. Change or clear it.`,
      );
    }
    this.#at = {
      taper: kernels.store(taper(options, length)),
      turns: kernels.store(turns(bins)),
      places: kernels.store(bitReversal(bins)),
      mels: kernels.store(melRows(options, bins)),
      cosines: features === 'mfcc' ? kernels.store(cepstralRows(options)) : 0,
      samples: kernels.allocate(4 * (BLOCK_FRAMES * shift + length)),
      frame: kernels.allocate(PAIR_BYTES * 2 * bins),
      power: kernels.allocate(PAIR_BYTES * (bins + 1)),
      // The energy, then the bands.
      logs: kernels.allocate(PAIR_BYTES * (1 + melBins)),
      cepstra: kernels.allocate(PAIR_BYTES * cepstra),
    };
  }

  /** `samples` are at the options' rate, on the scale of 16-bit integers. */
  compute(samples: Float32Array): Matrix {
    const [length, shift, at] = [this.#length, this.#shift, this.#at];
    const { snipEdges } = this.#options;
    const frames = zeros(this.framesIn(samples.length), this.width);
    const start = snipEdges ? 0 : (shift >> 1) - (length >> 1);
    const doubles = new Float64Array(this.#kernels.run.memory.buffer);
    for (let first = 0; first < frames.rows; first += BLOCK_FRAMES) {
      const count = Math.min(BLOCK_FRAMES, frames.rows - first);
      copyMirrored(
        samples,
        start + first * shift,
        this.#kernels.floats(at.samples, (count - 1) * shift + length),
      );
      for (let t = 0; t < count; t++) {
        if (t % 2 === 0) this.#computePair(at.samples + 4 * t * shift);
        this.#copyOut(doubles, t % 2, frames.data, (first + t) * this.width);
      }
    }
    return frames;
  }

  framesIn(samples: number): number {
    const [length, shift] = [this.#length, this.#shift];
    const rows = this.#options.snipEdges ? 1 + (samples - length) / shift : (samples + (shift >> 1)) / shift;
    return Math.max(0, Math.floor(rows));
  }

  #computePair(samples: number): void {
    const { run } = this.#kernels;
    const { preemphasis, melBins, cepstra, removeDcOffset, rawEnergy } = this.#options;
    const [bins, at] = [this.#bins, this.#at];
    run.shape(
      samples,
      this.#shift,
      this.#length,
      at.taper,
      preemphasis,
      at.frame,
      2 * bins,
      at.logs,
      +removeDcOffset,
      +rawEnergy,
    );
    run.transform(at.frame, bins, at.turns);
    run.power(at.frame, bins, at.turns, at.places, at.power);
    run.weigh(at.power, at.mels, melBins, at.logs + PAIR_BYTES);
    run.logarithms(at.logs, 1 + melBins);
    if (at.cosines) run.weigh(at.logs + PAIR_BYTES, at.cosines, cepstra, at.cepstra);
  }

  #copyOut(doubles: Float64Array, lane: number, out: Float32Array, to: number): void {
    const { cosines, cepstra, logs } = this.#at;
    const from = (cosines ? cepstra : logs + (this.#useEnergy ? 0 : PAIR_BYTES)) / 8 + lane;
    for (let k = 0; k < this.width; k++) out[to + k] = doubles[from + 2 * k];
    const { mean, energyFloor, htkCompat } = this.#options;
    if (this.#useEnergy) out[to] = Math.max(doubles[logs / 8 + lane], Math.log(energyFloor));
    if (htkCompat && (cosines || this.#useEnergy)) {
      const last = this.#useEnergy ? out[to] : Math.SQRT2 * out[to];
      out.copyWithin(to, to + 1, to + this.width)[to + this.width - 1] = last;
    }
    if (mean) for (let k = 0; k < this.width; k++) out[to + k] -= mean[k];
  }
}

/** Fills `out` from `start` on, with the signal continued past both its ends by reflection. */
function copyMirrored(samples: Float32Array, start: number, out: Float32Array): void {
  if (start >= 0 && start + out.length <= samples.length)
    return out.set(samples.subarray(start, start + out.length));
  const cycle = 2 * samples.length;
  for (let i = 0; i < out.length; i++) {
    const at = (((start + i) % cycle) + cycle) % cycle;
    out[i] = samples[Math.min(at, cycle - 1 - at)];
  }
}
