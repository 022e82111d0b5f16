// How both back ends lay values out for their kernels.
import { MAX_AXES, NO_PICK } from './constants.ts';
import { COEFFICIENTS, rowsOn, type StepParams, type Pick, type Tensor } from './ops.ts';

/** Copies `rows` rows of `cols` values between arrays whose rows are different distances apart. */
export function copyRows(
  from: Float32Array,
  fromStride: number,
  to: Float32Array,
  toStride: number,
  { rows, cols }: { rows: number; cols: number },
): Float32Array {
  if (fromStride === cols && toStride === cols) to.set(from.subarray(0, rows * cols));
  else
    for (let r = 0; r < rows; r++) to.set(from.subarray(r * fromStride, r * fromStride + cols), r * toStride);
  return to;
}

/** For each of `length` columns, how many values its pick lies after the start of the centre row. */
export function pickDistances(picks: readonly (Pick | null)[], stride: number, length: number): Int32Array {
  return Int32Array.from({ length }, (_, i) =>
    picks[i] ? picks[i].offset * stride + picks[i].column : NO_PICK,
  );
}

/** A tensor's rows as kernels are told them: their number, or minus their number for each frame. */
export function rowCode({ kind, rows, perFrame }: Tensor): number {
  return kind === 'batch' ? -perFrame : rows;
}

/** The rows on each axis, three more integers, then the coefficients. */
export function writeParams(memory: DataView, at: number, params: StepParams): void {
  for (let axis = 0; axis < MAX_AXES; axis++, at += 4) memory.setUint32(at, rowsOn(params, axis), true);
  [params.cursor, params.firstSegment ?? 0, params.random].forEach((value, i) =>
    memory.setUint32(at + 4 * i, value, true),
  );
  COEFFICIENTS.forEach((name, i) => memory.setFloat32(at + 12 + 4 * i, params[name], true));
}
