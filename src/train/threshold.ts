import type { ClipVerdict } from '../engine/totals.ts';

/** Of the log odds of the typical held-out word. Chosen on long streams of other speech. */
const SHARE_OF_TYPICAL = 0.65;
/** The most held-out words that may be lost to the threshold. */
const MISSES = 0.1;
const [LEAST, MOST] = [0.5, 0.995];

/**
 * A cv set has seconds of other sounds where a detector will hear hours, so it can bound the misses and not the false
 * alarms. The threshold therefore lies just under the scores of its words. It goes by their median, as the lowest of a few
 * scores is mostly chance.
 */
export function thresholdFor(clips: readonly ClipVerdict[]): number {
  const right = clips.filter(({ label, keyword }) => label === keyword);
  const scores = Float64Array.from(right, ({ score }) => score).sort();
  const quantile = (share: number): number => scores[Math.floor(share * scores.length)] ?? LEAST;
  const typical = 1 / (1 + (1 / quantile(0.5) - 1) ** SHARE_OF_TYPICAL);
  return Math.floor(1000 * Math.max(LEAST, Math.min(MOST, typical, quantile(MISSES)))) / 1000;
}
