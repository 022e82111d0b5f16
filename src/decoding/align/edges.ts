// The true edges of words and tokens. CTC's spikes are short, and come early or late by as much as the network can see,
// so they only guide a small HMM whose Gaussians are estimated from the very speech that is being aligned.
import { sum } from '../../base/lists.ts';
import type { TokenSpan } from './anchors.ts';
import { type Anchored, guesserOf, labelled, lagOf } from './first-guess.ts';
import { Hmm } from './hmm.ts';
import { isAnySpeech } from './pdfs.ts';
import { Scorer } from './scorer.ts';
import { estimateMixtures, type LabelledFrames } from './mixtures.ts';

const PASSES = 12;
/** The mixtures grow after so many passes. */
const PLAIN_PASSES = 2;
/** Every so many frames are compared with all pdfs, which takes longer than aligning them. */
const COMPARED_EVERY = 3;
/** Even a frame that is aligned well is often this much likelier under another pdf. */
const USUAL_SHORTFALL = 4;
/** What the shortfall of a frame and the cost of a token count for in a fit. */
const WEIGHT = 1 / 3;

export interface Acoustics {
  /** How many frames the recogniser's spikes come after the sounds. */
  readonly lag: number;
  readonly scorer: Scorer;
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
  const hmms = sample.map((own) => new Hmm(own, lag));
  let scorer = await Scorer.create(estimateMixtures(sample.map((own) => labelled(own, guesserOf(own)(lag)))));
  for (let pass = 0; pass < PASSES; pass++) {
    const aligned: LabelledFrames[] = [];
    for (const hmm of hmms) {
      await onProgress((pass + aligned.length / hmms.length) / PASSES);
      const [{ features }, { pdfs }] = [hmm, hmm.align(scorer)];
      aligned.push({ features, pdfs, gaussians: scorer.nearest(features, pdfs) });
    }
    scorer = await Scorer.create(estimateMixtures(aligned, pass >= PLAIN_PASSES && pass < PASSES - 1));
  }
  return { lag, scorer };
}

export function edgesOf(anchored: Anchored, { lag, scorer }: Acoustics): Edges {
  const { features, words: anchors, cost } = anchored;
  const { pdfs, words } = new Hmm(anchored, lag).align(scorer);
  const shortfalls = new Float32Array(pdfs.length);
  for (let t = 0; t < pdfs.length; t += COMPARED_EVERY) {
    if (isAnySpeech(pdfs[t])) continue;
    const shortfall = scorer.bestScore(features, t) - scorer.score(pdfs[t], features, t);
    shortfalls.fill(Math.max(0, shortfall - USUAL_SHORTFALL), t, t + COMPARED_EVERY);
  }
  const fitOf = (own: Float32Array, spoken: number, tokenCost: number): number =>
    Math.exp(-WEIGHT * (own.reduce((total, value) => total + value, 0) / spoken + tokenCost));
  const spans = words.map((tokens) => shortfalls.subarray(tokens[0].first, tokens.at(-1)!.end));
  return {
    words: words.map((tokens, i) => ({ tokens, fit: fitOf(spans[i], spans[i].length, anchors[i].cost) })),
    fit: fitOf(shortfalls, sum(spans.map(({ length }) => length)) || pdfs.length, cost),
  };
}
