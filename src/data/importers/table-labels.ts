// Labels from CSV, TSV and .npy files.
import { UserError } from '../../base/errors.ts';
import { groupBy, sum } from '../../base/lists.ts';
import { type TimedLabel, timedLabel } from '../../formats/spans.ts';
import { type Columns, isNumber } from '../../formats/tables/columns.ts';
import { holdsText, isNpy, readNpyHeader, readNpyNumbers, readNpyStrings } from '../../formats/tables/npy.ts';
import { Table } from '../../formats/tables/table.ts';
import type { InputFile, Intake } from '../importer.ts';
import { addTimed, noteUnmatched, type Origin, originsByLabel } from './origins.ts';

type Classes = Int32Array | string[];

/** Whole numbers from 0, however they are spelt, are class numbers. Anything else is a name. */
export function classesOf(name: string, labels: readonly (string | number)[]): Classes {
  const numbers = labels.map((label) =>
    isNumber(String(label)) ? Number(String(label).replace(',', '.')) : NaN,
  );
  if (numbers.some(Number.isNaN) && typeof labels[0] === 'string') return labels.map(String);
  const odd = numbers.findIndex((label) => !Number.isInteger(label));
  if (odd >= 0) {
    throw new UserError(
      `${name}: label ${odd + 1} is ${labels[odd]}, but a class is a whole number or a name.`,
    );
  }
  return numbers.every((label) => label >= 0 && label < 2 ** 31)
    ? Int32Array.from(numbers)
    : numbers.map(String);
}

/** The column so named, or the only one that has no other purpose. */
export function labelColumn({ label, others }: Columns): number | undefined {
  return label ?? (others.length === 1 ? others[0] : undefined);
}

/** `own` is what the file's name ties it to, which serves if its rows have no keys. */
export async function addTableLabels(
  file: InputFile,
  own: Origin | undefined,
  origins: Map<string, Origin>,
  intake: Intake,
): Promise<void> {
  if (isNpy(file.head)) return own && addInOrder(file.name, await npyLabels(file), own, intake);
  const table = await Table.open(file);
  const { key, header, others } = table.columns;
  // With no header, two numbers before a name are its times, as in a label track.
  const { start, end } =
    !header && others.length === 2 ? { start: others[0], end: others[1] } : table.columns;
  const label = labelColumn(table.columns);
  if (label === undefined) throw new UserError(`${file.name}: call the column with the labels "label".`);
  const timed = start !== undefined && end !== undefined;
  const { texts, numbers } = await table.readTimes([key, label], timed ? [start, end] : []);
  const [keys, labels] = [texts[0], texts[1]!];
  if (!keys && !timed) return own && addInOrder(file.name, labels, own, intake);

  const rowsOf = groupBy(labels.keys(), (row) => keys?.[row] ?? '');
  const served = keys ? originsByLabel(origins, rowsOf.keys()) : new Map(own && [['', own]]);
  if (keys) await noteUnmatched(intake, rowsOf.keys(), served);
  if (timed) {
    const spanAt = (row: number): TimedLabel => spanIn(file.name, numbers.data, labels, row);
    for (const [name, origin] of served) await addTimed(intake, origin, rowsOf.get(name)!.map(spanAt));
    return;
  }
  // A header that was not known for one matches no utterance, and must not turn the numbers into names.
  const classes = classesOf(
    file.name,
    [...served.keys()].flatMap((name) => rowsOf.get(name)!.map((row) => labels[row])),
  );
  let next = 0;
  for (const [name, origin] of served)
    await spread(file.name, classes.slice(next, (next += rowsOf.get(name)!.length)), origin, intake);
}

function spanIn(name: string, times: Float64Array, labels: string[], row: number): TimedLabel {
  const [start, end] = times.subarray(2 * row);
  const span = timedLabel(start, end, labels[row]);
  if (span) return span;
  throw new UserError(`${name}: "${labels[row]}" cannot run from ${start} to ${end} seconds. Mend that row.`);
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
  return spread(name, classesOf(name, headed ? labels.slice(1) : labels), origin, intake);
}

function framesOf({ parts }: Origin): number {
  return sum(parts.map(({ frames = NaN }) => frames));
}

/** One label for the whole file, one for each of its utterances, or one for each frame. */
async function spread(name: string, classes: Classes, origin: Origin, intake: Intake): Promise<void> {
  const { parts } = origin;
  if (classes.length === 1 || classes.length === parts.length) {
    for (const [i, { key }] of parts.entries()) {
      await intake.addLabels(key, { kind: 'utterance', label: classes[i % classes.length] });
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
