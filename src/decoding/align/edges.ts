// The true edges of words and tokens. CTC's spikes are short, and come early or late by as much as the network can see,
// so they only guide a small HMM whose Gaussians are estimated from the very speech that is being aligned.
import { range, sum } from '../../base/lists.ts';
import { type Matrix, rowsOf } from '../../base/matrix.ts';
import { type AnchoredWord, type Anchors, ANY, type TokenSpan } from './anchors.ts';
import { Hmm, PAUSE, STATES } from './hmm.ts';
import { type LabelledFrames, Mixtures } from './mixtures.ts';

const PASSES = 12;
/** The mixtures grow after so many passes. */
const PLAIN_PASSES = 2;
/** The lags that are tried, and how many frames they are tried on. */
const LAGS = range(41).map((i) => 2 * (i - 20));
const LAG_FRAMES = 20_000;
/** At first, spikes more than `WIDEST_GAP` frames apart have a pause between them, less `MARGIN` on each side. */
const [WIDEST_GAP, MARGIN] = [15, 2];
/** Every so many frames are compared with all kinds, which takes longer than aligning them. */
const COMPARED_EVERY = 3;
/** Even a frame that is aligned well is often this much likelier as another kind. */
const USUAL_SHORTFALL = 4;
/** What the shortfall of a frame and the cost of a token count for in a fit. */
const WEIGHT = 1 / 3;

export interface Anchored extends Anchors {
  readonly features: Matrix;
}

export interface Acoustics {
  /** How many frames the recogniser's spikes come after the sounds. */
  readonly lag: number;
  readonly mixtures: Mixtures;
}

/**
 * A fit is 1 if both the recogniser and the Gaussians hear just what is written. A recogniser can learn a wrong
 * transcript by heart, which the Gaussians are too few to do; they in turn say little of a single utterance.
 */
export interface Edges {
  readonly words: readonly { readonly tokens: readonly TokenSpan[]; readonly fit: number }[];
  readonly fit: number;
}

/** Viterbi training, from the spikes of at least one utterance. */
export async function estimateAcoustics(
  sample: readonly Anchored[],
  onProgress: (share: number) => unknown,
): Promise<Acoustics> {
  const lag = lagOf(sample);
  const hmms = sample.map(({ features, words }) => new Hmm(features, words, lag));
  let mixtures = new Mixtures(sample.map(({ features, words }) => atSpikes(features, words, lag)));
  for (let pass = 0; pass < PASSES; pass++) {
    const aligned: LabelledFrames[] = [];
    for (const hmm of hmms) {
      await onProgress((pass + aligned.length / hmms.length) / PASSES);
      aligned.push({ features: hmm.features, kinds: hmm.align(mixtures).kinds });
    }
    mixtures = new Mixtures(aligned, mixtures, pass >= PLAIN_PASSES && pass < PASSES - 1);
  }
  return { lag, mixtures };
}

export function edgesOf({ features, words: anchors, cost }: Anchored, { lag, mixtures }: Acoustics): Edges {
  const { kinds, words } = new Hmm(features, anchors, lag).align(mixtures);
  const shortfalls = new Float32Array(kinds.length);
  for (let t = 0; t < kinds.length; t += COMPARED_EVERY) {
    if (Math.floor(kinds[t] / STATES) === ANY) continue;
    const shortfall = mixtures.bestScore(features, t) - mixtures.score(kinds[t], features, t);
    shortfalls.fill(Math.max(0, shortfall - USUAL_SHORTFALL), t, t + COMPARED_EVERY);
  }
  const fitOf = (own: Float32Array, spoken: number, tokenCost: number): number =>
    Math.exp(-WEIGHT * (own.reduce((total, value) => total + value, 0) / spoken + tokenCost));
  const spans = words.map((tokens) => shortfalls.subarray(tokens[0].first, tokens.at(-1)!.end));
  return {
    words: words.map((tokens, i) => ({ tokens, fit: fitOf(spans[i], spans[i].length, anchors[i].cost) })),
    fit: fitOf(shortfalls, sum(spans.map(({ length }) => length)) || kinds.length, cost),
  };
}

/** The one at which the frames of a kind are most alike. A network keeps to much the same lag throughout. */
function lagOf(sample: readonly Anchored[]): number {
  let left = LAG_FRAMES;
  const part = sample.flatMap(({ features, words }) => {
    const rows = Math.min(left, features.rows);
    left -= rows;
    return rows > 0 ? { features: rowsOf(features, 0, rows), words } : [];
  });
  const tried = LAGS.map((lag) => ({
    lag,
    spread: new Mixtures(part.map(({ features, words }) => atSpikes(features, words, lag))).spread,
  }));
  return tried.sort((a, b) => a.spread - b.spread || Math.abs(a.lag) - Math.abs(b.lag))[0].lag;
}

/** Each token takes the frames that are nearer to its spike than to any other. */
function atSpikes(features: Matrix, words: readonly AnchoredWord[], lag: number): LabelledFrames {
  const kinds = new Int32Array(features.rows).fill(PAUSE);
  const spikes = words.flatMap((word) => word.spikes);
  spikes.forEach(({ token, first, end }, i) => {
    const before = first - (spikes[i - 1]?.end ?? -Infinity);
    const after = (spikes[i + 1]?.first ?? Infinity) - end;
    const from = first - lag - (before > WIDEST_GAP ? MARGIN : Math.floor(before / 2));
    const to = end - lag + (after > WIDEST_GAP ? MARGIN : Math.ceil(after / 2));
    for (let t = Math.max(0, from); t < Math.min(to, kinds.length); t++)
      kinds[t] = STATES * token + Math.floor((STATES * (t - from)) / (to - from));
  });
  return { features, kinds };
}
