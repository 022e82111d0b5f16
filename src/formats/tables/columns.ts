// What each column of a text table is for.
import { UserError } from '../../base/errors.ts';
import { range } from '../../base/lists.ts';
import type { Row } from './csv.ts';

/** By header, in lower case and with only its letters and digits. */
const NAMED = {
  key: /^(key|id|name|(utt|utterance|recording|clip)(id|name)?|(audio|wav|slice)?(file|filename|fname|path|filepath)|audio|wav)$/,
  label: /^(labels?|class|classid|classname|target|category|phone|phoneme|state|pdf|word)$/,
  speaker: /^(spk|speaker)(id)?$/,
  start: /^(start|begin|onset)(time|s|sec)?$/,
  end: /^(end|stop|offset)(time|s|sec)?$/,
  /** Row numbers and times, which would let a network tell where in the file a row stood. */
  counter: /^(|unnamed0|index|row|frame|frameindex|time|frametime|timestamp)$/,
};
type Purpose = keyof typeof NAMED;

export interface Columns extends Partial<Record<Exclude<Purpose, 'counter'>, number>> {
  readonly width: number;
  /** Rows before the first with data. */
  readonly skipped: number;
  readonly header?: readonly string[];
  /** Those that have no other purpose. */
  readonly others: readonly number[];
}

const NUMBER = /^[-+−]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?$|^[-+]?(nan|inf|infinity)$/i;

export function isNumber(cell: string): boolean {
  return NUMBER.test(cell);
}

/** Works out the columns from the first rows. */
export function columnsOf(name: string, rows: readonly Row[]): Columns {
  const width = usualWidth(rows);
  const first = rows.findIndex((row) => !isTitle(row, width));
  if (first < 0) throw new UserError(`${name}: the table has no rows of data.`);
  const header = headerAt(name, rows, first, width);
  const skipped = first + Number(header?.row === first);
  if (skipped === rows.length) throw new UserError(`${name}: the table has a header but no rows of data.`);
  const found = header ? namedColumns(name, header.cells) : {};
  const used = new Set(Object.values(found));
  header?.cells.forEach((cell, column) => NAMED.counter.test(plain(cell)) && used.add(column));
  const cellsOf = (column: number): string[] => rows.slice(skipped).map(({ cells }) => cells[column] ?? '');
  const isText = (column: number): boolean => !cellsOf(column).some(isNumber);
  const isBlank = (column: number): boolean => !header?.cells[column] && !cellsOf(column).some(Boolean);
  let others = range(width).filter((column) => !used.has(column) && !isBlank(column));
  if (found.key === undefined && others.length > 0 && width > 1 && isText(others[0]))
    found.key = others.shift();
  const texts = others.filter(isText);
  if (found.label === undefined && texts.length === 1 && texts[0] === others.at(-1))
    found.label = others.pop();
  // Named columns of words beside the labels are remarks.
  else if (header && found.label !== undefined) others = others.filter((column) => !texts.includes(column));
  return { ...found, width, skipped, header: header?.cells, others };
}

/** A spreadsheet's errors, such as #DIV/0! and #N/A, are no comments. */
export function isComment(cell: string): boolean {
  return /^#(?![A-Z/0]+[!?]|N\/A)/.test(cell);
}

function usualWidth(rows: readonly Row[]): number {
  const counts = new Map<number, number>();
  for (const { cells } of rows) counts.set(cells.length, (counts.get(cells.length) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1] || b[0] - a[0])[0]?.[0] ?? 0;
}

function isTitle({ cells }: Row, width: number): boolean {
  const hasValues = cells.length > 2 && cells.slice(1).every(isNumber);
  return isComment(cells[0]) || (cells.length !== width && !isNumber(cells[0]) && !hasValues);
}

/** NumPy writes its header as a comment. */
function headerAt(
  name: string,
  rows: readonly Row[],
  first: number,
  width: number,
): { row: number; cells: string[] } | undefined {
  if (isHeader(name, rows.slice(first))) return { row: first, cells: rows[first].cells };
  const comment = rows[first - 1]?.cells
    .map((cell) => cell.replace(/^#\s*/, ''))
    .filter((cell, i) => cell || i);
  return comment?.length === width ? { row: first - 1, cells: comment } : undefined;
}

/** A first row with a bad cell is not a header: that has no numbers, unless they count the columns as in pandas. */
function isHeader(name: string, rows: readonly Row[]): boolean {
  const [{ cells, line }, next] = rows;
  const numbers = cells.filter(isNumber);
  const counting = numbers.length > 1 && numbers.every((cell, i) => cell === String(i));
  if (numbers.length === cells.length) {
    if (!counting || cells.length < 3) return false;
    if (!rows.every((row) => row.cells.every((cell) => /^-?\d+$/.test(cell)))) return true;
    throw new UserError(`${name}, row ${line}: 0, 1, 2 … could be a header or data. Give the columns names.`);
  }
  const overNumber = cells.some((cell, column) => !isNumber(cell) && isNumber(next?.cells[column] ?? ''));
  const named = cells.some((cell) => NAMED.key.test(plain(cell)) || NAMED.label.test(plain(cell)));
  if (counting) return overNumber || named;
  return numbers.length > 0
    ? overNumber && named
    : named || (overNumber && cells.some((cell) => /\p{L}/u.test(cell)));
}

function plain(cell: string): string {
  return cell.toLowerCase().replace(/[^\p{L}\d]/gu, '');
}

function namedColumns(name: string, header: string[]): Partial<Record<Exclude<Purpose, 'counter'>, number>> {
  const found: Partial<Record<Purpose, number>> = {};
  for (const purpose of ['key', 'label', 'speaker', 'start', 'end'] as const) {
    const matches = header.filter((cell) => NAMED[purpose].test(plain(cell)));
    const chosen = matches.length > 1 ? matches.filter((cell) => plain(cell) === purpose) : matches;
    if (matches.length > 1 && chosen.length !== 1) {
      throw new UserError(
        `${name}: each of the columns ${matches.join(' and ')} could be the ${purpose}. ` +
          `Keep one, and call it "${purpose}".`,
      );
    }
    if (chosen.length) found[purpose] = header.indexOf(chosen[0]);
  }
  return found;
}
