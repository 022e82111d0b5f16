import type { Tensor } from '../backends/ops.ts';
import { pointwise } from '../backends/pointwise.ts';
import type { OpBuilder } from './builder.ts';
import type { Lowered } from './definition.ts';

/** Has the host, and not the targets, decide the gradient at the scores of the first Softmax CE. */
export interface LatticeCriterion {
  /** The Softmax CE's own gradient is added, times this. */
  readonly smoothing: number;
}

/** Sends the slots' scores to the host, and gives the criterion that takes its gradients back. */
export function throughHost(
  ops: OpBuilder,
  scores: Tensor,
  own: Lowered,
  { smoothing }: LatticeCriterion,
): Lowered {
  ops.collectSlots(scores);
  const gradient = (): Tensor => {
    const dense = ops.slotGradients(scores.cols);
    if (smoothing === 0 || own.output) return dense;
    const [[, ownGradient]] = own.backward();
    return ops.map(dense, pointwise.add(ownGradient(), smoothing));
  };
  return { backward: () => [[scores, gradient]] };
}
