// Decodes CM, CM2 and CM3 to Kaldi's exact bits, which is why every `fround` stands where it does.
import type { Block, StoredMatrix } from './matrix-types.ts';

const { fround } = Math;

/** Each column of a CM matrix has four 16-bit knots. A byte lies on one of the three pieces between them. */
export const KNOT_BYTES = 8;
export const PIECE_BASE = [0, 64, 192] as const;
export const PIECE_STEPS = [64, 128, 63] as const;

// Looking up a byte's piece avoids a branch that real features make unpredictable.
const PIECE = Uint8Array.from({ length: 256 }, (_, byte) => (byte <= 64 ? 0 : byte <= 192 ? 1 : 2));
const ALONG = Float32Array.from(PIECE, (piece, byte) => byte - PIECE_BASE[piece]);
const STEP = Float64Array.from(PIECE_STEPS, (steps) => 1 / steps);
/** From this many rows on, it pays to work out a column's 256 values first. */
const TABLE_ROWS = 400;

const knots = new Float32Array(4);
const rises = new Float32Array(3);
const table = new Float32Array(256);

export function knotValue(min: number, range: number, quantised: number): number {
  return fround(min + fround(fround(range * fround(1 / 65535)) * quantised));
}

/** CM, whose bytes go column by column. `bytes` is the whole matrix. */
export function decodeColumns(
  stored: StoredMatrix,
  bytes: Uint8Array,
  block: Block,
  out: Float32Array,
): void {
  const { rows, cols } = block;
  for (let col = 0; col < cols; col++) {
    const column = block.firstCol + col;
    for (let k = 0, at = column * KNOT_BYTES; k < 4; k++, at += 2) {
      knots[k] = knotValue(stored.min, stored.range, bytes[at] | (bytes[at + 1] << 8));
    }
    for (let k = 0; k < 3; k++) rises[k] = knots[k + 1] - knots[k];
    const first = stored.cols * KNOT_BYTES + column * stored.rows + block.firstRow;
    if (rows < TABLE_ROWS) {
      for (let i = first, at = col; i < first + rows; i++, at += cols) out[at] = valueOf(bytes[i]);
    } else {
      for (let byte = 0; byte < 256; byte++) table[byte] = valueOf(byte);
      for (let i = first, at = col; i < first + rows; i++, at += cols) out[at] = table[bytes[i]];
    }
  }
}

function valueOf(byte: number): number {
  const piece = PIECE[byte];
  return knots[piece] + fround(rises[piece] * ALONG[byte]) * STEP[piece];
}

/** CM2 and CM3, whose values go row by row. `bytes` starts at the block's first row. */
export function decodeUniform(
  stored: StoredMatrix,
  bytes: Uint8Array,
  block: Block,
  out: Float32Array,
): void {
  const wide = stored.form === 'CM2';
  const step = fround(stored.range * (1 / (wide ? 65535 : 255)));
  for (let row = 0, at = 0; row < block.rows; row++) {
    const first = row * stored.cols + block.firstCol;
    for (let i = first; i < first + block.cols; i++) {
      const quantised = wide ? bytes[2 * i] | (bytes[2 * i + 1] << 8) : bytes[i];
      out[at++] = stored.min + fround(quantised * step);
    }
  }
}
