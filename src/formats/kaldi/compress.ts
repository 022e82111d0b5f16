// Encodes CM, CM2 and CM3 to Kaldi's exact bytes, which is why every `fround` stands where it does.
import { UserError } from '../../base/errors.ts';
import type { Matrix } from '../../base/matrix.ts';
import { carve } from '../../base/slab.ts';
import { bitsOf } from '../byte-reader.ts';
import { KNOT_BYTES, PIECE_BASE, PIECE_STEPS, knotUnit, knotValue } from './decompress.ts';
import type { StoredMatrix } from './matrix-types.ts';

type Scale = Pick<StoredMatrix, 'min' | 'range'>;

/** By Kaldi's `--compression-method`. Method 1 chooses between 2 and 3, and some have a fixed scale. */
const METHODS: Record<number, { form: 'CM' | 'CM2' | 'CM3'; scale?: Scale }> = {
  2: { form: 'CM' },
  3: { form: 'CM2' },
  4: { form: 'CM2', scale: { min: -32768, range: 65535 } },
  5: { form: 'CM3' },
  6: { form: 'CM3', scale: { min: 0, range: 255 } },
  7: { form: 'CM3', scale: { min: 0, range: 1 } },
};
export const AUTOMATIC_METHOD = 1;
export const LAST_METHOD = 7;

/** From this many rows on, a histogram finds a column's quartiles sooner than selection does. */
const BUCKETED_ROWS = 48;
const COUNTS = new Int32Array(128);
/** For each piece of the present column: where it starts, its slope, its steps and its first byte. */
const PIECES = Float64Array.from(PIECE_STEPS.flatMap((steps, k) => [0, 0, steps, PIECE_BASE[k]]));

export interface Compressed {
  readonly header: StoredMatrix;
  readonly body: Uint8Array;
}

/** The matrix must not be empty. */
export function compress(matrix: Matrix, method: number): Compressed {
  const { rows, cols } = matrix;
  const own = scaleOf(matrix.data);
  const { form, scale = own } = METHODS[method === AUTOMATIC_METHOD ? (rows > 8 ? 2 : 3) : method];
  const body =
    form === 'CM' ? encodeColumns(matrix, scale) : encodeUniform(matrix.data, scale, form === 'CM2');
  return { header: { form, rows, cols, min: scale.min, range: scale.range, offset: 0 }, body };
}

function scaleOf(values: Float32Array): Scale {
  let min = values[0];
  let max = min;
  let sum = 0;
  for (let i = 0; i < values.length; i++) {
    if (values[i] < min) min = values[i];
    if (values[i] > max) max = values[i];
    sum += values[i];
  }
  const range = Math.fround((max === min ? Math.fround(min + 1 + Math.abs(min)) : max) - min);
  if (Number.isFinite(sum + range)) return { min, range };
  throw new UserError(
    'its values are NaN, infinite or too far apart to be compressed. Make its features again.',
  );
}

function quantise(value: number, { min, range }: Scale, levels: number): number {
  const unit = Math.min(1, Math.max(0, Math.fround(Math.fround(value - min) / range)));
  return Math.trunc(Math.fround(unit * levels) + 0.499);
}

function encodeUniform(values: Float32Array, scale: Scale, wide: boolean): Uint8Array {
  const out = wide ? new Uint16Array(values.length) : new Uint8Array(values.length);
  for (let i = 0; i < values.length; i++) out[i] = quantise(values[i], scale, wide ? 65535 : 255);
  return new Uint8Array(out.buffer);
}

function encodeColumns({ rows, cols, data }: Matrix, scale: Scale): Uint8Array {
  const body = carve(Uint8Array, cols * (KNOT_BYTES + rows));
  const quantised = new Uint16Array(body.buffer, body.byteOffset, 4 * cols);
  const column = carve(Float32Array, rows);
  // Values are copied as integers, since V8 would convert each float to a double and back.
  const [columnBits, dataBits] = [bitsOf(column), bitsOf(data)];
  const knots = new Float32Array(4);
  const ranks = rows < 5 ? [0, 1, 2, 3] : [0, rows >> 2, 3 * (rows >> 2), rows - 1];
  const spare = carve(Float32Array, rows);
  for (let col = 0; col < cols; col++) {
    for (let row = 0, at = col; row < rows; row++, at = (at + cols) | 0) columnBits[row] = dataBits[at];
    (rows < BUCKETED_ROWS ? rankBySelection : rankByBuckets)(column, ranks, spare, knots);
    for (let k = 0, previous = -1; k < 4; k++) {
      const raw = ranks[k] < rows ? quantise(knots[k], scale, 65535) : 0;
      quantised[4 * col + k] = previous = Math.min(Math.max(raw, previous + 1), 65532 + k);
      knots[k] = knotValue(scale.min, knotUnit(scale.range), previous);
    }
    encodeColumn(column, knots, body, cols * KNOT_BYTES + col * rows);
  }
  return body;
}

/** Kaldi's three roundings move a value by under 1/40,000 of a step, so they are made only next to a boundary. */
function encodeColumn(column: Float32Array, knots: Float32Array, out: Uint8Array, at: number): void {
  const pieces = PIECES;
  for (let k = 0; k < 3; k++) {
    pieces[4 * k] = knots[k];
    pieces[4 * k + 1] = (1024 * PIECE_STEPS[k]) / Math.fround(knots[k + 1] - knots[k]);
  }
  const second = knots[1];
  const third = knots[2];
  for (let row = 0; row < column.length; row++) {
    const value = column[row];
    const k = +(value >= second) + +(value >= third);
    // In 1,024ths of a step: half a step for rounding, and one more so that both sides of a boundary share a test.
    const fine = ((value - pieces[4 * k]) * pieces[4 * k + 1] + 513) | 0;
    const step = (fine & 1022) === 0 ? exactStep(value, knots, k) : fine >> 10;
    const steps = pieces[4 * k + 2] | 0;
    out[at + row] = (pieces[4 * k + 3] | 0) + (step < 0 ? 0 : step > steps ? steps : step);
  }
}

function exactStep(value: number, knots: Float32Array, k: number): number {
  const along = Math.fround(Math.fround(value - knots[k]) / Math.fround(knots[k + 1] - knots[k]));
  return (Math.fround(along * PIECE_STEPS[k]) + 0.5) | 0;
}

/** Gives `out` the values that sorting would put at four rising places. */
function rankBySelection(
  column: Float32Array,
  ranks: number[],
  values: Float32Array,
  out: Float32Array,
): void {
  const [, second, third] = ranks;
  const last = column.length - 1;
  values.set(column);
  select(values, 0, last, Math.min(second, last));
  select(values, 0, second - 1, 0);
  select(values, second + 1, last, Math.min(third, last));
  select(values, third + 1, last, last);
  for (let k = 0; k < 4; k++) out[k] = values[ranks[k]];
}

/** The same, with few branches: a histogram finds the buckets of the two middle places, and only those are searched. */
function rankByBuckets(column: Float32Array, ranks: number[], spare: Float32Array, out: Float32Array): void {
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
  [out[0], out[1], out[2], out[3]] = [min, spare[second], spare[third], max];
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
