// Between the host's packed rows and a back end's padded ones.
import { NO_PICK } from './constants.ts';
import type { Pick } from './ops.ts';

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
