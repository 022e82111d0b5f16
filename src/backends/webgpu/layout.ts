import { roundUp } from '../../base/units.ts';
import type { Tensor } from '../ops.ts';

/** Values from one row to the next. See shaders/common.wgsl. */
export function strideOf({ kind, cols }: Tensor): number {
  return kind === 'table' ? cols : roundUp(cols, 4);
}

export function bytesOf(tensor: Tensor): number {
  return 4 * strideOf(tensor) * roundUp(tensor.rows, 4);
}
