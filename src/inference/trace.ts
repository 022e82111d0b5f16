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

/** The next frames of a live trace. The first of them take the place of the last that were given. */
export interface TraceUpdate extends Trace {
  readonly replaced: number;
}

/** A copy of the frames from `first` to before `end`. */
export function partOf(
  { features: { cols, data }, classes, posteriors }: Trace,
  first: number,
  end: number,
): Trace {
  return {
    features: { rows: end - first, cols, data: data.slice(first * cols, end * cols) },
    classes: classes.slice(first * RANKS, end * RANKS),
    posteriors: posteriors.slice(first * RANKS, end * RANKS),
  };
}

/** The last frames of a trace, after an update. */
export function extended(trace: Trace | undefined, { replaced, ...more }: TraceUpdate, most: number): Trace {
  if (!trace) return more;
  const kept = partOf(trace, 0, Math.max(0, trace.features.rows - replaced));
  const rows = kept.features.rows + more.features.rows;
  const all = {
    features: { ...more.features, rows, data: joined(kept.features.data, more.features.data) },
    classes: Int32Array.of(...kept.classes, ...more.classes),
    posteriors: joined(kept.posteriors, more.posteriors),
  };
  return partOf(all, Math.max(0, rows - most), rows);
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
