// Turns labels of any kind into class numbers by frame.
import { quote } from '../formats/kaldi/basic.ts';
import { PosteriorBuilder, type Posteriors } from '../formats/kaldi/posteriors.ts';
import { type ClassTable, LabelFault } from './class-table.ts';
import type { Labels, Span } from './importer.ts';
import type { FrameLabels } from './index/label-store.ts';

/** Times are rounded to HTK's unit of 100 ns, so that a time on a frame's edge falls the same way in every format. */
export const TICKS_PER_SECOND = 1e7;
/** Timed labels reach the end of the audio, which lies a little past the last whole frame. */
const FREE_OVERRUN = 10;
const UNLABELLED = -1;

/** An utterance's frames. Times are in ticks. */
export interface Timing {
  readonly frames: number;
  readonly period: number;
  readonly firstCentre: number;
}

/** Throws a `LabelFault`. */
export function frameLabels(
  labels: Labels,
  timing: Timing,
  classes: ClassTable,
  tolerance: number,
): FrameLabels {
  switch (labels.kind) {
    case 'frames':
      return numberFrames(labels.classes, classes);
    case 'posteriors':
      return numberPosteriors(labels.posteriors, classes);
    case 'utterance':
      return new Int32Array(timing.frames).fill(classes.numberOf(labels.label));
    case 'timed': {
      const result = placeSpans(labels.spans, timing, classes, Math.max(FREE_OVERRUN, tolerance));
      if (labels.gap === undefined || !result.includes(UNLABELLED)) return result;
      const gap = classes.numberOf(labels.gap);
      return result.map((label) => (label === UNLABELLED ? gap : label));
    }
  }
}

function numberFrames(labels: Int32Array | readonly string[], classes: ClassTable): Int32Array {
  const result = new Int32Array(labels.length);
  for (let t = 0; t < result.length; t++) {
    result[t] = t > 0 && labels[t] === labels[t - 1] ? result[t - 1] : classes.numberOf(labels[t]);
  }
  return result;
}

/** Adds up the weights of a frame's items that fall in one class, as transition-ids of one pdf do. */
function numberPosteriors({ starts, classes, weights }: Posteriors, table: ClassTable): Posteriors {
  const builder = new PosteriorBuilder();
  const frame = new Map<number, number>();
  for (let t = 0; t + 1 < starts.length; t++) {
    for (let i = starts[t]; i < starts[t + 1]; i++) {
      if (!Number.isFinite(weights[i]) || weights[i] < 0) {
        throw new LabelFault('bad-labels', `frame ${t} has a posterior of ${weights[i]}`);
      }
      const label = table.numberOf(classes[i]);
      frame.set(label, (frame.get(label) ?? 0) + weights[i]);
    }
    for (const [label, weight] of frame) builder.add(label, weight);
    frame.clear();
    builder.endFrame();
  }
  return builder.build();
}

/** A frame takes the label of the span that its middle lies in. */
function placeSpans(
  spans: readonly Span[],
  timing: Timing,
  classes: ClassTable,
  overrun: number,
): Int32Array {
  const frameAfter = (seconds: number): number =>
    Math.max(
      0,
      Math.floor((Math.round(seconds * TICKS_PER_SECOND) - timing.firstCentre) / timing.period) + 1,
    );
  const result = new Int32Array(timing.frames).fill(UNLABELLED);
  for (const { start, end, name } of spans) {
    if (!(start <= end))
      throw new LabelFault('bad-labels', `${quote(name)} ends before it starts, at ${start} s`);
    const stop = frameAfter(end);
    if (stop > timing.frames + overrun) {
      throw new LabelFault(
        'length',
        `features have ${timing.frames} frames, but ${quote(name)} ends at frame ${stop}`,
      );
    }
    const label = classes.numberOf(name);
    for (let t = frameAfter(start); t < Math.min(stop, timing.frames); t++) {
      if (result[t] !== UNLABELLED) throw new LabelFault('bad-labels', `frame ${t} is labelled twice`);
      result[t] = label;
    }
  }
  return result;
}
