// Kaldi's matrices. A binary one can be located without reading its values, and decoded in part.
import { UserError } from '../../base/errors.ts';
import { type Matrix, zeros } from '../../base/matrix.ts';
import { type ByteReader, bytesOf, placed, viewOf } from '../byte-reader.ts';
import {
  damaged,
  expectToken,
  isLineEnd,
  mostNumbersIn,
  parseNumbersInto,
  readInt,
  takeBracketed,
} from './basic.ts';
import { KNOT_BYTES, decodeColumns, decodeUniform } from './decompress.ts';
import { type Block, MATRIX_FORMS, type MatrixForm, type StoredMatrix } from './matrix-types.ts';

const VALUE_BYTES: Record<MatrixForm, number> = { FM: 4, DM: 8, CM: 1, CM2: 2, CM3: 1 };

/** Reads the header of a binary matrix and passes over its values. */
export function locateMatrix(reader: ByteReader): StoredMatrix {
  const form = expectToken(reader, ...MATRIX_FORMS) as MatrixForm;
  const compressed = form !== 'FM' && form !== 'DM';
  const min = compressed ? reader.float32() : 0;
  const range = compressed ? reader.float32() : 0;
  const rows = compressed ? reader.int32() : readInt(reader, true);
  const cols = compressed ? reader.int32() : readInt(reader, true);
  // Kaldi writes an empty compressed matrix with four bytes too many.
  if (form === 'CM' && cols === 0 && reader.peek() === 0) reader.skip(4);
  if (rows < 0 || cols < 0 || (rows === 0) !== (cols === 0))
    throw damaged(`a matrix cannot be ${rows} by ${cols}`);
  const stored = { form, rows, cols, min, range, offset: reader.position };
  reader.skip(rangeOf(stored, 0, rows).length);
  return stored;
}

/** The bytes of the file that `decodeBlock` needs for some rows. */
export function rangeOf(
  stored: StoredMatrix,
  firstRow: number,
  rows: number,
): { offset: number; length: number } {
  if (stored.form === 'CM')
    return { offset: stored.offset, length: stored.cols * (KNOT_BYTES + stored.rows) };
  const rowBytes = stored.cols * VALUE_BYTES[stored.form];
  return { offset: stored.offset + firstRow * rowBytes, length: rows * rowBytes };
}

/** Decodes a block into `out`, row by row, from the bytes that `rangeOf` names for its rows. */
export function decodeBlock(stored: StoredMatrix, bytes: Uint8Array, block: Block, out: Float32Array): void {
  if (stored.form === 'CM') return decodeColumns(stored, bytes, block, out);
  if (stored.form === 'CM2' || stored.form === 'CM3') return decodeUniform(stored, bytes, block, out);
  if (stored.form === 'FM' && block.cols === stored.cols) return bytesOf(out).set(bytes);
  const view = viewOf(bytes);
  for (let row = 0, at = 0; row < block.rows; row++) {
    const first = row * stored.cols + block.firstCol;
    for (let i = first; i < first + block.cols; i++) {
      out[at++] = stored.form === 'FM' ? view.getFloat32(4 * i, true) : view.getFloat64(8 * i, true);
    }
  }
}

export function readMatrix(reader: ByteReader, binary: boolean): Matrix {
  if (!binary) return parseTextMatrix(takeBracketed(reader));
  const stored = locateMatrix(reader);
  const length = reader.position - stored.offset;
  reader.at -= length;
  const bytes = reader.take(length);
  const matrix = zeros(stored.rows, stored.cols);
  decodeBlock(stored, bytes, { firstRow: 0, firstCol: 0, rows: stored.rows, cols: stored.cols }, matrix.data);
  return matrix;
}

export function copyBlock(matrix: Matrix, { firstRow, rows, firstCol, cols }: Block): Matrix {
  const block = zeros(rows, cols);
  for (let row = 0; row < rows; row++) {
    const start = (firstRow + row) * matrix.cols + firstCol;
    block.data.set(matrix.data.subarray(start, start + cols), row * cols);
  }
  return block;
}

/** `above` is the size of what came before, if the text is only some of the rows. */
export function parseTextMatrix(text: Uint8Array, above = { rows: 0, cols: 0 }): Matrix {
  const data = new Float32Array(mostNumbersIn(text));
  let [rows, cols] = [0, above.cols];
  for (let start = 0, end = 0; start < text.length; start = ++end) {
    while (end < text.length && !isLineEnd(text[end])) end++;
    try {
      const count = parseNumbersInto(text, start, end, data.subarray(rows * cols));
      if (count === 0) continue;
      if (cols > 0 && count !== cols)
        throw new UserError(`it has ${count} values, but the rows before it have ${cols}.`);
      cols = count;
      rows++;
    } catch (error) {
      throw placed(error, `row ${above.rows + rows + 1}`);
    }
  }
  return { rows, cols, data: data.subarray(0, rows * cols) };
}
