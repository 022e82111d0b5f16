// Voices, microphones, rooms and noise, applied to log filterbank energies. Working on the stored bands, and not on the
// samples, costs a fraction of making the features again, and needs no recording to be decoded twice.
import type { Matrix } from '../../base/matrix.ts';
import { Random } from '../../base/random.ts';
import { carve } from '../../base/slab.ts';
import { FeatureExtractor } from '../audio/extractor.ts';
import { bandCentres, bandFinder } from '../audio/filters.ts';
import type { ResolvedAudio } from '../audio/options.ts';
import { energiesOf, meansOf, SILENT, takeLogarithms } from './energies.ts';
import type { Augmentation } from './options.ts';
import { BACKGROUND, type Timing } from './timing.ts';

/** A natural logarithm of energy for each decibel. */
const DECIBEL = Math.LN10 / 10;
/** Signal-to-noise ratios: above the least that is set; of the faint background of padding; and against a word left out. */
const SNR = { range: 25, faint: { least: 35, range: 30 }, alone: { least: -10, range: 50 } };
/** The sizes of the slow cosines across the bands that make up a random curve. */
const RIPPLES = [1, 0.8, 0.6, 0.5, 0.4];
const WHITE_FRAMES = 1500;

export class Acoustics {
  readonly #frameShift: number;
  readonly #centres: Float64Array;
  readonly #bandAt: (hertz: number) => number;
  /** What a band's energy counts for in that of the sound, with the pre-emphasis undone. */
  readonly #weights: Float64Array;
  readonly #ripples: readonly Float64Array[];
  /** Energies, not their logarithms: of white noise, and of the user's noise. */
  readonly #white: Matrix;
  readonly #recorded: readonly Matrix[];
  /** The white noise's mean in each band. */
  readonly #flat: Float64Array;

  /** `noise` has the filterbanks of each of the user's files. */
  static async create(audio: ResolvedAudio, noise: readonly Matrix[]): Promise<Acoustics> {
    const samples = new Float32Array(Math.ceil((WHITE_FRAMES * audio.frameShift * audio.sampleRate) / 1000));
    new Random(0, 'white noise').fillUniform(samples, -1000, 1000);
    return new Acoustics(audio, (await FeatureExtractor.create(audio)).compute(samples), noise);
  }

  private constructor(audio: ResolvedAudio, white: Matrix, noise: readonly Matrix[]) {
    const { preemphasis: a, sampleRate, melBins } = audio;
    const centres = bandCentres(audio);
    [this.#frameShift, this.#centres, this.#bandAt] = [audio.frameShift, centres, bandFinder(audio)];
    this.#weights = centres.map(
      (hertz) => 1 / (1 + a * a - 2 * a * Math.cos((2 * Math.PI * hertz) / sampleRate)),
    );
    this.#ripples = RIPPLES.map((size, k) =>
      centres.map((_, band) => size * DECIBEL * Math.cos((Math.PI * (k + 1) * (band + 0.5)) / melBins)),
    );
    [this.#white, ...this.#recorded] = [white, ...noise].map(energiesOf);
    this.#flat = meansOf(this.#white);
  }

  /** The frames that `map` picks, in another voice and through another microphone. Background is digital silence. */
  dry(
    { cols, data }: Matrix,
    map: Int32Array,
    { speed }: Timing,
    options: Augmentation,
    random: Random,
  ): Matrix {
    const contrast = random.around(1, options.contrast);
    let loudest = -Infinity;
    for (let i = 0; i < data.length && contrast !== 1; i++) if (data[i] > loudest) loudest = data[i];
    const gain = DECIBEL * random.around(0, options.gain) + (contrast === 1 ? 0 : (1 - contrast) * loudest);
    const curve = this.#curve(options.equaliser, random);
    const out = carve(Float32Array, map.length * cols);
    const silence = Math.log(SILENT);
    for (let band = 0; band < cols; band++) {
      const place = Math.max(0, Math.min(cols - 1, this.#bandAt(this.#centres[band] / speed)));
      const lower = Math.min(Math.floor(place), cols - 2);
      const [ofUpper, ofLower] = [contrast * (place - lower), contrast * (1 - place + lower)];
      const shift = gain + curve[band];
      for (let t = 0; t < map.length; t++) {
        const from = map[t] * cols + lower;
        out[t * cols + band] =
          map[t] === BACKGROUND ? silence : ofLower * data[from] + ofUpper * data[from + 1] + shift;
      }
    }
    return { rows: map.length, cols, data: out };
  }

  /** Adds a room and noise to dry frames, in place. `source` gives the level of an example that has no speech. */
  wet(frames: Matrix, source: Matrix, { kind, spoken }: Timing, options: Augmentation, random: Random): void {
    const isEmpty = kind === 'background';
    const echoes = random.uniform() < options.reverberation;
    const isNoisy = random.uniform() < (isEmpty ? 0.8 : options.noise);
    const hasFloor = !isNoisy && (isEmpty || spoken < frames.rows) && random.uniform() < 0.7;
    if (!echoes && !isNoisy && !hasFloor) return;
    const energies = energiesOf(frames);
    const level = this.#levelOf(isEmpty ? energiesOf(source) : energies);
    if (echoes) this.#reverberate(energies, random);
    if (isNoisy || hasFloor) {
      const { least, range } = hasFloor
        ? SNR.faint
        : isEmpty
          ? SNR.alone
          : { ...SNR, least: options.leastSnr };
      this.#addNoise(
        energies,
        level * Math.exp(-DECIBEL * (least + range * random.uniform())),
        isEmpty,
        random,
      );
    }
    takeLogarithms(energies.data, frames.data);
  }

  /** Each band dies away exponentially, and its tail flickers as noise does. */
  #reverberate({ rows, cols, data }: Matrix, random: Random): void {
    const seconds = 0.15 + 0.55 * random.uniform();
    const strength = Math.exp(-DECIBEL * 15 * random.uniform());
    const kept = Math.exp((-60 * DECIBEL * this.#frameShift) / 1000 / seconds);
    const white = this.#white;
    const start = random.below(white.rows);
    for (let band = 0; band < cols; band++) {
      const scale = strength / this.#flat[band];
      for (let t = 0, row = start, tail = 0; t < rows; t++, row = row + 1 < white.rows ? row + 1 : 0) {
        const direct = data[t * cols + band];
        data[t * cols + band] = direct + tail * scale * white.data[row * cols + band];
        tail = kept * tail + (1 - kept) * direct;
      }
    }
  }

  /** Synthetic noise has any colour from blue to brown, and may swell or come in bursts. */
  #addNoise({ rows, cols, data }: Matrix, power: number, mayBurst: boolean, random: Random): void {
    const isRecorded = this.#recorded.length > 0 && random.uniform() < 0.4;
    const noise = isRecorded ? this.#recorded[random.below(this.#recorded.length)] : this.#white;
    const slope = isRecorded ? random.around(0, 0.7) : 0.4 - 2.4 * random.uniform() ** 1.5;
    const colour = this.#curve(isRecorded ? 4 : 8, random);
    for (let band = 0; band < cols; band++)
      colour[band] = Math.exp(colour[band] + slope * Math.log(this.#centres[band] + 100));
    const swell = isRecorded || random.uniform() < 0.5 ? 0 : DECIBEL * (mayBurst ? 25 : 8) * random.uniform();
    const pace = 0.02 + 0.3 * random.uniform() ** 2;
    const added = carve(Float32Array, data.length);
    for (let t = 0, row = random.below(noise.rows), walk = 0; t < rows; t++, row = (row + 1) % noise.rows) {
      if (swell) walk = (1 - pace) * walk + Math.sqrt(pace) * random.around(0, 2);
      const gain = swell ? Math.exp(swell * walk) : 1;
      for (let band = 0; band < cols; band++)
        added[t * cols + band] = gain * colour[band] * noise.data[row * cols + band];
    }
    const scale = (power * rows) / this.#totalOf({ rows, cols, data: added });
    for (let i = 0; i < data.length; i++) data[i] += scale * added[i];
  }

  /** In log energy. Its root mean square is about two thirds of `decibels`. */
  #curve(decibels: number, random: Random): Float64Array {
    const curve = carve(Float64Array, this.#centres.length);
    for (const ripple of this.#ripples) {
      const size = random.around(0, decibels);
      for (let band = 0; band < curve.length; band++) curve[band] += size * ripple[band];
    }
    return curve;
  }

  /** The power of the speech, however much silence lies round it. Each frame counts by its amplitude. */
  #levelOf({ rows, cols, data }: Matrix): number {
    let [sum, weight] = [0, 0];
    for (let t = 0; t < rows; t++) {
      let power = 0;
      for (let band = 0; band < cols; band++) power += this.#weights[band] * data[t * cols + band];
      sum += power * Math.sqrt(power);
      weight += Math.sqrt(power);
    }
    return sum / weight;
  }

  /** The energy of the sound that the frames were made from. */
  #totalOf(energies: Matrix): number {
    return (
      energies.rows * meansOf(energies).reduce((sum, energy, band) => sum + energy * this.#weights[band], 0)
    );
  }
}
