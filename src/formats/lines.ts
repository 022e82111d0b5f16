import type { ByteSource } from '../base/bytes.ts';
import { UserError } from '../base/errors.ts';
import { textBlocks } from './text.ts';

const MAX_LINE = 1 << 24;

export interface Line {
  /** With no white space at either end. */
  readonly text: string;
  /** From 1. */
  readonly number: number;
}

/** A text file in pieces of whole lines. Whichever way they ended, `\n` now stands between them, and after none. */
export async function* readLineBlocks(source: ByteSource): AsyncGenerator<string, void> {
  let rest = '';
  let afterReturn = false;
  for await (const raw of textBlocks(source)) {
    if (raw.includes('\0')) throw new UserError(`${source.name} is not UTF-8 text. Save it as UTF-8.`);
    const block = raw.slice(afterReturn && raw.startsWith('\n') ? 1 : 0).replace(/\r\n?/g, '\n');
    afterReturn = raw.endsWith('\r');
    const end = block.lastIndexOf('\n');
    if (end >= 0) yield rest + block.slice(0, end);
    rest = end >= 0 ? block.slice(end + 1) : rest + block;
    if (rest.length > MAX_LINE)
      throw new UserError(`${source.name} has a line longer than the limit of 16 MB.`);
  }
  if (rest) yield rest;
}

/** The lines that are not blank. With `untrimmed`, a line keeps the tabs that stand for its empty cells. */
export async function* readLines(source: ByteSource, untrimmed = false): AsyncGenerator<Line, void> {
  let number = 0;
  for await (const block of readLineBlocks(source)) {
    for (const line of block.split('\n')) {
      number++;
      const text = line.trim();
      if (text) yield { text: untrimmed ? line : text, number };
    }
  }
}

/** The same, of a small file. */
export async function allLines(source: ByteSource): Promise<Line[]> {
  const lines: Line[] = [];
  for await (const line of readLines(source)) lines.push(line);
  return lines;
}

export function badLine(source: ByteSource, line: number, expected: string): UserError {
  return new UserError(`${source.name}, line ${line}: expected ${expected}. Mend or remove the line.`);
}

/** Bytes that are not UTF-8 all read alike, so different names would become one. */
export function requireUtf8(source: ByteSource, line: number, text: string): void {
  if (text.includes('\uFFFD'))
    throw new UserError(`${source.name}, line ${line}: this is not UTF-8 text. Save the file as UTF-8.`);
}

/** A copy of part of a line, to be kept. The part itself would keep its whole block of text alive. */
export function detached(text: string): string {
  return ` ${text}`.slice(1);
}
