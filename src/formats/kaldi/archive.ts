import type { ByteSource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import { ByteReader, placed } from '../byte-reader.ts';
import { isSpace } from '../decimal.ts';
import { decodeText } from '../text.ts';
import { quote, readToken, skipSpace, takeLine } from './basic.ts';
import { type ValueKind, peekValueKind } from './value-kind.ts';

const HASH = 0x23;

/** Reads one value, from just after its key. It may be run again: see `ByteReader.parse`. */
export type ValueParser<T> = (reader: ByteReader) => T;

export interface Entry<T> {
  readonly key: string;
  readonly value: T;
}

/** The entries of an archive, text or binary or both. Errors name the file, the key and the byte. */
export async function* readArchive<T>(
  source: ByteSource,
  parse: ValueParser<T>,
): AsyncGenerator<Entry<T>, void> {
  const reader = new ByteReader(source);
  // What is being read: an entry's value, or else the key after it.
  let [key, inValue, start] = ['', false, 0];
  const readEntry = (): Entry<T> | undefined => {
    [inValue, start] = [false, reader.position];
    const next = readKey(reader);
    if (next === undefined) return undefined;
    [key, inValue, start] = [next, true, reader.position];
    return { key, value: parse(reader) };
  };
  try {
    for (let entry; (entry = await reader.parse(readEntry));) yield entry;
  } catch (error) {
    const after = key && `, after the entry ${quote(key)}`;
    throw placed(error, inValue ? entryPlace(source, key, start) : `${source.name}, byte ${start}${after}`);
  }
}

function entryPlace({ name }: ByteSource, key: string, start: number): string {
  return `${name}, entry ${quote(key)} at byte ${start}`;
}

/** Reads the value at the reader's position. */
export async function readValue<T>(reader: ByteReader, key: string, parse: ValueParser<T>): Promise<T> {
  const start = reader.position;
  try {
    return await reader.parse(parse);
  } catch (error) {
    throw placed(error, entryPlace(reader.source, key, start));
  }
}

/** Reads a file that holds one object and no key. */
export async function readObject<T>(source: ByteSource, parse: ValueParser<T>): Promise<T> {
  const reader = new ByteReader(source);
  try {
    return await reader.parse(() => parse(skipByteOrderMark(reader)));
  } catch (error) {
    throw placed(error, source.name);
  }
}

/** What an archive holds, going by its first entry. */
export async function archiveKind(source: ByteSource): Promise<ValueKind> {
  try {
    for await (const { value } of readArchive(source, peekValueKind)) return value;
    return 'empty';
  } catch (error) {
    if (error instanceof UserError) return 'unknown';
    throw error;
  }
}

/** Whether a file starts with a matrix or a vector where an archive would have a key. */
export function isSingleObject(head: Uint8Array): boolean {
  return /^(\0B|\s*\[\s)/.test(decodeText(head));
}

export function skipByteOrderMark(reader: ByteReader): ByteReader {
  if (reader.peek() === 0xef && reader.peek(1) === 0xbb && reader.peek(2) === 0xbf) reader.at += 3;
  return reader;
}

function readKey(reader: ByteReader): string | undefined {
  // Kaldi has no comments, but no key is a lone #.
  while (skipSpace(skipByteOrderMark(reader)) === HASH && isSpace(reader.peek(1))) takeLine(reader);
  return reader.peek() === -1 ? undefined : readToken(reader);
}
