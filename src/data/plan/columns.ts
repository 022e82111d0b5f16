// What the columns and rows of tables are.
import { isNumber } from '../../formats/tables/layout.ts';
import { readNpyHeader } from '../../formats/tables/npy.ts';
import { MAIN_STREAM, SET_NAMES } from '../config.ts';
import {
  type Column,
  foldName,
  HAS_NUMBERS,
  placeOf,
  placesOf,
  possibleLabels,
} from '../importers/columns.ts';
import type { ColumnUse } from '../importers/options.ts';
import type { Choice } from './plan.ts';
import type { OpenTable, Planner } from './planner.ts';

const SHOWN_ROWS = 5;
/** Fewer rows than this for each class may match a column by chance. */
const LEAST_ROWS = 5;

const USES: Record<ColumnUse, string> = {
  feature: 'a feature',
  label: 'the label',
  key: 'the key of the utterance',
  speaker: 'the speaker',
  start: 'the start, in seconds',
  end: 'the end, in seconds',
  duration: 'the duration, in seconds',
  tier: 'the tier',
  unused: 'leaving it out',
};

/** Where nothing is `labelled`, only a doubt that would lose a column is a question. */
export async function decideColumns(planner: Planner, labelled: boolean): Promise<void> {
  const seen = new Set<string>();
  for (const open of planner.tables) {
    const { files, table } = open;
    const header = [files.row.role, ...open.columns.map(({ name }) => foldName(name))].join();
    if (seen.size === seen.add(header).size) continue;
    const columns = labelled ? await withLeaksDoubted(open) : open.columns;
    const path = files.paths[0];
    planner.tablePlans.push({ path, columns, rows: table.layout.rows.slice(0, SHOWN_ROWS) });
    for (const { name, use: likely, reason, options } of columns) {
      const id = `column ${foldName(name)}`;
      if (
        !options ||
        (!labelled && likely !== 'unused') ||
        planner.decisions.some((decision) => decision.id === id)
      )
        continue;
      const choices = options.map((use) => ({ ...columnChoice(name, use), label: USES[use] }));
      planner.decisions.push({
        id,
        title: `Column ${name}`,
        text: `${path}: the column "${name}" ${reason}. What is it for?`,
        choices,
      });
    }
  }
  nameFeatures(planner);
}

function columnChoice(name: string, use: ColumnUse): Omit<Choice, 'label'> {
  return { value: `${name}=${use}`, change: { path: ['frontEnd', 'columns', name], value: use } };
}

/** A choice for each column that could be the label. */
export function labelChoices({ files, table, columns }: OpenTable): Choice[] {
  return possibleLabels(table.layout, columns).map((i) => {
    const values = [...new Set(table.layout.rows.map((row) => row[i]))].slice(0, 3).join(', ');
    const label = `the column "${columns[i].name}" of ${files.paths[0]} (${values}, …)`;
    return { ...columnChoice(columns[i].name, 'label'), label };
  });
}

export function columnText({ columns, files }: OpenTable, use: ColumnUse): string {
  return `the column "${columns[placeOf(columns, use)!].name}" of ${files.paths[0]}`;
}

/** So that other tables' columns, now and when the model is applied, are matched to these by name. */
function nameFeatures(planner: Planner): void {
  const first = planner.tablesWith('feature').find(({ files }) => files.row.stream === MAIN_STREAM);
  if (!first?.table.layout.header || planner.frontEnd.tableColumns) return;
  const names = placesOf(first.columns, 'feature').map((i) => first.columns[i].name);
  if (!names.some(isNumber) && new Set(names).size === names.length)
    planner.frontEnd = { ...planner.frontEnd, tableColumns: names };
}

/** A column that has a number of its own for each class is most likely the label under another name. */
async function withLeaksDoubted({ table, columns }: OpenTable): Promise<Column[]> {
  const label = placeOf(columns, 'label');
  if (label === undefined) return [...columns];
  const leading = (i: number): string[] => table.layout.rows.map((row) => row[i]);
  const suspects = placesOf(columns, 'feature').filter(
    (i) => columns[i].reason === HAS_NUMBERS && pairCount(leading(i), leading(label)) > 0,
  );
  const { texts } = suspects.length > 0 ? await table.read([label, ...suspects]) : { texts: [] };
  const leaks = suspects.filter((_, n) => {
    const classes = pairCount(texts[n + 1]!, texts[0]!);
    return classes > 1 && texts[0]!.length >= LEAST_ROWS * classes;
  });
  const doubt = {
    reason: 'has one number for each class, and so gives the label away',
    options: ['unused', 'feature'],
  } as const;
  return columns.map((column, i) => (leaks.includes(i) ? { ...column, ...doubt } : column));
}

/** How many different values each has, if they correspond one to one; otherwise 0. */
function pairCount(a: readonly string[], b: readonly string[]): number {
  const partners = new Map(a.map((value, row) => [value, b[row]]));
  const correspond =
    a.every((value, row) => partners.get(value) === b[row]) && new Set(b).size === partners.size;
  return correspond ? partners.size : 0;
}

/** The tables and arrays that do not say where their utterances begin. */
export async function keylessFeatures(planner: Planner): Promise<string[]> {
  const keyed = planner.tables.flatMap(({ files, columns }) =>
    columns.some(({ use, options }) => use === 'key' && !options) ? [files] : [],
  );
  const paths: string[] = [];
  for (const files of planner.leading) {
    const isFlat =
      files.format === 'npy'
        ? (await readNpyHeader(await files.open(files.paths[0]))).shape.length === 2
        : files.format === 'table' && !keyed.includes(files);
    if (isFlat) paths.push(...files.paths.slice(0, SET_NAMES.length + 1));
  }
  return paths;
}

export async function decideRows(planner: Planner): Promise<void> {
  const paths = await planner.once(keylessFeatures);
  if (paths.length === 0) return;
  // A few tables with labels of their own are as likely the parts of a set as utterances.
  const byFile = paths.length > (planner.tablesWith('label', 'features').length > 0 ? SET_NAMES.length : 1);
  planner.decide({
    path: ['tableRows'],
    title: 'Rows',
    text: `${paths[0]} does not say where utterances begin. What are its rows?`,
    choices: [
      { value: 'examples', label: 'separate examples, in no order' },
      { value: 'frames', label: 'frames that follow one another in time' },
    ],
    convention: byFile ? { value: 'frames', reason: 'each file is an utterance', implied: true } : undefined,
  });
}
