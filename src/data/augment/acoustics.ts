// Voices, microphones, rooms and noise, applied to log filterbank energies. Working on the stored bands, and not on the
// samples, costs a tenth of making the features again, and needs no recording to be decoded twice.
import { type Matrix, zeros } from '../../base/matrix.ts';
import { Random } from '../../base/random.ts';
import { FeatureExtractor } from '../audio/extractor.ts';
import { bandAt, bandCentres } from '../audio/filters.ts';
import type { ResolvedAudio } from '../audio/options.ts';
import type { Augmentation } from './options.ts';
import { BACKGROUND, type Timing } from './timing.ts';

/** A natural logarithm of energy for each decibel. */
const DECIBEL = Math.LN10 / 10;
const SNR_RANGE = 25;
/** Of the faint background that padding gets where there is no other noise, unless that is digital silence. */
const FAINT_SNR = { least: 35, range: 30 };
const WHITE_FRAMES = 1500;
/** What the front end gives for digital silence. */
const SILENT = 2 ** -23;

export class Acoustics {
  readonly #audio: ResolvedAudio;
  readonly #centres: Float64Array;
  /** What a band's energy counts for in that of the sound, with the pre-emphasis undone. */
  readonly #weights: Float64Array;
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
    const { preemphasis: a, sampleRate } = audio;
    this.#audio = audio;
    this.#centres = bandCentres(audio);
    this.#weights = this.#centres.map(
      (hertz) => 1 / (1 + a * a - 2 * a * Math.cos((2 * Math.PI * hertz) / sampleRate)),
    );
    [this.#white, ...this.#recorded] = [white, ...noise].map((logs) => ({
      ...logs,
      data: logs.data.map(Math.exp),
    }));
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
    const gain = DECIBEL * random.around(0, options.gain);
    const contrast = random.around(1, options.contrast);
    const loudest = contrast === 1 ? 0 : data.reduce((most, value) => Math.max(most, value));
    const gains = this.#curve(options.equaliser, random).map((value) => value + gain + (1 - contrast) * loudest);
    const places = this.#centres.map((hertz) =>
      Math.max(0, Math.min(cols - 1, bandAt(this.#audio, hertz / speed))),
    );
    const lower = Int32Array.from(places, (place) => Math.min(Math.floor(place), cols - 2));
    const shares = places.map((place, band) => place - lower[band]);
    const out = zeros(map.length, cols);
    const values = out.data.fill(Math.log(SILENT));
    for (let t = 0; t < map.length; t++) {
      for (let band = 0, from = map[t] * cols; band < cols && map[t] !== BACKGROUND; band++) {
        const low = data[from + lower[band]];
        values[t * cols + band] = contrast * (low + shares[band] * (data[from + lower[band] + 1] - low)) + gains[band];
      }
    }
    return out;
  }

  /** Adds a room and noise to dry frames, in place. `source` gives the level of an example that has no speech. */
  wet(frames: Matrix, source: Matrix, { kind, spoken }: Timing, options: Augmentation, random: Random): void {
    const isEmpty = kind === 'background';
    const echoes = random.uniform() < options.reverberation;
    const isNoisy = random.uniform() < (isEmpty ? 0.8 : options.noise);
    const hasFloor = !isNoisy && (isEmpty || spoken < frames.rows) && random.uniform() < 0.7;
    if (!echoes && !isNoisy && !hasFloor) return;
    const energies = exponentials(frames);
    const speech = isEmpty ? exponentials(source) : energies;
    const level = (this.#powerOf(meansOf(speech)) * speech.rows) / (isEmpty ? source.rows : spoken);
    if (echoes) this.#reverberate(energies, random);
    if (isNoisy || hasFloor) {
      const [least, range] = hasFloor
        ? [FAINT_SNR.least, FAINT_SNR.range]
        : isEmpty
          ? [-10, 50]
          : [options.leastSnr, SNR_RANGE];
      this.#addNoise(
        energies,
        level * Math.exp(-DECIBEL * (least + range * random.uniform())),
        isEmpty,
        random,
      );
    }
    for (let i = 0; i < frames.data.length; i++) frames.data[i] = Math.log(energies.data[i] + SILENT);
  }

  /** Each band dies away exponentially, and its tail flickers as noise does. */
  #reverberate({ rows, cols, data }: Matrix, random: Random): void {
    const seconds = 0.15 + 0.55 * random.uniform();
    const strength = Math.exp(-DECIBEL * 15 * random.uniform());
    const kept = Math.exp((-60 * DECIBEL * this.#audio.frameShift) / 1000 / seconds);
    const white = this.#white;
    const scales = this.#flat.map((mean) => strength / mean);
    const tails = new Float64Array(cols);
    for (let t = 0, row = random.below(white.rows); t < rows; t++, row = (row + 1) % white.rows) {
      for (let band = 0, at = t * cols; band < cols; band++, at++) {
        const direct = data[at];
        data[at] += tails[band] * scales[band] * white.data[row * cols + band];
        tails[band] = kept * tails[band] + (1 - kept) * direct;
      }
    }
  }

  /** Synthetic noise has any colour from blue to brown, and may swell or come in bursts. */
  #addNoise({ rows, cols, data }: Matrix, power: number, mayBurst: boolean, random: Random): void {
    const isRecorded = this.#recorded.length > 0 && random.uniform() < 0.6;
    const noise = isRecorded ? this.#recorded[random.below(this.#recorded.length)] : this.#white;
    const slope = isRecorded ? 0 : 0.3 - 2.3 * random.uniform();
    const curve = this.#curve(isRecorded ? 4 : 8, random);
    const colour = curve.map((value, band) => Math.exp(value) * (this.#centres[band] + 100) ** slope);
    const swell = isRecorded || random.uniform() < 0.5 ? 0 : DECIBEL * (mayBurst ? 25 : 8) * random.uniform();
    const pace = 0.02 + 0.3 * random.uniform() ** 2;
    const added = zeros(rows, cols);
    for (let t = 0, row = random.below(noise.rows), walk = 0; t < rows; t++, row = (row + 1) % noise.rows) {
      walk = (1 - pace) * walk + Math.sqrt(pace) * random.around(0, 2);
      const gain = swell && Math.exp(swell * walk);
      for (let band = 0; band < cols; band++)
        added.data[t * cols + band] = (gain || 1) * colour[band] * noise.data[row * cols + band];
    }
    const scale = power / this.#powerOf(meansOf(added));
    for (let i = 0; i < data.length; i++) data[i] += scale * added.data[i];
  }

  /** A sum of slow cosines across the bands, in log energy, whose root mean square is about half of `decibels`. */
  #curve(decibels: number, random: Random): Float64Array {
    const sizes = [1, 0.8, 0.6, 0.5, 0.4].map((size) => size * DECIBEL * random.around(0, decibels));
    return this.#centres.map((_, band, { length }) =>
      sizes.reduce((sum, size, k) => sum + size * Math.cos((Math.PI * (k + 1) * (band + 0.5)) / length), 0),
    );
  }

  #powerOf(energies: Float64Array): number {
    return energies.reduce((sum, energy, band) => sum + energy * this.#weights[band], 0);
  }
}

function exponentials({ rows, cols, data }: Matrix): Matrix {
  const result = zeros(rows, cols);
  for (let i = 0; i < data.length; i++) result.data[i] = Math.exp(data[i]);
  return result;
}

export function meansOf({ rows, cols, data }: Matrix): Float64Array {
  const sums = new Float64Array(cols);
  for (let at = 0; at < data.length;) for (let c = 0; c < cols; c++) sums[c] += data[at++];
  return sums.map((sum) => sum / rows);
}
