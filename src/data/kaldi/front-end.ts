// CMVN and deltas, as apply-cmvn and add-deltas do them.
import type { FrameTransform } from '../index/frame-reader.ts';
import type { CmvnTable } from './cmvn.ts';

const DELTA = [-0.2, -0.1, 0, 0.1, 0.2];
const HALF_WINDOW = 2;

/** Its `apply` takes a row of the CMVN table. Nothing if there is nothing to do. */
export function kaldiTransform(cmvn: CmvnTable | undefined, deltas: number): FrameTransform | undefined {
  if (!cmvn && deltas === 0) return undefined;
  const filters = [[1]];
  while (filters.length <= deltas) filters.push(convolve(filters.at(-1)!, DELTA));
  return {
    reach: HALF_WINDOW * deltas,
    widening: deltas + 1,
    apply(cmvnRow, input, cols, first, out) {
      cmvn?.apply(cmvnRow, input);
      out.fill(0);
      filters.forEach((filter, order) =>
        addFiltered(input, cols, first, filter, out.subarray(order * cols), cols * filters.length),
      );
    },
  };
}

function convolve(a: number[], b: number[]): number[] {
  return Array.from({ length: a.length + b.length - 1 }, (_, i) =>
    a.reduce((sum, weight, j) => sum + weight * (b[i - j] ?? 0), 0),
  );
}

/** Every order is a filter on the original frames, whose indices are held to the utterance. */
function addFiltered(
  input: Float32Array,
  cols: number,
  first: number,
  filter: number[],
  out: Float32Array,
  stride: number,
): void {
  const last = input.length / cols - 1;
  for (let at = 0, row = first - (filter.length >> 1); at < out.length; at += stride, row++) {
    for (let k = 0; k < filter.length; k++) {
      const weight = filter[k];
      const from = Math.max(0, Math.min(last, row + k)) * cols;
      if (weight !== 0) for (let i = 0; i < cols; i++) out[at + i] += weight * input[from + i];
    }
  }
}
