// What each column of a text table is used for: what the user says, or else what its header and values allow.
import { range } from '../../base/lists.ts';
import { type Heading, headingOf, isNumber, type Layout, plainHeader } from '../../formats/tables/layout.ts';
import { transcriptColumns } from '../../formats/transcripts/headings.ts';
import type { FrontEnd } from '../config.ts';
import type { ColumnUse } from './options.ts';

export interface Column {
  /** Its header, or else its number from 1. */
  readonly name: string;
  readonly use: ColumnUse;
  /** Why it has that use; or, with `options`, what is in doubt. */
  readonly reason: string;
  /** Present if the user must say which of these it is. */
  readonly options?: readonly ColumnUse[];
}
type Verdict = Omit<Column, 'name'>;
export type TableRole = 'features' | 'labels' | 'metadata';
export type ColumnSettings = Pick<FrontEnd, 'columns' | 'tableColumns' | 'text'>;

const BY_HEADER = 'as its header says';
export const ONLY_COLUMN = 'no other column could be';
export const HAS_NUMBERS = 'it has numbers';
/** Such as 1,178.25 or 1 178,25 or 12 ms. */
const QUANTITY = /^[-+−]?\p{Sc}?\d[\d\s.,'’]*(%|\p{Sc}|\p{L}{1,3})?$/u;
/** Fewer rows may count up by chance. */
const LEAST_COUNTED = 10;

/** A table of features may have keys, labels and speakers too. Labels have no features, and metadata no labels. */
export function columnsOf(layout: Layout, role: TableRole, settings: ColumnSettings): Column[] {
  const table = new ColumnUses(layout);
  const given = new Map(Object.entries(settings.columns ?? {}).map(([name, use]) => [foldName(name), use]));
  for (const i of table.open()) {
    const use = given.get(foldName(table.names[i]));
    if (use) table.set(i, use, 'as set');
    else if (!layout.header?.[i] && !table.cells(i).some(Boolean)) table.set(i, 'unused', 'it is empty');
  }
  const named = role === 'features' && takeNamed(table, settings.tableColumns ?? []);
  const text =
    settings.text && role === 'labels' ? transcriptColumns(table.layout.header ?? []).text : undefined;
  if (text !== undefined && !table.has('label') && !table.verdicts[text]) table.set(text, 'label', BY_HEADER);
  for (const heading of ['key', 'label', 'speaker'] as const) takeHeaded(table, heading);
  for (const i of table.headed('position')) table.set(i, 'unused', 'it says where a row stands');
  for (const i of table.headed('set'))
    table.doubt(i, 'unused', 'seems to name sets, but a table is of one set. Save one for each', ['unused']);
  if (role === 'features') takeFeatures(table, named);
  else takeLabels(table, role === 'labels');
  return table.names.map((name, i) => ({ name, ...table.verdicts[i]! }));
}

export function placeOf(columns: readonly Column[], use: ColumnUse): number | undefined {
  return placesOf(columns, use)[0];
}

export function placesOf(columns: readonly Column[], use: ColumnUse): number[] {
  return range(columns.length).filter((i) => columns[i].use === use);
}

/** Whether each key's label is several words that hardly come again, as no class is. */
export function labelsAreSentences({ rows }: Layout, columns: readonly Column[]): boolean {
  const label = placeOf(columns, 'label');
  if (label === undefined || placeOf(columns, 'key') === undefined || placeOf(columns, 'start') !== undefined)
    return false;
  return (
    new Set(rows.map((row) => row[label] ?? '').filter((cell) => /\s/.test(cell))).size > 0.6 * rows.length
  );
}

/** Headers, and the speakers that people type into tables, are matched whatever their case. */
export function foldName(name: string): string {
  return name.normalize().toLowerCase();
}

/** The columns that could hold classes: words or whole numbers, of which some come more than once. */
export function possibleLabels({ rows }: Layout, columns: readonly Column[]): number[] {
  return range(columns.length).filter((i) => {
    const cells = rows.map((row) => row[i] ?? '');
    const areClasses = cells.every((cell) => cell && (!isNumber(cell) || /^-?\d+([.,]0*)?$/.test(cell)));
    return columns[i].use !== 'key' && areClasses && new Set(cells).size < Math.max(cells.length, 4);
  });
}

class ColumnUses {
  readonly names: string[];
  readonly verdicts: (Verdict | undefined)[] = [];
  readonly layout: Layout;

  constructor(layout: Layout) {
    this.layout = layout;
    this.names = range(layout.width).map((i) => layout.header?.[i] || String(i + 1));
  }

  open(): number[] {
    return range(this.names.length).filter((i) => !this.verdicts[i]);
  }

  headed(heading: Heading): number[] {
    const { header } = this.layout;
    return header ? this.open().filter((i) => headingOf(header[i] ?? '') === heading) : [];
  }

  has(use: ColumnUse): boolean {
    return this.verdicts.some((verdict) => verdict?.use === use);
  }

  cells(i: number): string[] {
    return this.layout.rows.map((row) => row[i] ?? '');
  }

  isText(i: number): boolean {
    return !this.layout.rows.some((row) => isNumber(row[i] ?? ''));
  }

  set(i: number, use: ColumnUse, reason: string): void {
    this.verdicts[i] = { use, reason };
  }

  /** `use` serves where nothing is learnt or measured, as in converting the table. */
  doubt(i: number, use: ColumnUse, reason: string, options: ColumnUse[]): void {
    this.verdicts[i] = { use, reason, options };
  }
}

/** The features of the first training table, or of a model, are those of every table that has them. */
function takeNamed(table: ColumnUses, names: readonly string[]): boolean {
  const wanted = new Set(names.map(foldName));
  const found = table.layout.header ? table.open().filter((i) => wanted.has(foldName(table.names[i]))) : [];
  for (const i of found) table.set(i, 'feature', 'it is among the front end’s columns');
  return found.length > 0;
}

/** Of several columns with such headers, the plainest wins. A second label would give the first away. */
function takeHeaded(table: ColumnUses, use: 'key' | 'label' | 'speaker'): void {
  const rank = (i: number): number => {
    const header = plainHeader(table.names[i]);
    return header === use ? 2 : Number(use === 'key' && !['id', 'name'].includes(header));
  };
  const rivals = table.headed(use);
  const best = table.has(use) ? [] : rivals.filter((i) => rank(i) === Math.max(...rivals.map(rank)));
  for (const i of rivals) table.set(i, 'unused', `another column is the ${use}`);
  if (best.length === 1) return table.set(best[0], use, BY_HEADER);
  for (const i of best) {
    const doubt = `is one of ${best.length} that could be the ${use}`;
    table.doubt(i, i === best[0] ? use : 'unused', doubt, [use]);
  }
}

/** If the features are `named` already, no further column becomes one. */
function takeFeatures(table: ColumnUses, named: boolean): void {
  const [start, end] = [...table.headed('start').slice(0, 1), ...table.headed('end').slice(0, 1)];
  for (const i of end === undefined || named ? [] : [start, end])
    table.doubt(i, 'unused', 'could be a measurement, or say where the row lies', ['feature', 'unused']);

  // Only a column that stands before all the features may be the key, and only one after them the label.
  const features = table.verdicts.flatMap((verdict, i) => (verdict?.use === 'feature' ? i : []));
  const first = table.open().find((i) => !(i > features[0]));
  if (first !== undefined && !table.has('key') && table.names.length > 1 && table.isText(first)) {
    const cells = table.cells(first);
    const options: ColumnUse[] = [
      'key',
      'speaker',
      ...(table.has('label') ? [] : ['label' as const]),
      'unused',
    ];
    if (cells.length > 1 && new Set(cells).size === cells.length)
      table.set(first, 'key', 'it names each row');
    else
      table.doubt(first, 'key', 'has words. Rows in a run with one key are frames of one utterance', options);
  }
  for (const i of table.layout.header && !named ? table.open() : []) {
    if (table.isText(i) && table.cells(i).every((cell) => QUANTITY.test(cell)))
      table.doubt(i, 'unused', 'has numbers with grouping or units. To use them, save them plain', [
        'unused',
        'label',
      ]);
  }
  const texts = table.open().filter((i) => table.isText(i));
  if (!table.has('label') && texts.length === 1 && texts[0] === Math.max(...table.open(), ...features))
    table.set(texts[0], 'label', 'it is the last, and has words');

  for (const i of table.open()) {
    if (table.isText(i) && table.layout.header) table.set(i, 'unused', 'it has words');
    else if (named) table.set(i, 'unused', 'it is not among the front end’s columns');
    else if (!countsUp(table.cells(i))) table.set(i, 'feature', HAS_NUMBERS);
    else if (/^(s?no|n[ro]?|num|number)$/.test(plainHeader(table.names[i])))
      table.set(i, 'unused', 'it numbers the rows');
    else table.doubt(i, 'feature', 'counts up, like the number of a row', ['unused', 'feature']);
  }
}

function countsUp(cells: readonly string[]): boolean {
  return cells.length >= LEAST_COUNTED && cells.every((cell, i) => +cell === +cells[0] + i);
}

function takeLabels(table: ColumnUses, hasLabels: boolean): void {
  const take = (use: ColumnUse, i: number | undefined, reason = BY_HEADER): void => {
    if (i !== undefined && !table.has(use)) table.set(i, use, reason);
  };
  if (table.layout.header) {
    const [[start], [end], [duration]] = (['start', 'end', 'duration'] as const).map((own) =>
      table.headed(own),
    );
    if (start !== undefined && (end ?? duration) !== undefined) {
      take('start', start);
      take(end === undefined ? 'duration' : 'end', end ?? duration);
    } else if (duration !== undefined && end !== undefined && plainHeader(table.names[end]) === 'offset') {
      // NeMo's manifests give the start as an offset.
      take('start', end);
      take('duration', duration);
    }
    if (table.has('start')) take('tier', table.headed('tier')[0]);
  }
  const [first] = table.open();
  const isKey =
    first !== undefined && table.open().length + Number(table.has('label')) > 1 && table.isText(first);
  if (isKey && (first === 0 || !table.has('start'))) take('key', first, 'it is the first with words');

  const rest = table.open();
  const last = rest.at(-1);
  // A table of speakers has other facts beside them.
  const isOnly = rest.length === 1 && !table.has('speaker');
  if (hasLabels && last !== undefined && (isOnly || (!table.layout.header && table.isText(last))))
    take('label', last, ONLY_COLUMN);
  if (!table.layout.header && table.open().length === 2 && table.has('label')) {
    const [start, end] = table.open();
    take('start', start, 'two numbers before a label are its times');
    take('end', end, 'two numbers before a label are its times');
  }
  for (const i of table.open()) table.set(i, 'unused', 'it is neither the key nor the label');
}
