// Labels from CSV, TSV and .npy files.
import { UserError } from '../../base/errors.ts';
import { groupBy, sum } from '../../base/lists.ts';
import { type TimedLabel, timedLabel } from '../../formats/spans.ts';
import { isNumber } from '../../formats/tables/layout.ts';
import { holdsText, isNpy, readNpyHeader, readNpyNumbers, readNpyStrings } from '../../formats/tables/npy.ts';
import { Table } from '../../formats/tables/table.ts';
import type { InputFile, Intake } from '../importer.ts';
import { columnsOf, foldName, placeOf } from './columns.ts';
import { addTimed, noteUnmatched, type Origin, originIndexOf } from './origins.ts';

/** A table's labels are names, numbers too: a whole number is the same name however it is spelt. */
export function classNamesOf(name: string, labels: readonly (string | number)[]): string[] {
  const names = labels.map(String);
  if (!names.every(isNumber)) return names;
  return names.map((label, row) => {
    if (/^\d+$/.test(label)) return label;
    const number = Number(label.replace(',', '.').replace('−', '-'));
    if (Number.isInteger(number)) return String(number);
    throw new UserError(`${name}: label ${row + 1} is ${label}, but a class is a whole number or a name.`);
  });
}

/** Its speakers, and its labels if they are wanted. `own` is what the file's name ties it to, if its rows have no keys. */
export async function addTable(
  file: InputFile,
  withLabels: boolean,
  own: Origin | undefined,
  intake: Intake,
): Promise<void> {
  if (isNpy(file.head))
    return withLabels && own ? addInOrder(file.name, await npyLabels(file), own, intake) : undefined;
  const cells = await readCells(file, withLabels, intake);
  if (!cells) return;
  const { keys, labels, speakers, tiers, spanAt } = cells;
  if (labels && !keys && !spanAt && own) await addInOrder(file.name, labels, own, intake);
  if (!keys && !spanAt && !speakers) return;

  const rowsOf = groupBy((labels ?? speakers!).keys(), (row) => keys?.[row] ?? '');
  const served = keys ? originIndexOf(intake).pair(rowsOf.keys()) : new Map(own && [['', own]]);
  if (labels && keys) await noteUnmatched(intake, rowsOf.keys(), served);
  if (spanAt) {
    const inTier = (row: number): boolean => !tiers || tiers[row] === (intake.frontEnd.tier ?? tiers[0]);
    for (const [name, origin] of served)
      await addTimed(intake, origin, rowsOf.get(name)!.filter(inTier).map(spanAt));
  } else if (labels && keys) {
    const used = [...served.keys()].flatMap((name) => rowsOf.get(name)!.map((row) => labels[row]));
    const classes = intake.frontEnd.text ? used : classNamesOf(file.name, used);
    let next = 0;
    for (const [name, origin] of served)
      await addClasses(file.name, classes.slice(next, (next += rowsOf.get(name)!.length)), origin, intake);
  }
  for (const [name, { parts }] of speakers ? served : [])
    for (const { key } of parts) intake.addSpeaker(key, foldName(speakers![rowsOf.get(name)!.at(-1)!]));
}

/** Those of a table's columns that it has and that are wanted. */
interface Cells extends Partial<Record<'keys' | 'labels' | 'speakers' | 'tiers', string[]>> {
  /** Present if the labels have times. */
  readonly spanAt?: (row: number) => TimedLabel;
}

/** Nothing if there are neither labels nor speakers to be had. */
async function readCells(
  file: InputFile,
  withLabels: boolean,
  { frontEnd }: Intake,
): Promise<Cells | undefined> {
  const table = await Table.open(file);
  const columns = columnsOf(table.layout, 'labels', frontEnd);
  const [key, speaker] = [placeOf(columns, 'key'), placeOf(columns, 'speaker')];
  const [label, tier, start, end, duration] = (['label', 'tier', 'start', 'end', 'duration'] as const).map(
    (use) => (withLabels ? placeOf(columns, use) : undefined),
  );
  if (!withLabels && speaker === undefined) return undefined;
  if (withLabels && label === undefined)
    throw new UserError(`${file.name}: call the column with the labels "label".`);
  const timed = start !== undefined && (end ?? duration) !== undefined;
  const { texts, numbers } = await table.readTimes(
    [key, label, speaker, tier],
    timed ? [start, (end ?? duration)!] : [],
  );
  const [keys, labels, speakers, tiers] = texts;
  const spanAt = (row: number): TimedLabel => {
    const [from, to] = numbers.data.subarray(2 * row);
    return spanOf(file.name, from, end === undefined ? from + to : to, labels![row]);
  };
  return { keys, labels, speakers, tiers, spanAt: timed ? spanAt : undefined };
}

function spanOf(name: string, start: number, end: number, label: string): TimedLabel {
  const span = timedLabel(start, end, label);
  if (span) return span;
  throw new UserError(`${name}: "${label}" cannot run from ${start} to ${end} seconds. Mend that row.`);
}

async function npyLabels(file: InputFile): Promise<(string | number)[]> {
  const header = await readNpyHeader(file);
  if (holdsText(header)) return readNpyStrings(file, header);
  const labels: number[] = [];
  for await (const block of readNpyNumbers(file, header, 1)) for (const label of block) labels.push(label);
  return labels;
}

/** A lone column's header looks like a label, but it is one too many and never comes again. */
function addInOrder(
  name: string,
  labels: (string | number)[],
  origin: Origin,
  intake: Intake,
): Promise<void> {
  const fits = [origin.parts.length, framesOf(origin)].includes(labels.length - 1);
  const headed = fits && !isNumber(String(labels[0])) && labels.lastIndexOf(labels[0]) === 0;
  const names = classNamesOf(name, headed ? labels.slice(1) : labels);
  // An array with a number for each frame is an alignment, as in Kaldi's archives.
  const isAlignment = typeof labels[0] === 'number' && labels.length > origin.parts.length;
  return addClasses(name, isAlignment ? Int32Array.from(names, Number) : names, origin, intake);
}

function framesOf({ parts }: Origin): number {
  return sum(parts.map(({ frames = NaN }) => frames));
}

/** One label for the whole file, one for each of its utterances, or one for each frame. */
async function addClasses(
  name: string,
  classes: Int32Array | string[],
  origin: Origin,
  intake: Intake,
): Promise<void> {
  const { parts } = origin;
  if (classes.length === 1 || classes.length === parts.length) {
    for (const [i, { key }] of parts.entries()) {
      await intake.addLabels(key, { kind: 'utterance', label: String(classes[i % classes.length]) });
    }
    return;
  }
  if (parts.length === 1) return intake.addLabels(parts[0].key, { kind: 'frames', classes });
  if (classes.length !== framesOf(origin)) {
    throw new UserError(
      `${name} has ${classes.length} labels, but ${origin.name} has ${parts.length} utterances of ` +
        `${framesOf(origin)} frames in all. Give one class for each utterance or each frame, not one-hot rows.`,
    );
  }
  let next = 0;
  for (const { key, frames } of parts) {
    await intake.addLabels(key, { kind: 'frames', classes: classes.slice(next, (next += frames!)) });
  }
}
