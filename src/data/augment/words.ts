// Finds the word in a clip, and makes examples of `_unknown_` from it. Those have the words' own voices, rooms and codecs,
// so only what is said tells them apart. Other speech that users bring seldom has that, and many bring none.
import type { Matrix } from '../../base/matrix.ts';
import type { Random } from '../../base/random.ts';
import { BACKGROUND, type Timing } from './timing.ts';

/** A word that is shorter than this many frames may be one syllable, and half of it is still that word. */
const LONG_WORD = 42;
/** Frames in a piece of speech that is cut up, as a share of the word. */
const PIECE = { least: 0.12, most: 0.33, shortest: 4 };
/** In log energy, how far under the loudest frame the word reaches, unless the background is nearer. */
const WORD_RANGE = 6.5;
/** The share of its loud frames that may lie outside the word on either side, such as a click. */
const STRAY = 0.03;

/** A word's first frame, and the one after its last. */
export type WordSpan = readonly [start: number, end: number];

/** The frames that are kept of a clip: those round its word, and for a negative example in an order that no longer says it. */
export function framesRoundWord(
  rows: number,
  [start, end]: WordSpan,
  { kind, kept }: Timing,
  random: Random,
): Int32Array {
  const centre = (start + end) / 2 + random.around(0, Math.abs(kept - (end - start)) / 3);
  const first = Math.max(0, Math.min(rows - kept, Math.round(centre - kept / 2)));
  const frames = Int32Array.from({ length: kept }, (_, t) => first + t);
  if (kind !== 'misspoken') return frames;
  const word = frames.subarray(Math.max(0, start - first), end - first);
  const way = random.below(word.length >= LONG_WORD ? 5 : 2);
  if (way === 0) return frames.reverse();
  const share = Math.round(word.length * random.around(0.55, 0.1));
  // One end of a long word stays as it is, so that half of the word is not enough.
  const changed = way === 1 ? word : random.uniform() < 0.5 ? word.subarray(0, share) : word.subarray(-share);
  if (way === 2) changed.reverse();
  else if (way === 3) changed.forEach((_, t) => (changed[t] = background(rows, start, end, t)));
  else jumble(changed, word.length, random);
  return frames;
}

/** A frame from before the word or after it, whichever has more, if there is any. */
function background(rows: number, start: number, end: number, t: number): number {
  const room = Math.max(start, rows - end) >> 1;
  return room === 0 ? BACKGROUND : start > rows - end ? t % room : rows - 1 - (t % room);
}

/** Pieces in the opposite order, and some of them backwards: each sounds like speech, but no two follow as they did. */
function jumble(frames: Int32Array, wordLength: number, random: Random): void {
  const inOrder = frames.slice();
  for (let t = 0; t < frames.length;) {
    const wanted = wordLength * (PIECE.least + (PIECE.most - PIECE.least) * random.uniform());
    const piece = inOrder.subarray(t, (t += Math.max(PIECE.shortest, Math.round(wanted))));
    frames.set(random.uniform() < 0.3 ? piece.reverse() : piece, Math.max(0, frames.length - t));
  }
}

export function wordIn({ rows, cols, data }: Matrix): WordSpan {
  const peaks = new Float32Array(rows).fill(-Infinity);
  for (let t = 0; t < rows; t++)
    for (let at = t * cols; at < (t + 1) * cols; at++) if (data[at] > peaks[t]) peaks[t] = data[at];
  const sorted = peaks.toSorted();
  const [floor, top] = [sorted[Math.floor(rows / 10)], sorted[rows - 1]];
  const least = Math.max(top - WORD_RANGE, floor + (top - floor) / 3);
  const loud = [...peaks.keys()].filter((t) => peaks[t] >= least);
  const stray = Math.floor(STRAY * loud.length);
  return [loud[stray], loud[loud.length - 1 - stray] + 1];
}
