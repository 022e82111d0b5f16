// A manifest with a JSON object on each line, as NeMo writes them, read as a table.
import type { ByteSource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import { readLines } from '../lines.ts';
import type { Row } from './csv.ts';

export function isJsonLines(text: string): boolean {
  return /^\s*\{\s*".*\}\s*([\r\n]|$)/.test(text);
}

/** As `eachRow`. The fields of the first object are the header. */
export async function eachObject(source: ByteSource, visit: (row: Row) => boolean): Promise<void> {
  let header: string[] | undefined;
  for await (const { text, number: line } of readLines(source)) {
    const fields = fieldsOf(text);
    if (!fields)
      throw new UserError(`${source.name}, line ${line}: expected one JSON object. Mend the line.`);
    if (!header) visit({ cells: (header = [...fields.keys()]), line });
    if (!visit({ cells: header.map((name) => cellOf(fields.get(name) ?? '')), line })) return;
  }
}

function fieldsOf(text: string): Map<string, unknown> | undefined {
  try {
    return text.startsWith('{') ? new Map(Object.entries(JSON.parse(text))) : undefined;
  } catch {
    return undefined;
  }
}

function cellOf(value: unknown): string {
  return typeof value === 'string' ? value.trim() : JSON.stringify(value);
}
