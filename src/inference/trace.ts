import { joined, type Matrix } from '../base/matrix.ts';
import type { Classes } from '../data/types.ts';

/** The classes kept for each frame. No other can have a posterior over a fifth. */
export const RANKS = 4;

/** Frames, with the likeliest classes of each. It can be sent between threads. */
export interface Trace {
  readonly features: Matrix;
  /** `RANKS` to a frame, the likeliest first. */
  readonly classes: Int32Array;
  readonly posteriors: Float32Array;
}

/** The last frames of one trace followed by another. */
export function extended(trace: Trace | undefined, more: Trace, most: number): Trace {
  if (!trace) return more;
  const { cols } = more.features;
  const data = joined(trace.features.data, more.features.data).subarray(-most * cols);
  return {
    features: { rows: data.length / cols, cols, data },
    classes: Int32Array.of(...trace.classes, ...more.classes).subarray(-most * RANKS),
    posteriors: joined(trace.posteriors, more.posteriors).subarray(-most * RANKS),
  };
}

/** The class with the greatest sum of posteriors over the last `frames` frames. */
export function leadingClass({ classes, posteriors }: Trace, frames: number): number {
  const sums = new Map<number, number>();
  for (let at = Math.max(0, classes.length - RANKS * frames); at < classes.length; at++)
    sums.set(classes[at], (sums.get(classes[at]) ?? 0) + posteriors[at]);
  return [...sums].reduce((best, entry) => (entry[1] > best[1] ? entry : best))[0];
}

export function className({ names }: Classes, id: number): string {
  return names?.[id] ?? String(id);
}
