// The four values of each column that the CM form hangs its scale on.
import type { Matrix } from '../../base/matrix.ts';
import { carve } from '../../base/slab.ts';
import { bitsOf } from '../byte-reader.ts';

/** From this many rows on, a histogram finds a column's quartiles sooner than sorting does. */
const BUCKETED_ROWS = 32;
const COUNTS = new Int32Array(128);

/**
 * For each column, what sorting would put first, at a quarter, at three quarters and last. As in Kaldi, under five rows
 * they are simply its values in order, and then zeros.
 */
export function quartilesOf(matrix: Matrix): Float32Array {
  const { rows, cols } = matrix;
  const ranks = rows < 5 ? [0, 1, 2, 3].slice(0, rows) : [0, rows >> 2, 3 * (rows >> 2), rows - 1];
  const quartiles = carve(Float32Array, 4 * cols);
  (rows < BUCKETED_ROWS ? rankBySorting : rankByBuckets)(matrix, ranks, quartiles);
  return quartiles;
}

/** Sorts all columns at once by Batcher's merge exchange, which has no branch that the values could mispredict. */
function rankBySorting({ rows, cols, data }: Matrix, ranks: number[], out: Float32Array): void {
  const [keys, bits, outBits] = [carve(Int32Array, data.length), bitsOf(data), bitsOf(out)];
  for (let i = 0; i < keys.length; i++) keys[i] = ordered(bits[i]);
  const top = rows < 2 ? 0 : 1 << (31 - Math.clz32(rows - 1));
  for (let p = top; p > 0; p >>= 1) {
    for (let q = top, r = 0, gap = p; q >= p; gap = q - p, q >>= 1, r = p) {
      for (let row = 0; row + gap < rows; row++)
        if ((row & p) === r) exchange(keys, row * cols, gap * cols, cols);
    }
  }
  for (let k = 0; k < ranks.length; k++)
    for (let col = 0; col < cols; col++) outBits[4 * col + k] = ordered(keys[ranks[k] * cols + col]);
}

/** Turns a float's bits into an integer that sorts as the float does, and back. */
function ordered(bits: number): number {
  return bits ^ ((bits >> 31) & 0x7fffffff);
}

/** Puts in order each of `count` keys and the one that lies `distance` after it. */
function exchange(keys: Int32Array, first: number, distance: number, count: number): void {
  for (let i = first; i < first + count; i++) {
    const a = keys[i];
    const b = keys[i + distance];
    const change = (a ^ b) & (0 - +(a > b));
    keys[i] = a ^ change;
    keys[i + distance] = b ^ change;
  }
}

function rankByBuckets({ rows, cols, data }: Matrix, ranks: number[], out: Float32Array): void {
  const [column, spare] = [carve(Float32Array, rows), carve(Float32Array, rows)];
  // Values are copied as integers, since V8 would convert each float to a double and back.
  const [columnBits, bits] = [bitsOf(column), bitsOf(data)];
  for (let col = 0; col < cols; col++) {
    for (let row = 0, at = col; row < rows; row++, at = (at + cols) | 0) columnBits[row] = bits[at];
    rankColumn(column, ranks, spare, out, 4 * col);
  }
}

/** A histogram finds the buckets of the two middle places, and only those are searched. */
function rankColumn(
  column: Float32Array,
  ranks: number[],
  spare: Float32Array,
  out: Float32Array,
  at: number,
): void {
  const counts = COUNTS.fill(0);
  const rows = column.length;
  let [min, max] = [column[0], column[0]];
  for (let row = 1; row < rows; row++) {
    if (column[row] < min) min = column[row];
    if (column[row] > max) max = column[row];
  }
  const scale = max > min ? (counts.length - 1) / (max - min) : 0;
  for (let row = 0; row < rows; row++) counts[((column[row] - min) * scale) | 0]++;
  let [low, belowLow] = [0, 0];
  while (belowLow + counts[low] <= ranks[1]) belowLow += counts[low++];
  let [high, belowHigh] = [low, belowLow];
  while (belowHigh + counts[high] <= ranks[2]) belowHigh += counts[high++];
  let held = 0;
  for (let row = 0; row < rows; row++) {
    const bucket = ((column[row] - min) * scale) | 0;
    if (bucket === low || bucket === high) spare[held++] = column[row];
  }
  const second = ranks[1] - belowLow;
  const third = ranks[2] - belowHigh + held - counts[high];
  select(spare, 0, held - 1, second);
  select(spare, second + 1, held - 1, third);
  [out[at], out[at + 1], out[at + 2], out[at + 3]] = [min, spare[second], spare[third], max];
}

/** Hoare's selection: moves the right value to `rank`, with none larger before it and none smaller after it. */
function select(values: Float32Array, low: number, high: number, rank: number): void {
  while (low < high) {
    const pivot = values[(low + high) >> 1];
    let i = low;
    let j = high;
    while (i <= j) {
      while (values[i] < pivot) i++;
      while (values[j] > pivot) j--;
      if (i > j) break;
      const held = values[i];
      values[i++] = values[j];
      values[j--] = held;
    }
    if (j < rank) low = i;
    if (rank < i) high = j;
  }
}
