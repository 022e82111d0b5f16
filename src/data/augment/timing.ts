// How an utterance's frames are rearranged in one epoch. It needs only lengths, so an epoch is planned before it is read.
import type { Random } from '../../base/random.ts';
import { carve } from '../../base/slab.ts';
import type { Augmentation } from './options.ts';

/** In place of a frame of the source. */
export const BACKGROUND = -1;
/** The share of utterances that get no padding at all, as closely cut recordings have none. */
const UNPADDED = 0.2;
/** Frames in a piece of speech that is cut up: less than a syllable. */
const PIECE = { least: 4, most: 12 };

/** What is made of an utterance: itself, or one of three kinds of negative example. */
export type Kind = 'speech' | 'background' | 'reversed' | 'jumbled';
const NEGATIVES: readonly Kind[] = ['background', 'background', 'reversed', 'jumbled'];

export interface Timing {
  readonly kind: Kind;
  readonly speed: number;
  readonly tempo: number;
  /** The frames of the source that are left after trimming. */
  readonly first: number;
  readonly kept: number;
  /** Frames of padding before the utterance, of the utterance, and of the whole result. */
  readonly before: number;
  readonly spoken: number;
  readonly length: number;
}

export function drawTiming(
  options: Augmentation,
  length: number,
  isNegative: boolean,
  random: Random,
): Timing {
  const [speed, tempo] = [random.around(1, options.speed), random.around(1, options.tempo)];
  const padding = random.uniform() < UNPADDED ? 0 : options.padding;
  const [before, after] = [0, 0].map(() => Math.round(padding * random.uniform() ** 2));
  const [first, last] = [0, 0].map(() =>
    Math.floor(length * options.trim * Math.max(0, random.around(0, 1))),
  );
  const kept = length - first - last;
  const spoken = Math.max(1, Math.round(kept / (speed * tempo)));
  const kind = isNegative ? NEGATIVES[random.below(NEGATIVES.length)] : 'speech';
  return { kind, speed, tempo, first, kept, before, spoken, length: before + spoken + after };
}

/** The most frames that can become of so many. */
export function longestFrom(length: number, { speed, tempo, padding }: Augmentation): number {
  return Math.ceil(length / ((1 - speed) * (1 - tempo))) + 2 * Math.ceil(padding);
}

/** As many as become of them on average. */
export function meanFrom(length: number, { speed, tempo, trim, padding }: Augmentation): number {
  const stretch = (share: number): number => (share > 0 ? Math.atanh(share) / share : 1);
  return length * (1 - trim / 2) * stretch(speed) * stretch(tempo) + ((1 - UNPADDED) * 2 * padding) / 3;
}

/** For each frame of the result, the frame of the source that it shows, or `BACKGROUND`. */
export function frameMap({ kind, first, kept, before, spoken, length }: Timing, random: Random): Int32Array {
  const map = carve(Int32Array, length).fill(BACKGROUND);
  if (kind === 'background') return map;
  const own = map.subarray(before, before + spoken);
  for (let t = 0; t < spoken; t++) own[t] = first + Math.floor(((t + 0.5) * kept) / spoken);
  if (kind === 'reversed') own.reverse();
  if (kind !== 'jumbled') return map;
  // Pieces in the opposite order: each sounds like speech, but no two follow as they did.
  const inOrder = own.slice();
  for (let t = 0; t < spoken;) {
    const size = Math.min(PIECE.least + random.below(PIECE.most - PIECE.least + 1), spoken - t);
    own.set(inOrder.subarray(t, t + size), spoken - t - size);
    t += size;
  }
  return map;
}
