import type { ClipVerdict } from '../engine/totals.ts';

/** The share of held-out words that may be lost to the threshold. */
const MISSES = 0.04;
/** So few words cannot show how low a score can be, and the threshold then stays nearer to its least. */
const ENOUGH_WORDS = 50;
const [LEAST, MOST] = [0.5, 0.99];

/**
 * A cv set has seconds of other sounds where a detector will hear hours, so it can bound the misses and not the false
 * alarms. The threshold is therefore as high as the misses allow.
 */
export function thresholdFor(clips: readonly ClipVerdict[]): number {
  const scores = Float64Array.from(
    clips.filter(({ label, keyword }) => label === keyword),
    ({ score }) => score,
  ).sort();
  const allowed = Math.max(LEAST, Math.min(MOST, scores[Math.floor(MISSES * scores.length)] ?? LEAST));
  return Number(
    (LEAST + (allowed - LEAST) * Math.min(1, Math.sqrt(scores.length / ENOUGH_WORDS))).toFixed(3),
  );
}
