import { roundUp } from '../../base/units.ts';
import type { Tensor } from '../ops.ts';

/** A tensor of the program, or one that this back end keeps beside them. */
export interface GpuTensor extends Tensor {
  /** It is the f16 copy of another. */
  readonly half?: boolean;
  /** It is this many matrices, the partial sums of a gemm. */
  readonly parts?: number;
}

/** Values from one row to the next. See shaders/common.wgsl. */
export function strideOf({ kind, cols }: Tensor): number {
  return kind === 'table' ? cols : roundUp(cols, 4);
}

export function bytesOf(tensor: GpuTensor): number {
  const { half, parts = 1, rows } = tensor;
  return (half ? 2 : 4) * parts * strideOf(tensor) * roundUp(rows, 4);
}
