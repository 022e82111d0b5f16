// Weights in the layouts that other toolkits need. No value changes.
import { sum } from '../base/lists.ts';
import { type Matrix, zeros } from '../base/matrix.ts';

/** 1 GiB of float32: the limit for a dense matrix that stands in for a far smaller description. */
export const MAX_DENSE_VALUES = 2 ** 28;

/** Where each of some columns lies among `width`. */
export interface Placement {
  readonly places: readonly number[];
  readonly width: number;
}

/** Kaldi and TNet hold outputs × inputs. A matrix may be given as bands of rows, from the top. */
export function transposed(matrix: Matrix | readonly Matrix[]): Matrix {
  const bands = [matrix].flat();
  const result = zeros(bands[0]?.cols ?? 0, sum(bands.map(({ rows }) => rows)));
  let above = 0;
  for (const band of bands) {
    transposeInto(result.data.subarray(above), result.cols, band);
    above += band.rows;
  }
  return result;
}

/** Tiles keep both the reads and the writes in the cache. */
function transposeInto(out: Float32Array, stride: number, { rows, cols, data }: Matrix): void {
  const TILE = 32;
  for (let top = 0; top < rows; top += TILE) {
    const bottom = Math.min(rows, top + TILE);
    for (let col = 0; col < cols; col++) {
      for (let row = top; row < bottom; row++) out[col * stride + row] = data[row * cols + col];
    }
  }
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
