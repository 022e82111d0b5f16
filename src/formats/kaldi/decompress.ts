// Decodes CM, CM2 and CM3 to Kaldi's exact bits, which is why every `fround` stands where it does.
import { bitsOf } from '../byte-reader.ts';
import type { Block, StoredMatrix } from './matrix-types.ts';

/** Each column of a CM matrix has four 16-bit knots. A byte lies on one of the three pieces between them. */
export const KNOT_BYTES = 8;
export const PIECE_BASE = [0, 64, 192] as const;
export const PIECE_STEPS = [64, 128, 63] as const;

/** From this many rows on it pays to work out a column's 256 values first: at 250 rows, 1.5 ns a value against 1.9. */
const TABLE_ROWS = 128;

// The loops below take local names for these arrays and use few of them: in V8 each costs 0.4 ns a value.
/** How far along its piece each byte lies. */
const ALONG = Float64Array.from({ length: 256 }, (_, byte) => byte - PIECE_BASE[pieceOf(byte)]);
/** The current column: its knots, then from 4 on the height of each piece, and from 8 on 1 over its steps. */
const PIECES = Float64Array.of(0, 0, 0, 0, 0, 0, 0, 0, ...PIECE_STEPS.map((steps) => 1 / steps));
const TABLE = new Float32Array(256);
const TABLE_BITS = new Int32Array(TABLE.buffer);

/** Up to 64, up to 192 or above, without a branch that real features would make unpredictable. */
function pieceOf(byte: number): number {
  return (byte + 63) >> 7;
}

/** What one step of a knot is worth in a matrix of this range. */
export function knotUnit(range: number): number {
  return Math.fround(range * Math.fround(1 / 65535));
}

export function knotValue(min: number, unit: number, quantised: number): number {
  return Math.fround(min + Math.fround(unit * quantised));
}

/** CM, whose bytes go column by column. `bytes` is the whole matrix. */
export function decodeColumns(
  stored: StoredMatrix,
  bytes: Uint8Array,
  block: Block,
  out: Float32Array,
): void {
  const { rows, cols } = block;
  const pieces = PIECES;
  const { min } = stored;
  const unit = knotUnit(stored.range);
  const outBits = rows < TABLE_ROWS ? undefined : bitsOf(out);
  for (let col = 0; col < cols; col++) {
    const column = block.firstCol + col;
    for (let k = 0, at = column * KNOT_BYTES; k < 4; k++, at += 2) {
      pieces[k] = knotValue(min, unit, bytes[at] | (bytes[at + 1] << 8));
    }
    for (let k = 0; k < 3; k++) pieces[k + 4] = Math.fround(pieces[k + 1] - pieces[k]);
    const first = stored.cols * KNOT_BYTES + column * stored.rows + block.firstRow;
    if (outBits) lookUpColumn(bytes, first, first + rows, outBits, col, cols);
    else computeColumn(bytes, first, first + rows, out, col, cols);
  }
}

function computeColumn(
  bytes: Uint8Array,
  start: number,
  end: number,
  out: Float32Array,
  at: number,
  stride: number,
): void {
  const pieces = PIECES;
  const along = ALONG;
  let i = start;
  // Two values a turn halve the checks that V8 makes on every turn.
  for (; i + 1 < end; i += 2, at = (at + 2 * stride) | 0) {
    out[at] = valueOf(bytes[i], pieces, along);
    out[(at + stride) | 0] = valueOf(bytes[i + 1], pieces, along);
  }
  if (i < end) out[at] = valueOf(bytes[i], pieces, along);
}

function valueOf(byte: number, pieces: Float64Array, along: Float64Array): number {
  const piece = pieceOf(byte);
  return pieces[piece] + Math.fround(pieces[piece + 4] * along[byte]) * pieces[piece + 8];
}

/** Values are copied as integers, since V8 would convert each float to a double and back. */
function lookUpColumn(
  bytes: Uint8Array,
  start: number,
  end: number,
  out: Int32Array,
  at: number,
  stride: number,
): void {
  fillTable(TABLE, PIECES);
  const bits = TABLE_BITS;
  for (let i = start; i < end; i++, at = (at + stride) | 0) out[at] = bits[bytes[i]];
}

/** All three pieces in one loop, so that their arithmetic overlaps. */
function fillTable(table: Float32Array, pieces: Float64Array): void {
  const [low, middle, high] = [pieces[0], pieces[1], pieces[2]];
  const [lowRise, middleRise, highRise] = [pieces[4], pieces[5], pieces[6]];
  table[0] = low;
  for (let n = 1; n <= 64; n++) {
    table[n] = low + Math.fround(lowRise * n) * (1 / 64);
    table[64 + n] = middle + Math.fround(middleRise * n) * (1 / 128);
    table[128 + n] = middle + Math.fround(middleRise * (64 + n)) * (1 / 128);
    if (n < 64) table[192 + n] = high + Math.fround(highRise * n) * (1 / 63);
  }
}

/** CM2 and CM3, whose values go row by row. `bytes` starts at the block's first row. */
export function decodeUniform(
  stored: StoredMatrix,
  bytes: Uint8Array,
  block: Block,
  out: Float32Array,
): void {
  const wide = stored.form === 'CM2';
  const step = Math.fround(stored.range * (1 / (wide ? 65535 : 255)));
  for (let row = 0, at = 0; row < block.rows; row++) {
    const first = row * stored.cols + block.firstCol;
    for (let i = first; i < first + block.cols; i++) {
      const quantised = wide ? bytes[2 * i] | (bytes[2 * i + 1] << 8) : bytes[i];
      out[at++] = stored.min + Math.fround(quantised * step);
    }
  }
}
