import type { ByteReader } from '../byte-reader.ts';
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

/** Integers as a table's value, such as an alignment. In binary each has its own size byte. */
export function readIntegerList(reader: ByteReader, binary: boolean): Int32Array {
  if (!binary) return Int32Array.from(wordsOf(takeLine(reader)), parseInteger);
  const values = new Int32Array(readSize(reader, 5));
  for (let i = 0; i < values.length; i++) values[i] = readInt(reader, true);
  return values;
}

/** Integers inside an object. */
export function readPackedIntegers(reader: ByteReader, binary: boolean): Int32Array {
  if (!binary) return Int32Array.from(wordsOf(takeBracketed(reader)), parseInteger);
  const values = new Int32Array(readSize(reader, 4));
  for (let i = 0; i < values.length; i++) values[i] = reader.int32();
  return values;
}

export function readVector(reader: ByteReader, binary: boolean): Float32Array {
  if (!binary) return parseNumbers(takeBracketed(reader));
  const single = expectToken(reader, 'FV', 'DV') === 'FV';
  return new Float32Array(readSize(reader, single ? 4 : 8)).map(() =>
    single ? reader.float32() : reader.float64(),
  );
}

/** A binary count, with its items brought into the window. */
function readSize(reader: ByteReader, bytesEach: number): number {
  const count = readCount(reader, true, bytesEach);
  reader.need(count * bytesEach);
  return count;
}
