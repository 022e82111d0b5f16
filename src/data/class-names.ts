import type { ByteSource } from '../base/bytes.ts';
import { UserError } from '../base/errors.ts';
import { quote } from '../formats/kaldi/basic.ts';
import { readLines, requireUtf8 } from '../formats/lines.ts';

export const MAX_CLASSES = 1 << 20;
/** A keyword model's first class: silence, noise and other speech. */
export const UNKNOWN = '_unknown_';
/** The folder of recordings of noise. */
export const NOISE = '_background_noise_';

/** The name of each class, from a Kaldi symbol table (lines of `name number`) or an HTK dictionary (names alone). */
export async function readClassNames(source: ByteSource): Promise<string[]> {
  const rows: Row[] = [];
  for await (const { text, number } of readLines(source)) {
    requireUtf8(source, number, text);
    if (rows.push({ fields: text.split(/\s+/), number }) > MAX_CLASSES) throw tooMany(source);
  }
  if (rows.length === 0) throw new UserError(`${source.name} is empty. It should name the classes.`);
  const isTable = 2 * rows.filter(isSymbol).length > rows.length;
  const names = isTable ? symbolTable(source, rows) : rows.flatMap((row) => row.fields);
  if (names.length > MAX_CLASSES) throw tooMany(source);
  const seen = new Set<string>();
  const repeated = names.find((name) => seen.size === seen.add(name).size);
  if (repeated !== undefined)
    throw new UserError(`${source.name} names the class ${quote(repeated)} twice. Remove one.`);
  return names;
}

interface Row {
  readonly fields: string[];
  readonly number: number;
}

function isSymbol({ fields }: Row): boolean {
  return fields.length === 2 && /^\d+$/.test(fields[1]);
}

function symbolTable(source: ByteSource, rows: Row[]): string[] {
  const names: (string | undefined)[] = [];
  for (const row of rows) {
    const [name, id] = [row.fields[0], Number(row.fields[1])];
    const place = `${source.name}, line ${row.number}`;
    if (!isSymbol(row))
      throw new UserError(`${place}: expected a name and its number, as on the other lines.`);
    if (id >= MAX_CLASSES) throw tooMany(source);
    if (names[id] !== undefined)
      throw new UserError(`${place}: the number ${id} already has a name. Remove one.`);
    names[id] = name;
  }
  // The disambiguation symbols that end a phones.txt label no frame.
  while (/^#\d+$/.test(names.at(-1) ?? '')) names.pop();
  return Array.from(names, (name, id) => name ?? `(${id})`);
}

function tooMany(source: ByteSource): UserError {
  return new UserError(`${source.name} names more classes than the limit of ${MAX_CLASSES}.`);
}
