// An augmented example to look at and to listen to. Augmentation works on filterbanks, so the sound is made to match them:
// the recording is filtered to the dry frames, and noise of random phase supplies whatever the room and the noise add.
import { type Matrix, zeros } from '../../base/matrix.ts';
import { Random } from '../../base/random.ts';
import { bandFinder, taper, turns } from '../audio/filters.ts';
import type { ResolvedAudio } from '../audio/options.ts';
import { Resampler } from '../audio/resampler.ts';
import type { ScannedSet } from '../buffer/corpus.ts';
import { MAIN_STREAM } from '../config.ts';
import { NO_CONTEXT } from '../index/feature-store.ts';
import type { Preview, Sound } from '../types.ts';
import { Augmenter } from './augmenter.ts';
import type { Augmentation } from './options.ts';
import type { Timing } from './timing.ts';

/** Only the start of a longer utterance is heard. */
const MOST_FRAMES = 1000;
const FULL_SCALE = 32_767;

export async function previewOf(
  scanned: ScannedSet,
  number: number,
  options: Augmentation,
  seed: number,
): Promise<Preview> {
  const { set, audio } = scanned;
  const augmenter = await Augmenter.create(scanned, options, seed);
  const variant = augmenter.variant(1, number);
  const { source: utterance, timing } = variant;
  const stored = zeros(set.lengths[utterance], set.streams.get(MAIN_STREAM)!.storedWidth);
  const whole = { utterance, first: 0, count: stored.rows };
  await set.index.streams.get(MAIN_STREAM)!.read([whole], NO_CONTEXT, (_, decode) => decode(stored.data));
  const [dry, frames] = [true, false].map((isDry) => augmenter.frames(variant, stored, true, isDry));
  const sound = await set.index.sounds.get(utterance)?.();
  const skipped = augmenter.mapOf(variant, stored)[timing.before] * set.index.periodOf(utterance);
  const from = ({ samples, sampleRate }: Sound): Sound => ({
    sampleRate,
    samples: samples.subarray(Math.round(skipped * sampleRate)),
  });
  const heard = audio && sound && (await render(from(sound), dry, frames, timing, audio));
  return { plain: { frames: stored, sound }, augmented: { frames, sound: heard } };
}

async function render(
  sound: Sound,
  dry: Matrix,
  wet: Matrix,
  timing: Timing,
  audio: ResolvedAudio,
): Promise<Sound> {
  const { sampleRate, frameLength, frameShift } = audio;
  const [length, shift] = [frameLength, frameShift].map((time) => Math.floor((sampleRate * time) / 1000));
  // A rate in whole hundreds keeps the resampler's table of phases small.
  const resampler = await Resampler.create(
    Math.round((sound.sampleRate * timing.speed) / 100) * 100,
    sampleRate,
  );
  const speech = resampler.apply(sound.samples);
  const frames = new FrameSynthesis(audio, length, shift);
  const rows = Math.min(wet.rows, MOST_FRAMES);
  const samples = new Float32Array(rows * shift + length);
  let start = -Infinity;
  for (let t = 0; t < rows; t++) {
    start = likeliestStart(
      speech,
      Math.round((t - timing.before) * shift * timing.tempo),
      start + shift,
      shift,
    );
    const [own, wanted] = [dry, wet].map(({ cols, data }) =>
      data.subarray(t * cols, (t + 1) * cols).map(Math.exp),
    );
    const grain = frames.make((i) => speech[start + i] ?? 0, own, wanted);
    for (let i = 0; i < length; i++) samples[t * shift + i] += (grain[i] * shift) / frames.overlap;
  }
  const peak = samples.reduce((most, sample) => Math.max(most, Math.abs(sample)), FULL_SCALE);
  return { sampleRate, samples: samples.map((sample) => (sample * FULL_SCALE) / peak) };
}

/** The place near `wanted` at which the sound is most like that at `onward`, so that overlapping grains agree in phase. */
function likeliestStart(samples: Float32Array, wanted: number, onward: number, reach: number): number {
  if (Math.abs(wanted - onward) <= reach / 2) return onward;
  let [best, bestMatch] = [wanted, 0];
  for (let start = wanted - (reach >> 1); start <= wanted + (reach >> 1); start++) {
    let match = 0;
    for (let i = 0; i < 2 * reach; i++) match += (samples[start + i] ?? 0) * (samples[onward + i] ?? 0);
    if (match > bestMatch) [best, bestMatch] = [start, match];
  }
  return best;
}

/** Gives a frame of sound the energies that are wanted in each band. A plain DFT is quick enough for a few seconds. */
class FrameSynthesis {
  /** The sum of the window's squares. */
  readonly overlap: number;
  readonly #window: Float64Array;
  readonly #turns: Float64Array;
  /** For each bin, its place among the bands and the gain of the pre-emphasis there. */
  readonly #places: Float64Array;
  readonly #emphasis: Float64Array;
  /** Grains of random phase fill the whole transform before the window, and add up in power. */
  readonly #noiseGain: number;
  readonly #random = new Random(0, 'phases');

  constructor(audio: ResolvedAudio, length: number, shift: number) {
    const { preemphasis: a, sampleRate } = audio;
    const bins = 2 ** Math.ceil(Math.log2(length)) / 2;
    this.#window = taper(audio, length);
    this.overlap = this.#window.reduce((sum, value) => sum + value * value, 0);
    this.#noiseGain = (2 * bins) / shift;
    this.#turns = turns(bins);
    const bandAt = bandFinder(audio);
    this.#places = new Float64Array(bins).map((_, bin) => bandAt((bin * sampleRate) / 2 / bins));
    this.#emphasis = this.#places.map((_, bin) => 1 + a * a - 2 * a * Math.cos((Math.PI * bin) / bins));
  }

  /** Of the energies `wanted`, the speech supplies up to `own`. */
  make(sampleAt: (i: number) => number, own: Float32Array, wanted: Float32Array): Float64Array {
    const [turnsAt, places] = [this.#turns, this.#places];
    const bins = places.length;
    const tapered = this.#window.map((weight, i) => weight * sampleAt(i));
    const [re, im] = [0, 1].map((part) =>
      places.map((_, bin) => {
        let sum = 0;
        for (let i = 0; i < tapered.length; i++)
          sum += tapered[i] * turnsAt[2 * ((bin * i) % (2 * bins)) + part];
        return sum;
      }),
    );
    const measured = this.#inBands((bin) => re[bin] ** 2 + im[bin] ** 2, own.length);
    const flat = this.#inBands(() => 1, own.length);
    const out = new Float64Array(tapered.length);
    for (let bin = 1; bin < bins; bin++) {
      const band = Math.max(0, Math.min(own.length - 1, Math.round(places[bin])));
      const gain = Math.sqrt(Math.min(own[band], wanted[band]) / (measured[band] + 1));
      const noise = Math.sqrt((this.#noiseGain * Math.max(0, wanted[band] - own[band])) / flat[band]);
      const phase = 2 * Math.PI * this.#random.uniform();
      const [x, y] = [gain * re[bin] + noise * Math.cos(phase), gain * im[bin] + noise * Math.sin(phase)];
      for (let i = 0; i < out.length; i++) {
        const at = 2 * ((bin * i) % (2 * bins));
        out[i] += x * turnsAt[at] + y * turnsAt[at + 1];
      }
    }
    return out.map((value, i) => (value * this.#window[i]) / bins);
  }

  #inBands(powerAt: (bin: number) => number, bands: number): Float64Array {
    const sums = new Float64Array(bands);
    this.#places.forEach((place, bin) => {
      for (const band of [Math.floor(place), Math.floor(place) + 1])
        if (band >= 0 && band < bands)
          sums[band] += (1 - Math.abs(place - band)) * this.#emphasis[bin] * powerAt(bin);
    });
    return sums;
  }
}
