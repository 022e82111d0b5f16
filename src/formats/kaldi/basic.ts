// Kaldi's basic types. Their errors name a cause; the caller adds the place.
import { UserError } from '../../base/errors.ts';
import type { ByteReader } from '../byte-reader.ts';
import { isSpace, readFloats } from '../decimal.ts';

export const OPEN = 0x5b;
export const CLOSE = 0x5d;
const SPACE = 0x20;
/** The size byte before a binary INT or float. */
export const SIZE_32 = 4;
export const SIZE_64 = 8;

const MAX_WORD_BYTES = 4096;
const decoder = new TextDecoder();

export function isLineEnd(byte: number): boolean {
  return byte === 0x0a || byte === 0x0d || byte === -1;
}

/** Passes over the marker that opens a binary value, and says whether it was there. */
export function readMarker(reader: ByteReader): boolean {
  const binary = reader.peek() === 0 && reader.peek(1) === 0x42;
  if (binary) reader.at += 2;
  return binary;
}

/** Gives the first byte after the white space. */
export function skipSpace(reader: ByteReader): number {
  while (isSpace(reader.peek())) reader.at++;
  return reader.peek();
}

/** As `skipSpace`, but stays on the line. */
export function skipBlanks(reader: ByteReader): number {
  while (isSpace(reader.peek()) && !isLineEnd(reader.peek())) reader.at++;
  return reader.peek();
}

/** The rest of the line, without its end. */
export function takeLine(reader: ByteReader): Uint8Array {
  const { bytes, at } = reader;
  let end = at;
  while (end < bytes.length && !isLineEnd(bytes[end])) end++;
  // A line that reaches the end of the window may go on beyond it.
  reader.peek(end - at);
  return reader.take(end - at);
}

/** The next word, and the one blank after it. Empty at the end of the file. */
export function readToken(reader: ByteReader): string {
  skipSpace(reader);
  let length = 0;
  for (let byte = reader.peek(); byte !== -1 && !isSpace(byte); byte = reader.peek(++length)) {
    if (byte < 0x20 || length === MAX_WORD_BYTES) {
      throw new UserError(
        'a word was expected, but these bytes are not text. The file is damaged, of another format, or not saved as UTF-8.',
      );
    }
  }
  const token = decoder.decode(reader.take(length));
  if (!isLineEnd(reader.peek())) reader.at++;
  return token;
}

/** Passes over this ASCII text if it comes next. Unlike reading a word, that makes no string. */
export function passText(reader: ByteReader, text: string): boolean {
  const { bytes, at } = reader;
  for (let i = 0; i < text.length; i++) if (bytes[at + i] !== text.charCodeAt(i)) return false;
  reader.at += text.length;
  return true;
}

export function expectToken(reader: ByteReader, ...allowed: string[]): string {
  for (const token of allowed) {
    if (reader.bytes[reader.at + token.length] === SPACE && passText(reader, token)) {
      reader.at++;
      return token;
    }
  }
  const token = readToken(reader);
  if (allowed.includes(token)) return token;
  if (reader.peek() === -1) reader.claim(1);
  throw new UserError(`expected ${allowed.join(' or ')}, but found ${quote(token)}.`);
}

export function quote(text: string): string {
  return JSON.stringify(text.length > 80 ? `${text.slice(0, 80)}…` : text);
}

export function damaged(what: string): UserError {
  return new UserError(`${what}. The file is damaged: copy or make it again.`);
}

export function parseInteger(word: string): number {
  const value = Number(word);
  if (!/^[+-]?\d+$/.test(word) || value !== (value | 0)) {
    throw new UserError(`${quote(word)} is not a whole number of 32 bits.`);
  }
  return value | 0;
}

export function readInt(reader: ByteReader, binary: boolean): number {
  if (!binary) return parseInteger(readToken(reader));
  reader.need(5);
  if (reader.bytes[reader.at++] !== SIZE_32) throw damaged('an integer was expected');
  return reader.int32();
}

/** A number of items, refused unless the file has `bytesEach` left for every one. */
export function readCount(reader: ByteReader, binary: boolean, bytesEach: number): number {
  const count = readInt(reader, binary);
  if (count < 0) throw damaged(`a size is negative (${count})`);
  reader.claim(count * bytesEach);
  return count;
}

export function readReal(reader: ByteReader, binary: boolean): number {
  if (!binary) {
    const word = readToken(reader);
    if (!word) reader.claim(1);
    return parseNumbers(new TextEncoder().encode(word))[0];
  }
  reader.need(5);
  const size = reader.bytes[reader.at++];
  if (size !== SIZE_32 && size !== SIZE_64) throw damaged('a real number was expected');
  return size === SIZE_32 ? reader.float32() : reader.float64();
}

/** What stands between the next `[` and its `]`. */
export function takeBracketed(reader: ByteReader): Uint8Array {
  if (skipSpace(reader) !== OPEN) expectToken(reader, '[');
  reader.at++;
  const inside = reader.takeUntil(CLOSE);
  if (!inside)
    throw new UserError('the file ends early, before a closing ]. It is truncated: copy or make it again.');
  return inside;
}

export function wordsOf(bytes: Uint8Array): string[] {
  return decoder.decode(bytes).match(/\S+/g) ?? [];
}

/** Reads the numbers from `start` to `end` into `out`, which has room for them all, and counts them. */
export function parseNumbersInto(bytes: Uint8Array, start: number, end: number, out: Float32Array): number {
  const { count, next } = readFloats(bytes, start, end, out);
  const [word] = next < end ? wordsOf(bytes.subarray(next, Math.min(end, next + 100))) : [];
  if (word === undefined) return count;
  const hint = word.includes(',')
    ? ' Kaldi’s numbers have a decimal point, and only spaces between them.'
    : '';
  throw new UserError(`${quote(word)} is not a number.${hint}`);
}

export function mostNumbersIn(text: Uint8Array): number {
  return (text.length >> 1) + 2;
}

export function parseNumbers(text: Uint8Array): Float32Array {
  const values = new Float32Array(mostNumbersIn(text));
  return values.subarray(0, parseNumbersInto(text, 0, text.length, values));
}
