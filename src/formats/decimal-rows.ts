import type { Matrix } from '../base/matrix.ts';
import { MAX_FLOAT_BYTES, writeFloats } from './decimal.ts';

const LINE_FEED = 0x0a;
/** In a matrix of one column, a line feed follows every value. */
const BYTES_PER_VALUE = MAX_FLOAT_BYTES + 1;
const BLOCK_VALUES = 1 << 16;
const BLOCK_BYTES = BLOCK_VALUES * BYTES_PER_VALUE;

export interface TextBlock {
  readonly text: Uint8Array;
  /** The number of values up to its end. */
  readonly values: number;
}

/** Writes matrices as text, a line for each row, in blocks of about a megabyte. */
export class RowFormatter {
  readonly #buffer: Uint8Array;

  /** The blocks of a matrix all stay valid if they add up to `keptBytes` at most. Otherwise only the latest does. */
  constructor(keptBytes = 0) {
    this.#buffer = new Uint8Array(keptBytes + BLOCK_BYTES);
  }

  *blocks({ cols, data }: Matrix): Generator<TextBlock, void> {
    const buffer = this.#buffer;
    for (let done = 0, at = 0; done < data.length;) {
      if (at + BLOCK_BYTES > buffer.length) at = 0;
      const start = at;
      for (const blockEnd = Math.min(data.length, done + BLOCK_VALUES); done < blockEnd;) {
        const rowEnd = done - (done % cols) + cols;
        const stop = Math.min(rowEnd, blockEnd);
        at = writeFloats(buffer, at, data.subarray(done, stop));
        if (stop === rowEnd) buffer[at++] = LINE_FEED;
        done = stop;
      }
      yield { text: buffer.subarray(start, at), values: done };
    }
  }
}
