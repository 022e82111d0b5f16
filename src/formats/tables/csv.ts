// Delimited text as spreadsheets, pandas and NumPy save it.
import type Papa from 'papaparse';
import type { ByteSource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import type { Matrix } from '../../base/matrix.ts';
import { MAX_FLOAT_BYTES, writeFloats } from '../decimal.ts';

/** The text is held whole, and a string cannot be much longer. */
const MAX_BYTES = 1 << 28;
const SAMPLE_CHARACTERS = 1 << 16;
/** A comma comes last but for the space, since the others may stand between numbers with a decimal comma. */
const SEPARATORS = ['\t', ';', '|', ',', ' '] as const;
type Separator = (typeof SEPARATORS)[number];

export interface Row {
  /** Trimmed, and with no empty ones at the end. */
  readonly cells: string[];
  readonly line: number;
}

/** Calls `visit` for each row that is not empty, for as long as it returns true. */
export type EachRow = (visit: (row: Row) => boolean) => void;

export async function openCsv(source: ByteSource): Promise<EachRow> {
  if (source.size > MAX_BYTES) {
    throw new UserError(
      `${source.name}: a text table may have 256 MB at most. Split it, or save it as .npy.`,
    );
  }
  const text = new TextDecoder().decode(await source.read(0, source.size));
  if (text.includes('\0'))
    throw new UserError(`${source.name}: this is not UTF-8 text. Save it as CSV UTF-8.`);
  const { default: papa } = await import('papaparse');
  return (visit) => eachRow(papa, source.name, text, visit);
}

function eachRow(papa: typeof Papa, name: string, text: string, visit: (row: Row) => boolean): void {
  const lines = text.replace(/\r\n?/g, '\n').replace(/^sep=.\n/, '\n');
  const delimiter = separatorOf(lines.slice(0, SAMPLE_CHARACTERS));
  let line = 0;
  papa.parse<string[]>(delimiter === ' ' ? squeezed(lines) : lines, {
    delimiter,
    newline: '\n',
    step: ({ data, errors }, parser) => {
      line++;
      if (errors.length) throw new UserError(`${name}, row ${line}: a quoted cell is not closed properly.`);
      const cells = data.map((cell) => cell.trim());
      while (cells.at(-1) === '') cells.pop();
      if (cells.length && !visit({ cells, line })) parser.abort();
    },
  });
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
export function encodeCsv({ rows, cols, data }: Matrix, separator: ',' | '\t' = ','): Uint8Array {
  const bytes = new Uint8Array(2 + data.length * MAX_FLOAT_BYTES);
  // A first row of 0, 1, 2 … would pass for the header that pandas writes, so its zero is spelt 0.0.
  let end = Object.is(data[0], 0) ? new TextEncoder().encodeInto('0.', bytes).written : 0;
  for (let row = 0; row < rows && cols > 0; row++) {
    end = writeFloats(bytes, end, data.subarray(row * cols, (row + 1) * cols));
    bytes[end - 1] = 0x0a;
  }
  const between = separator.charCodeAt(0);
  return bytes.subarray(0, end).map((byte) => (byte === 0x20 ? between : byte));
}
