import type { ByteSource } from '../base/bytes.ts';
import { UserError } from '../base/errors.ts';

const BLOCK = 1 << 20;
const MAX_LINE = 1 << 24;

export interface Line {
  /** With no white space at either end. */
  readonly text: string;
  /** From 1. */
  readonly number: number;
}

/** The lines of a UTF-8 file that are not blank, whichever way they end. */
export async function* readLines(source: ByteSource): AsyncGenerator<Line, void> {
  const decoder = new TextDecoder();
  let rest = '';
  let number = 0;
  for (let offset = 0; offset < source.size; offset += BLOCK) {
    const more = offset + BLOCK < source.size;
    const block = decoder.decode(await source.read(offset, BLOCK), { stream: more });
    if (block.includes('\0')) throw new UserError(`${source.name} is not a UTF-8 text file.`);
    // A carriage return at the end of a block waits for the line feed that may follow it.
    const lines = (rest + block).split(/\r\n|\n|\r(?!$)/);
    rest = more ? lines.pop()! : '';
    for (const line of lines) {
      number++;
      const text = line.trim();
      if (text) yield { text, number };
    }
    if (rest.length > MAX_LINE)
      throw new UserError(`${source.name}, line ${number + 1}: longer than the limit of 16 MB.`);
  }
}
