// Turns labels of any kind into class numbers by frame.
import { withRoom } from '../base/room.ts';
import { carve, carved } from '../base/slab.ts';
import { TICKS_PER_SECOND } from '../formats/htk/features.ts';
import { quote } from '../formats/kaldi/basic.ts';
import type { Posteriors } from '../formats/kaldi/posteriors.ts';
import type { TimedLabel } from '../formats/spans.ts';
import { type ClassTable, LabelFault } from './class-table.ts';
import type { Labels } from './importer.ts';
import type { FrameLabels } from './index/label-store.ts';

/** Timed labels reach the end of the audio, which lies a little past the last whole frame. */
const FREE_OVERRUN = 10;
const UNLABELLED = -1;

/** An utterance's frames. Times are in HTK's ticks, so that one on a frame's edge falls the same way in every format. */
export interface Timing {
  readonly frames: number;
  readonly period: number;
  readonly firstCentre: number;
}

/** Only lengths that differ by a little could be mended by trimming. */
export function lengthFault(shorter: number, longer: number): 'length' | 'far-length' {
  return longer - shorter <= Math.max(FREE_OVERRUN, longer / 10) ? 'length' : 'far-length';
}

/** Throws a `LabelFault`. */
export function frameLabels(
  labels: Exclude<Labels, { kind: 'transcript' }>,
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
      return carve(Int32Array, timing.frames).fill(classes.numberOf(labels.label));
    case 'timed': {
      const result = placeSpans(labels.spans, timing, classes, Math.max(FREE_OVERRUN, tolerance));
      if (labels.gap === undefined || !result.includes(UNLABELLED)) return result;
      const gap = classes.numberOf(labels.gap);
      return result.map((label) => (label === UNLABELLED ? gap : label));
    }
  }
}

function numberFrames(labels: Int32Array | readonly string[], classes: ClassTable): Int32Array {
  const result = carve(Int32Array, labels.length);
  for (let t = 0; t < result.length; t++) {
    result[t] = t > 0 && labels[t] === labels[t - 1] ? result[t - 1] : classes.numberOf(labels[t]);
  }
  return result;
}

/** By class: its item in the present frame, if the item there is of that class. So it never needs clearing. */
let itemOf = new Int32Array(0);

/** Adds up the weights of a frame's items that fall in one class, as transition-ids of one pdf do. */
function numberPosteriors(given: Posteriors, table: ClassTable): Posteriors {
  const starts = carve(Int32Array, given.starts.length);
  const [classes, sums] = [
    carve(Int32Array, given.classes.length),
    carve(Float64Array, given.classes.length),
  ];
  let count = 0;
  for (let t = 0; t + 1 < starts.length; starts[++t] = count) {
    for (let i = given.starts[t]; i < given.starts[t + 1]; i++) {
      const weight = given.weights[i];
      if (!Number.isFinite(weight) || weight < 0)
        throw new LabelFault('bad-labels', `frame ${t} has a posterior of ${weight}`);
      const label = table.numberOf(given.classes[i]);
      itemOf = withRoom(itemOf, label + 1);
      const item = itemOf[label];
      if (item < starts[t] || item >= count || classes[item] !== label)
        classes[(itemOf[label] = count++)] = label;
      sums[itemOf[label]] += weight;
    }
  }
  return {
    starts,
    classes: classes.subarray(0, count),
    weights: carved(Float32Array, sums.subarray(0, count)),
  };
}

/** A frame takes the label of the span that its middle lies in. */
function placeSpans(
  spans: readonly TimedLabel[],
  timing: Timing,
  classes: ClassTable,
  overrun: number,
): Int32Array {
  const frameAfter = (seconds: number): number =>
    Math.max(
      0,
      Math.floor((Math.round(seconds * TICKS_PER_SECOND) - timing.firstCentre) / timing.period) + 1,
    );
  const result = carve(Int32Array, timing.frames).fill(UNLABELLED);
  for (const { start, end, name } of spans) {
    if (!(start <= end))
      throw new LabelFault('bad-labels', `${quote(name)} ends before it starts, at ${start} s`);
    const stop = frameAfter(end);
    if (stop > timing.frames + overrun) {
      throw new LabelFault(
        lengthFault(timing.frames, stop),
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
