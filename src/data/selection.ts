// Weighted examples: which frames are used, how often, and with what weight. Training and get-weighted-egs share it.
import type { Random } from '../base/random.ts';
import { carve } from '../base/slab.ts';
import type { Posteriors } from '../formats/kaldi/posteriors.ts';
import type { Selection } from './config.ts';

/** The examples of one utterance. */
export interface Selected {
  /** Of every frame, with the frame weights multiplied in if they are used. */
  readonly labels: Posteriors;
  /** The frame of each example, in order, and more than once if it is repeated. */
  readonly frames: Int32Array;
  /** Frames that were drawn, but lay under the threshold. */
  readonly underThreshold: number;
}

/** Selects among the first `length` frames. It scales `labels` in place. Without `random`, each is drawn once. */
export function selectExamples(
  labels: Posteriors,
  weights: Float32Array | undefined,
  length: number,
  rule: Selection,
  random?: Random,
): Selected {
  if (weights && rule.useFrameWeights) scale(labels, weights, length);
  // Weights are float32, and one that equals the threshold is kept.
  const threshold = Math.fround(rule.weightThreshold);
  const proportion = random ? rule.keepProportion : 1;
  const whole = Math.floor(proportion);
  const frames = carve(Int32Array, length * Math.ceil(proportion));
  let [count, underThreshold] = [0, 0];
  for (let t = 0; t < length; t++) {
    const copies = whole + (proportion > whole && random!.uniform() < proportion - whole ? 1 : 0);
    if (weights && rule.useFrameSelection && weights[t] < threshold) underThreshold += Math.sign(copies);
    else for (let copy = 0; copy < copies; copy++) frames[count++] = t;
  }
  return { labels, frames: count < frames.length ? frames.subarray(0, count) : frames, underThreshold };
}

/** Leaves out the examples that could teach nothing, having no label or no weight. It reuses their memory. */
export function withoutWeightless(selected: Selected): Selected {
  const { labels, frames } = selected;
  const { starts, weights } = labels;
  let count = 0;
  for (let i = 0; i < frames.length; i++) {
    const t = frames[i];
    let item = starts[t];
    while (item < starts[t + 1] && weights[item] === 0) item++;
    if (item < starts[t + 1]) frames[count++] = t;
  }
  return count === frames.length ? selected : { ...selected, frames: frames.subarray(0, count) };
}

function scale({ starts, weights }: Posteriors, frameWeights: Float32Array, length: number): void {
  for (let t = 0; t < length; t++) {
    for (let item = starts[t]; item < starts[t + 1]; item++) weights[item] *= frameWeights[t];
  }
}
