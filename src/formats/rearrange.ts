// Weights in the layouts that other toolkits need. No value changes.
import { type Matrix, zeros } from '../base/matrix.ts';

/** 1 GiB of float32: the limit for a dense matrix that stands in for a far smaller description. */
export const MAX_DENSE_VALUES = 2 ** 28;

/** Where each of some columns lies among `width`. */
export interface Placement {
  readonly places: readonly number[];
  readonly width: number;
}

export function tiled(values: Float32Array, times: number): Float32Array {
  const result = new Float32Array(values.length * times);
  for (let i = 0; i < times; i++) result.set(values, i * values.length);
  return result;
}

export function blockDiagonal({ rows, cols, data }: Matrix, blocks: number): Matrix {
  const whole = zeros(blocks * rows, blocks * cols);
  for (let row = 0; row < whole.rows; row++) {
    const own = (row % rows) * cols;
    whole.data.set(data.subarray(own, own + cols), row * whole.cols + Math.floor(row / rows) * cols);
  }
  return whole;
}

/** Moves the rows of weights to the places of their inputs. Any other place gets zeros. */
export function placeRows({ cols, data }: Matrix, { places, width }: Placement): Matrix {
  const placed = zeros(width, cols);
  places.forEach((place, row) => placed.data.set(data.subarray(row * cols, (row + 1) * cols), place * cols));
  return placed;
}

export function placeValues(data: Float32Array, placement: Placement): Float32Array {
  return placeRows({ rows: data.length, cols: 1, data }, placement).data;
}

/** Cuts the columns into equal blocks, such as gates, and takes them in this order. Zeros fill each up to `width`. */
export function columnBlocks(
  { rows, cols, data }: Matrix,
  order: readonly number[],
  width = cols / order.length,
): Matrix {
  const size = cols / order.length;
  const result = zeros(rows, order.length * width);
  for (let row = 0; row < rows; row++) {
    order.forEach((block, i) => {
      const first = row * cols + block * size;
      result.data.set(data.subarray(first, first + size), row * result.cols + i * width);
    });
  }
  return result;
}
