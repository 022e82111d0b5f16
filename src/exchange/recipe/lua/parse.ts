import luaparse, { type Node, type Statement } from 'luaparse';
import type { ByteSource } from '../../../base/bytes.ts';
import { messageOf } from '../../../base/errors.ts';
import { formatBytes } from '../../../base/units.ts';
import { decodeText } from '../../../formats/text.ts';
import { RecipeFault } from './values.ts';

/** The Switchboard recipe has 7 kB, and one of 2,000 layers about 300 kB. */
const MAX_RECIPE_BYTES = 2e6;

export async function parseRecipe(source: ByteSource): Promise<Statement[]> {
  if (source.size > MAX_RECIPE_BYTES) {
    throw new RecipeFault(undefined, `it is over ${formatBytes(MAX_RECIPE_BYTES)}, the limit for a recipe.`);
  }
  const text = decodeText(await source.read(0, source.size));
  if (text.includes('\0')) throw new RecipeFault(undefined, 'it is not UTF-8 text. Save it as UTF-8.');
  // Lua's strings are bytes, so the parser gets one character for each.
  const bytes = Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join('');
  try {
    return luaparse.parse(bytes, { luaVersion: '5.1', encodingMode: 'pseudo-latin1', locations: true }).body;
  } catch (error) {
    if (error instanceof RangeError) throw new RecipeFault(undefined, 'it is nested too deeply to read.');
    // The parser fails to word its complaint when the very first symbol is a strange one.
    const [, line = 1, problem = 'it starts with an unexpected symbol'] =
      /^\[(\d+):\d+\] (.*)$/s.exec(messageOf(error)) ?? [];
    throw new RecipeFault(
      Number(line),
      `this is not Lua 5.1: ${problem.slice(0, 200).replace(/[^ -~]/g, '?')}.`,
    );
  }
}

export function lineOf(node: Node): number {
  return node.loc!.start.line;
}

/** A dotted name as it is written, for messages. */
export function nameOf(node: Node, parts = 4): string {
  if (node.type === 'Identifier') return node.name;
  if (node.type !== 'MemberExpression' || parts === 0) return '(…)';
  return nameOf(node.base, parts - 1) + node.indexer + node.identifier.name;
}
