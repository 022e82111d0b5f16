import { sum } from './lists.ts';

/** Float32 values, row by row, with no padding. */
export interface Matrix {
  readonly rows: number;
  readonly cols: number;
  readonly data: Float32Array;
}

/** Rows of a matrix that may be too large to hold. They start at row `first` of `total`; a whole matrix is one block. */
export interface RowBlock extends Matrix {
  readonly first?: number;
  readonly total?: number;
}

/** A matrix's blocks in order, each valid until the next is asked for. An empty matrix has one too. */
export type RowBlocks = AsyncIterable<RowBlock> | Iterable<RowBlock>;

export function zeros(rows: number, cols: number): Matrix {
  return { rows, cols, data: new Float32Array(rows * cols) };
}

/** A vector as a matrix of one row. */
export function rowOf(data: Float32Array): Matrix {
  return { rows: 1, cols: data.length, data };
}

/** A view of some rows. */
export function rowsOf({ cols, data }: Matrix, first: number, rows: number): Matrix {
  return { rows, cols, data: data.subarray(first * cols, (first + rows) * cols) };
}

/** The index of the first NaN or infinity, or −1. A plain loop: `findIndex` takes several times as long. */
export function firstNotFinite(values: Float32Array): number {
  for (let i = 0; i < values.length; i++) if (!Number.isFinite(values[i])) return i;
  return -1;
}

export function joined(first: Float32Array, second: Float32Array): Float32Array {
  return joinedAll([first, second]);
}

export function joinedAll(parts: readonly Float32Array[]): Float32Array {
  const all = new Float32Array(sum(parts.map(({ length }) => length)));
  let at = 0;
  for (const part of parts) {
    all.set(part, at);
    at += part.length;
  }
  return all;
}

/** The first index of the greatest value. */
export function argmax(values: Float32Array | Float64Array): number {
  let best = 0;
  for (let i = 1; i < values.length; i++) if (values[i] > values[best]) best = i;
  return best;
}

/** A matrix may be given as bands of rows, from the top. */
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
