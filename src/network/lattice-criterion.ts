import { stage } from '../backends/stages.ts';
import type { Tensor } from '../backends/ops.ts';
import type { OpBuilder } from './builder.ts';
import type { Lowered } from './definition.ts';

/** Has the host, and not the targets, decide the error at the scores of the first Softmax CE. */
export interface LatticeCriterion {
  /** The Softmax CE's own error is added, times this. */
  readonly smoothing: number;
}

/** Sends the slots' scores to the host, and gives the criterion that takes its errors back. */
export function throughHost(
  ops: OpBuilder,
  scores: Tensor,
  own: Lowered,
  { smoothing }: LatticeCriterion,
): Lowered {
  ops.collectSlots(scores);
  const error = (): Tensor => {
    const dense = ops.slotErrors(scores.cols);
    if (smoothing === 0 || own.output) return dense;
    const [[, ownError]] = own.backward();
    return ops.map(dense, stage.add(ownError(), smoothing));
  };
  return { backward: () => [[scores, error]] };
}
