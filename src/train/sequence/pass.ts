// One pass of sequence training. The device scores a step, the host runs forward and backward over its lattices, and the device learns.
import { EXAMPLE_COLUMNS } from '../../backends/ops.ts';
import { sum } from '../../base/lists.ts';
import { type Matrix, zeros } from '../../base/matrix.ts';
import { carve } from '../../base/slab.ts';
import type { SequenceStep } from '../../data/sequence/steps.ts';
import { framesOf, type Trellis } from '../../data/sequence/trellis.ts';
import { awaitedLater, type Engine, type NextStep, type PassName } from '../../engine/engine.ts';
import type { Results } from '../../engine/totals.ts';
import type { RunControl } from '../control.ts';
import type { Criterion } from '../criterion.ts';
import { forwardBackward } from './objective.ts';

export interface Scoring {
  readonly criterion: Criterion;
  /** By pdf. */
  readonly logPriors: Float32Array;
}

/** Yields the results of each step. It ends early if `control` is stopped. */
export async function* runSequencePass(
  engine: Engine,
  pass: PassName,
  steps: AsyncGenerator<SequenceStep, void>,
  next: NextStep,
  control: RunControl,
  scoring: Scoring,
  skipped: number,
): AsyncGenerator<Results, void> {
  try {
    let upcoming = steps.next();
    for (let step = (await upcoming).value; step; step = (await upcoming).value) {
      upcoming = awaitedLater(steps.next());
      if ((skipped -= step.fill.count) >= 0) continue;
      if (!(await control.mayContinue(pass === 'train'))) return;
      const { fill, trellises } = step;
      const batches = engine.batchesOf(fill);
      const params = batches.map((batch) => engine.stepOf(batch, next));
      const { ranges, slots } = slotsOf(step);
      engine.setFill(fill);
      engine.setSlots(ranges, slots);
      await engine.run(pass, params);
      const [scores, results] = await Promise.all([engine.slotScores(slots.rows), engine.results(batches)]);
      const objective = fillGradients(trellises, scores, slots, scoring);
      if (pass === 'train' && Number.isFinite(objective)) {
        engine.setSlots(ranges, slots);
        await engine.run('learn', params);
      }
      yield { ...results, objective };
    }
  } finally {
    await steps.return();
  }
}

/** The slots of all the step's trellises as rows of (pdf, gradient), and which of them each frame has. */
function slotsOf({ fill, trellises }: SequenceStep): { ranges: Int32Array; slots: Matrix } {
  const ranges = carve(Int32Array, EXAMPLE_COLUMNS * fill.count);
  const slots = zeros(sum(trellises.map(({ pdfs }) => pdfs.length)), 2);
  let [at, first] = [0, 0];
  for (const trellis of trellises) {
    const { firstSlot, pdfs } = trellis;
    for (let t = 0; t < framesOf(trellis); t++, at += EXAMPLE_COLUMNS) {
      ranges[at + 1] = first + firstSlot[t];
      ranges[at + 2] = firstSlot[t + 1] - firstSlot[t];
    }
    for (let slot = 0; slot < pdfs.length; slot++) slots.data[2 * first++] = pdfs[slot];
  }
  return { ranges, slots };
}

/**
 * Fills in the slots' gradients, and gives the weighted sum of the objectives. A score lacks the softmax's
 * normaliser, which is the same on every path and so changes neither.
 */
function fillGradients(
  trellises: readonly Trellis[],
  scores: Float32Array,
  slots: Matrix,
  { criterion, logPriors }: Scoring,
): number {
  let [total, first] = [0, 0];
  for (const trellis of trellises) {
    const { pdfs, weight } = trellis;
    const likelihoods = carve(Float64Array, pdfs.length);
    for (let slot = 0; slot < pdfs.length; slot++)
      likelihoods[slot] = scores[first + slot] - logPriors[pdfs[slot]];
    const { objective, gradients } = forwardBackward(trellis, likelihoods, criterion);
    for (let slot = 0; slot < pdfs.length; slot++) slots.data[2 * first++ + 1] = weight * gradients[slot];
    total += weight * objective;
  }
  return total;
}
