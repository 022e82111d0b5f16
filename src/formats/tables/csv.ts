// Delimited text as spreadsheets, pandas and NumPy save it.
import type { ByteSource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import type { RowBlock } from '../../base/matrix.ts';
import { MAX_FLOAT_BYTES, writeFloats } from '../decimal.ts';
import { readLineBlocks } from '../lines.ts';

const SAMPLE_CHARACTERS = 1 << 16;
const MAX_QUOTED_CHARACTERS = 1 << 22;
/** A comma comes last but for the space, since the others may stand between numbers with a decimal comma. */
const SEPARATORS = ['\t', ';', '|', ',', ' '] as const;
type Separator = (typeof SEPARATORS)[number];

export interface Row {
  /** Trimmed, and with no empty ones at the end. */
  readonly cells: string[];
  readonly line: number;
}

/** Calls `visit` for each row that is not empty, for as long as it returns true. */
export async function eachRow(
  source: ByteSource,
  visit: (row: Row) => boolean,
  separator?: Separator,
): Promise<void> {
  const { name } = source;
  const { default: papa } = await import('papaparse');
  let delimiter: Separator | undefined;
  let [line, going] = [0, true];
  const badQuote = (): UserError =>
    new UserError(`${name}, row ${line + 1}: a quoted cell is not closed properly.`);
  /** A row that a block has cut off inside a quoted cell. */
  let open = '';
  for await (const block of readLineBlocks(source)) {
    const lines = delimiter ? open + block : block.replace(/^sep=.(?=\n)/, '');
    delimiter ??= separator ?? separatorOf(lines.slice(0, SAMPLE_CHARACTERS));
    const text = delimiter === ' ' ? squeezed(lines) : lines;
    let rowStart = 0;
    open = '';
    papa.parse<string[]>(text, {
      delimiter,
      newline: '\n',
      step: ({ data, errors, meta }, parser) => {
        if (errors[0]?.code === 'MissingQuotes' && text.length < MAX_QUOTED_CHARACTERS)
          open = `${text.slice(rowStart)}\n`;
        else if (errors.length > 0) throw badQuote();
        else {
          rowStart = meta.cursor;
          line++;
          if (trim(data).length > 0) going = visit({ cells: data, line });
          if (!going) parser.abort();
        }
      },
    });
    if (!going) return;
  }
  if (open) throw badQuote();
}

function trim(cells: string[]): string[] {
  for (let i = 0; i < cells.length; i++) cells[i] = cells[i].trim();
  while (cells.at(-1) === '') cells.pop();
  return cells;
}

function squeezed(text: string): string {
  return text.replace(/[ \t]+/g, ' ').replace(/^ | $/gm, '');
}

/** The first separator that splits most rows. Papa's own guess takes decimal commas for separators. */
function separatorOf(sample: string): Separator {
  const lines = sample.replace(/"[^"]*"/g, 'x').split('\n');
  const rows = lines.map((line) => line.trim()).filter((line) => line && !line.startsWith('#'));
  const splitsMost = (separator: Separator): boolean =>
    2 * rows.filter((row) => row.includes(separator)).length > rows.length;
  return SEPARATORS.find(splitsMost) ?? ',';
}

/** One line a frame, with digits enough to give back every float32. */
export function encodeCsv(
  { rows, cols, data, first = 0 }: RowBlock,
  separator: ',' | '\t' = ',',
): Uint8Array {
  const bytes = new Uint8Array(2 + data.length * MAX_FLOAT_BYTES);
  // A first row of 0, 1, 2 … would pass for the header that pandas writes, so its zero is spelt 0.0.
  let end = first === 0 && Object.is(data[0], 0) ? new TextEncoder().encodeInto('0.', bytes).written : 0;
  for (let row = 0; row < rows && cols > 0; row++) {
    end = writeFloats(bytes, end, data.subarray(row * cols, (row + 1) * cols));
    bytes[end - 1] = 0x0a;
  }
  // Spaces become separators, with no branch to mispredict.
  const between = separator.charCodeAt(0);
  for (let at = 0; at < end; at++) bytes[at] += (between - 0x20) * +(bytes[at] === 0x20);
  return bytes.subarray(0, end);
}
