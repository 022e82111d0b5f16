// What the spikes and the loudness alone say of each frame, for the HMM to start from.
import { range } from '../../base/lists.ts';
import { type Matrix, rowsOf } from '../../base/matrix.ts';
import type { Anchors, TokenSpan } from './anchors.ts';
import { pdfOf, PAUSE, STATES } from './pdfs.ts';
import { estimateMixtures, type LabelledFrames } from './mixtures.ts';

/** How many frames a word may reach beyond its spikes. */
export const REACH = 40;
/** The lags that are tried, and how many frames they are tried on. */
const LAGS = range(41).map((i) => 2 * (i - 20));
const LAG_FRAMES = 20_000;
/** So many quiet frames in a row are a pause, and not the closure of a stop. */
const QUIET_RUN = 8;
/** The share of an utterance that is taken to be no louder than its background. */
const BACKGROUND = 0.05;

/** The first column of the features is the loudness, which is 0 on average in speech. */
export interface Anchored extends Anchors {
  readonly features: Matrix;
}

/** How many frames the spikes come after the sounds: a network keeps to much the same lag throughout. */
export function lagOf(sample: readonly Anchored[]): number {
  let left = LAG_FRAMES;
  const guesses = sample.flatMap((own) => {
    const rows = Math.min(left, own.features.rows);
    left -= rows;
    if (rows === 0) return [];
    const part = {
      ...own,
      features: rowsOf(own.features, 0, rows),
      words: own.words.filter(({ spikes }) => spikes[0].first < rows),
    };
    const guess = guesserOf(part);
    return (lag: number) => labelled(part, guess(lag));
  });
  // At the right lag, the frames of a pdf are most alike.
  const tried = LAGS.map((lag) => ({ lag, spread: estimateMixtures(guesses.map((at) => at(lag))).spread }));
  return tried.sort((a, b) => a.spread - b.spread || Math.abs(a.lag) - Math.abs(b.lag))[0].lag;
}

/** For any lag: each token takes the frames that are nearest to its spike, but a word ends where it falls quiet. */
export function guesserOf({ features, words }: Anchored): (lag: number) => TokenSpan[][] {
  const { rows, cols, data } = features;
  const loudness = Float32Array.from({ length: rows }, (_, t) => data[t * cols]);
  const threshold = loudness.toSorted()[Math.floor(BACKGROUND * rows)] / 2;
  /** How many of the frames from `from` on, by `step`, come before a pause. */
  const soundFrom = (from: number, step: number): number => {
    let length = 0;
    for (let i = 0; i < Math.min(REACH, length + QUIET_RUN); i++)
      if (loudness[from + i * step] > threshold) length = i + 1;
    return length;
  };
  return (lag) => {
    const spans = words.map(({ spikes }) =>
      spikes.map(({ token, first, end }) => ({ token, first: first - lag, end: end - lag })),
    );
    // A network may hold a word's first or last token right through a pause.
    for (const own of spans) {
      const [opening, closing] = [own[0], own.at(-1)!];
      while (opening.first + 1 < opening.end && !(loudness[opening.first] > threshold)) opening.first++;
      while (closing.first + 1 < closing.end && !(loudness[closing.end - 1] > threshold)) closing.end--;
    }
    spans.forEach((own, word) => {
      const [last, next] = [own.at(-1)!, spans[word + 1]?.[0]];
      if (word === 0) own[0].first -= soundFrom(own[0].first - 1, -1);
      for (let i = 1; i < own.length; i++) meet(own[i - 1], own[i]);
      const end = last.end + soundFrom(last.end, 1);
      const first = next && next.first - soundFrom(next.first - 1, -1);
      if (!next) last.end = end;
      else if (end >= first) meet(last, next);
      else [last.end, next.first] = [end, first];
    });
    return spans;
  };
}

function meet(before: { end: number }, after: { first: number }): void {
  before.end = after.first = Math.ceil((before.end + after.first) / 2);
}

/** Each token's frames are shared evenly among its states. */
export function labelled({ features }: Anchored, guess: readonly TokenSpan[][]): LabelledFrames {
  const pdfs = new Int32Array(features.rows).fill(PAUSE);
  for (const tokens of guess) {
    for (const { token, first, end } of tokens) {
      for (let t = Math.max(0, first); t < Math.min(end, pdfs.length); t++)
        pdfs[t] = pdfOf(token, tokens.length) + Math.floor((STATES * (t - first)) / (end - first));
    }
  }
  return { features, pdfs };
}
