// How an utterance's frames are rearranged in one epoch. It needs only lengths, so an epoch is planned before it is read.
import type { Random } from '../../base/random.ts';
import { carve } from '../../base/slab.ts';
import type { Augmentation } from './options.ts';

/** In place of a frame of the source. */
export const BACKGROUND = -1;
/** The share of utterances that get no padding at all, as closely cut recordings have none. A short word most often is. */
const UNPADDED = { any: 0.2, word: 0.5, negative: 0.5 };
/** A cut loses a consonant at most, however long the recording is. */
const MOST_TRIMMED = 8;
/** The share of the negative examples that have no speech. */
const WORDLESS = 0.2;

/** What is made of an utterance: itself, or one of two kinds of negative example. */
export type Kind = 'speech' | 'background' | 'misspoken';

export interface Timing {
  readonly kind: Kind;
  readonly speed: number;
  readonly tempo: number;
  /** Whether the frames that are kept are those round the word, wherever that is. */
  readonly isCropped: boolean;
  /** The frames of the source that are left after trimming. */
  readonly first: number;
  readonly kept: number;
  /** Frames of padding before the utterance, of the utterance, and of the whole result. */
  readonly before: number;
  readonly spoken: number;
  readonly length: number;
}

/** `source` says whether the utterance is a clip of one word, and if so whether a negative example is made of it. */
export function drawTiming(
  options: Augmentation,
  length: number,
  source: 'any' | 'word' | 'negative',
  random: Random,
): Timing {
  const [speed, tempo] = [random.around(1, options.speed), random.around(1, options.tempo)];
  const padding = random.uniform() < UNPADDED[source] ? 0 : options.padding;
  const [before, after] = [0, 0].map(() => Math.round(padding * random.uniform() ** 2));
  const isCropped = source !== 'any' && options.crop > 0 && length > options.crop;
  const most = isCropped || source === 'negative' ? 0 : Math.min(MOST_TRIMMED, length * options.trim);
  const [first, last] = [0, 0].map(() => Math.floor(most * Math.max(0, random.around(0, 1))));
  const kept = isCropped ? Math.ceil(options.crop) : length - first - last;
  const spoken = Math.max(1, Math.round(kept / (speed * tempo)));
  const kind = source !== 'negative' ? 'speech' : random.uniform() < WORDLESS ? 'background' : 'misspoken';
  return { kind, speed, tempo, isCropped, first, kept, before, spoken, length: before + spoken + after };
}

/** The most frames that can become of so many. */
export function longestFrom(length: number, { speed, tempo, padding }: Augmentation): number {
  return Math.ceil(length / ((1 - speed) * (1 - tempo))) + 2 * Math.ceil(padding);
}

/** About as many as become of them on average. */
export function meanFrom(
  length: number,
  isWord: boolean,
  { speed, tempo, trim, crop, padding }: Augmentation,
): number {
  const stretch = (share: number): number => (share > 0 ? Math.atanh(share) / share : 1);
  const kept =
    isWord && crop > 0 && length > crop ? crop : length - Math.min(MOST_TRIMMED, length * trim) / 2;
  return kept * stretch(speed) * stretch(tempo) + ((1 - UNPADDED[isWord ? 'word' : 'any']) * 2 * padding) / 3;
}

/** For each frame of the result, the frame of the source that it shows, or `BACKGROUND`. `order` rearranges those kept. */
export function frameMap(
  { kind, first, kept, before, spoken, length }: Timing,
  order?: Int32Array,
): Int32Array {
  const map = carve(Int32Array, length).fill(BACKGROUND);
  for (let t = 0; t < spoken && kind !== 'background'; t++) {
    const place = Math.floor(((t + 0.5) * kept) / spoken);
    map[before + t] = order ? order[place] : first + place;
  }
  return map;
}
