import { type Matrix, zeros, type RowBlock } from '../../base/matrix.ts';
import { withRoom } from '../../base/room.ts';
import { bytesOf, viewOf } from '../byte-reader.ts';
import { MAX_FLOAT_BYTES, writeFloats } from '../decimal.ts';
import { MAX_CHARACTER_BYTES, writeUtf8 } from '../utf8.ts';
import { SIZE_32 } from './basic.ts';
import { compress } from './compress.ts';
import { decodeBlock } from './matrix.ts';

/** Gathers Kaldi's types as binary or as text. Text has nine digits, so that it loses no bit. */
export class ValueWriter {
  readonly binary: boolean;
  length = 0;
  #bytes = new Uint8Array(0);
  #view = viewOf(this.#bytes);

  constructor(binary: boolean) {
    this.binary = binary;
  }

  /** All that was written, valid until the next write. The writer starts afresh. */
  take(): Uint8Array {
    const bytes = this.#bytes.subarray(0, this.length);
    this.length = 0;
    return bytes;
  }

  text(text: string): void {
    this.#reserve(MAX_CHARACTER_BYTES * text.length);
    this.length = writeUtf8(this.#bytes, this.length, text);
  }

  token(token: string): void {
    this.text(token);
    this.text(' ');
  }

  int(value: number): void {
    if (!this.binary) return this.token(String(value));
    this.#size32();
    this.#int32(value);
  }

  real(value: number): void {
    if (!this.binary) return this.#floats(Float32Array.of(value));
    this.#size32();
    this.#float32(value);
  }

  packedIntegers(values: Int32Array): void {
    if (!this.binary) return this.text(`[ ${[...values, ']'].join(' ')}\n`);
    this.int(values.length);
    this.raw(bytesOf(values));
  }

  vector(values: Float32Array): void {
    this.text(this.binary ? 'FV ' : ' [ ');
    if (this.binary) this.int(values.length);
    this.#floats(values);
    if (!this.binary) this.text(']\n');
  }

  matrix({ rows, cols, data, first = 0, total = rows }: RowBlock): void {
    if (this.binary) {
      if (first === 0) {
        this.token('FM');
        // Kaldi's only empty matrix is 0 by 0.
        this.int(cols && total);
        this.int(total && cols);
      }
      return this.#floats(data);
    }
    if (first === 0) this.text(data.length > 0 ? ' [' : ' [ ');
    for (let start = 0; start < data.length; start += cols) {
      this.text('\n  ');
      this.#floats(data.subarray(start, start + cols));
    }
    if (first + rows === total) this.text(']\n');
  }

  /** As text, the values that compression leaves. An empty matrix stays plain: Kaldi cannot read its own. */
  compressedMatrix(matrix: Matrix, method: number): void {
    const { rows, cols } = matrix;
    if (matrix.data.length === 0) return this.matrix(matrix);
    const { header, body } = compress(matrix, method);
    if (!this.binary) {
      const decoded = zeros(rows, cols);
      decodeBlock(header, body, { firstRow: 0, firstCol: 0, rows, cols }, decoded.data);
      return this.matrix(decoded);
    }
    this.token(header.form);
    this.#float32(header.min);
    this.#float32(header.range);
    this.#int32(rows);
    this.#int32(cols);
    this.raw(body);
  }

  raw(bytes: Uint8Array): void {
    this.#reserve(bytes.length);
    this.#bytes.set(bytes, this.length);
    this.length += bytes.length;
  }

  #floats(values: Float32Array): void {
    if (this.binary) return this.raw(bytesOf(values));
    this.#reserve(values.length * MAX_FLOAT_BYTES);
    this.length = writeFloats(this.#bytes, this.length, values);
  }

  #size32(): void {
    this.#reserve(1);
    this.#bytes[this.length++] = SIZE_32;
  }

  #int32(value: number): void {
    this.#reserve(4);
    this.#view.setInt32(this.length, value, true);
    this.length += 4;
  }

  #float32(value: number): void {
    this.#reserve(4);
    this.#view.setFloat32(this.length, value, true);
    this.length += 4;
  }

  #reserve(length: number): void {
    if (this.length + length <= this.#bytes.length) return;
    this.#bytes = withRoom(this.#bytes, this.length + length);
    this.#view = viewOf(this.#bytes);
  }
}
