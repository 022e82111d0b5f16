import type { ByteReader } from '../byte-reader.ts';
import { isSpace } from '../decimal.ts';
import {
  expectToken,
  parseInteger,
  parseNumbers,
  readCount,
  readInt,
  takeBracketed,
  takeLine,
  wordsOf,
} from './basic.ts';

const ZERO = 0x30;

/** Integers as a table's value, such as an alignment. In binary each has its own size byte. */
export function readIntegerList(reader: ByteReader, binary: boolean): Int32Array {
  if (!binary) return parseIntegers(takeLine(reader));
  const values = new Int32Array(readSize(reader, 5));
  for (let i = 0; i < values.length; i++) values[i] = readInt(reader, true);
  return values;
}

/** Integers inside an object. */
export function readPackedIntegers(reader: ByteReader, binary: boolean): Int32Array {
  if (!binary) return parseIntegers(takeBracketed(reader));
  const values = new Int32Array(readSize(reader, 4));
  for (let i = 0; i < values.length; i++) values[i] = reader.int32();
  return values;
}

/** A text vector whose numbers are all plain digits. Any other is left unread. */
export function takeBracketedIntegers(reader: ByteReader): Int32Array | undefined {
  const start = reader.at;
  const text = takeBracketed(reader);
  if (text.every((byte) => isSpace(byte) || (byte >= ZERO && byte <= ZERO + 9))) return parseIntegers(text);
  reader.at = start;
  return undefined;
}

export function readVector(reader: ByteReader, binary: boolean): Float32Array {
  if (!binary) return parseNumbers(takeBracketed(reader));
  const single = expectToken(reader, 'FV', 'DV') === 'FV';
  const values = new Float32Array(readSize(reader, single ? 4 : 8));
  for (let i = 0; i < values.length; i++) values[i] = single ? reader.float32() : reader.float64();
  return values;
}

/** Plain digits are read without making strings. Signs, large numbers and faults take the general way. */
function parseIntegers(text: Uint8Array): Int32Array {
  const values: number[] = [];
  for (let at = 0; at < text.length; at++) {
    if (isSpace(text[at])) continue;
    let value = 0;
    for (; at < text.length && !isSpace(text[at]); at++) {
      const digit = text[at] - ZERO;
      if (digit < 0 || digit > 9 || value >= 1e8) return Int32Array.from(wordsOf(text), parseInteger);
      value = 10 * value + digit;
    }
    values.push(value);
  }
  return new Int32Array(values);
}

/** A binary count, with its items brought into the window. */
function readSize(reader: ByteReader, bytesEach: number): number {
  const count = readCount(reader, true, bytesEach);
  reader.need(count * bytesEach);
  return count;
}
