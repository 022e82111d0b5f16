// The exact rewritings of parameters that NERV's few layers call for.
import { type Matrix, zeros } from '../../../base/matrix.ts';

/** Where each of our columns lies among the `width` that NERV's reader splices. */
export interface Placement {
  readonly places: readonly number[];
  readonly width: number;
}

/** Moves the rows of weights to their places. A place that we do not read gets zeros. */
export function placeRows({ cols, data }: Matrix, { places, width }: Placement): Matrix {
  const placed = zeros(width, cols);
  places.forEach((place, row) => placed.data.set(data.subarray(row * cols, (row + 1) * cols), place * cols));
  return placed;
}

export function placeColumns({ cols, data }: Matrix, placement: Placement): Matrix {
  return { ...placeRows({ rows: cols, cols: 1, data }, placement), rows: 1, cols: placement.width };
}

export function blockDiagonal({ rows, cols, data }: Matrix, blocks: number): Matrix {
  const whole = zeros(blocks * rows, blocks * cols);
  for (let row = 0; row < whole.rows; row++) {
    const own = (row % rows) * cols;
    whole.data.set(data.subarray(own, own + cols), row * whole.cols + Math.floor(row / rows) * cols);
  }
  return whole;
}

export function repeatColumns({ cols, data }: Matrix, times: number): Matrix {
  return { rows: 1, cols: cols * times, data: new Float32Array(cols * times).map((_, i) => data[i % cols]) };
}
