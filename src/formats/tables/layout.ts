// Where a text table's header and rows of data are, among its titles and comments.
import { UserError } from '../../base/errors.ts';
import type { Row } from './csv.ts';

/** The usual headers, in lower case and with only their letters and digits. */
const HEADERS = {
  key: /^(key|id|name|(utt|utterance|recording|clip)(id|name)?|(audio|wav|slice)?(file|filename|fname|path|filepath)|audio|wav)$/,
  label: /^(labels?|class|classid|classname|target|category|phone|phoneme|state|pdf|word)$/,
  speaker: /^(spk|speaker|client)(id)?$/,
  start: /^(start|begin|onset)(time|s|sec)?$/,
  end: /^(end|stop|offset)(time|s|sec)?$/,
  duration: /^(dur|duration)(s|sec)?$/,
  tier: /^(tier|type)$/,
  set: /^(set|split|subset|partition)$/,
  position: /^(|unnamed0|index|row|frame|frameindex|time|frametime|timestamp|fold)$/,
};
export type Heading = keyof typeof HEADERS;

export interface Layout {
  readonly width: number;
  /** Rows before the first with data. */
  readonly skipped: number;
  readonly header?: readonly string[];
  /** The cells of the first few rows of data. */
  readonly rows: readonly (readonly string[])[];
  isData(row: Row): boolean;
}

const NUMBER = /^[-+−]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?$|^[-+]?(nan|inf|infinity)$/i;

export function isNumber(cell: string): boolean {
  return NUMBER.test(cell);
}

export function plainHeader(cell: string): string {
  return cell.toLowerCase().replace(/[^\p{L}\d]/gu, '');
}

/** What a header usually means. */
export function headingOf(cell: string): Heading | undefined {
  const plain = plainHeader(cell);
  return (Object.keys(HEADERS) as Heading[]).find((heading) => HEADERS[heading].test(plain));
}

/** A spreadsheet's errors, such as #DIV/0! and #N/A, are no comments. */
export function isComment(cell: string): boolean {
  return /^#(?![A-Z/0]+[!?]|N\/A)/.test(cell);
}

/** Works it out from the first rows. */
export function layoutOf(name: string, leading: readonly Row[]): Layout {
  const width = usualWidth(leading);
  const usual = leading.findLast(({ cells }) => cells.length === width && !isComment(cells[0]))?.cells;
  // `#` is a phone in several alphabets, so a row that has the shape of the others is data.
  const hasShape = (cells: string[]): boolean =>
    usual?.length === cells.length &&
    !isNumber(usual[0]) &&
    !/^#\s/.test(cells[0]) &&
    cells.every((cell, column) => isNumber(cell) === isNumber(usual[column]));
  const isRemark = ({ cells }: Row): boolean => isComment(cells[0]) && !hasShape(cells);

  const first = leading.findIndex((row) => !isRemark(row) && !isTitle(row, width));
  if (first < 0) throw new UserError(`${name}: the table has no rows of data.`);
  const headed = isHeader(name, leading.slice(first));
  const header = headed ? leading[first].cells : commentedHeader(leading[first - 1], width);
  const skipped = first + Number(headed);
  // Tables that were joined end to end repeat their header.
  const isRepeated = ({ cells }: Row): boolean =>
    Boolean(header?.every((cell, column) => cell === cells[column]) && !cells.every(isNumber));
  const isData = (row: Row): boolean => !isRemark(row) && !isRepeated(row);
  const rows = leading.slice(skipped).flatMap((row) => (isData(row) ? [row.cells] : []));
  if (rows.length === 0) throw new UserError(`${name}: the table has a header but no rows of data.`);
  return { width: Math.max(width, header?.length ?? 0), skipped, header, rows, isData };
}

function usualWidth(rows: readonly Row[]): number {
  const counts = new Map<number, number>();
  for (const { cells } of rows) counts.set(cells.length, (counts.get(cells.length) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1] || b[0] - a[0])[0]?.[0] ?? 0;
}

function isTitle({ cells }: Row, width: number): boolean {
  const hasValues = cells.length > 2 && cells.slice(1).every(isNumber);
  // Empty cells that end a row are not counted, so a header may be wider than most rows.
  const isFullHeader = cells.length > width && width > 1 && cells.some(namesKeyOrLabel);
  return cells.length !== width && !isNumber(cells[0]) && !hasValues && !isFullHeader;
}

/** NumPy writes its header as a comment. */
function commentedHeader(row: Row | undefined, width: number): string[] | undefined {
  const cells = row?.cells.map((cell) => cell.replace(/^#\s*/, ''));
  if (cells?.length === width + 1 && !cells[0]) cells.shift();
  return cells?.length === width ? cells : undefined;
}

function namesKeyOrLabel(cell: string): boolean {
  return ['key', 'label'].includes(headingOf(cell)!);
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
  const named = cells.some(namesKeyOrLabel);
  if (counting) return overNumber || named;
  return numbers.length > 0
    ? overNumber && named
    : named || (overNumber && cells.some((cell) => /\p{L}/u.test(cell)));
}
