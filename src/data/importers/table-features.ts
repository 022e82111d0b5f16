// Features from CSV, TSV and .npy files.
import type { ByteSource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import type { Matrix } from '../../base/matrix.ts';
import { readNpyHeader, readNpyNumbers } from '../../formats/tables/npy.ts';
import { Table } from '../../formats/tables/table.ts';
import { MAIN_STREAM } from '../config.ts';
import type { Intake } from '../importer.ts';
import { type Column, columnsOf, foldName, placeOf, placesOf } from './columns.ts';
import type { Part } from './origins.ts';
import { classNamesOf } from './table-labels.ts';

/** Rows are frames, and those in a run with one key are an utterance. */
export async function addCsv(key: string, file: ByteSource, intake: Intake): Promise<Part[]> {
  const table = await Table.open(file);
  const columns = columnsOf(table.layout, 'features', intake.frontEnd);
  const { texts, numbers } = await table.read(
    (['key', 'label', 'speaker'] as const).map((use) => placeOf(columns, use)),
    featureColumns(file.name, columns, intake.frontEnd.tableColumns),
  );
  const [ownKeys, labels, speakers] = texts;
  const separate = intake.frontEnd.tableRows === 'examples';
  const keyOf = (row: number): string => ownKeys?.[row] ?? (separate ? `${key}-${row + 1}` : key);
  // Label files take the place of a label column.
  const classes = labels && intake.labelFiles === 0 ? classNamesOf(file.name, labels) : undefined;
  const { rows, cols } = numbers;
  const parts: Part[] = [];
  for (let first = 0, end = 1; first < rows; first = end++) {
    const own = keyOf(first);
    while (end < rows && keyOf(end) === own) end++;
    const data = numbers.data.subarray(first * cols, end * cols);
    await intake.addFeatures(
      own,
      { rows: end - first, cols, data },
      { speaker: speakers && foldName(speakers[first]) },
    );
    if (classes) await intake.addLabels(own, { kind: 'frames', classes: classes.slice(first, end) });
    parts.push({ key: own, frames: end - first });
  }
  return parts;
}

/** Named columns are taken in the order of the first training table, however this one has them. */
function featureColumns(name: string, columns: readonly Column[], wanted: readonly string[] = []): number[] {
  const others = placesOf(columns, 'feature');
  if (others.length === 0) throw new UserError(`${name} has no columns of features. Is it labels?`);
  const places = new Map(others.map((i) => [foldName(columns[i].name), i]));
  const found = wanted.flatMap((column) => places.get(foldName(column)) ?? []);
  // A table that shares no name is of another stream.
  if (found.length === 0) return others;
  const missing = wanted.find((column) => !places.has(foldName(column)));
  if (missing === undefined) return found;
  throw new UserError(`${name} lacks the column "${missing}", which the front end takes. Add it.`);
}

/** An array of frames by columns, or of utterances by frames by columns. */
export async function addNpy(key: string, file: ByteSource, intake: Intake): Promise<Part[]> {
  const header = await readNpyHeader(file);
  // In a further stream, a vector is one row.
  const shape =
    header.shape.length === 1 && intake.stream !== MAIN_STREAM ? [1, ...header.shape] : header.shape;
  if (shape.length < 2 || shape.length > 3) {
    throw new UserError(
      `${file.name} has the shape (${shape.join(', ')}). Features are (frames, columns) or ` +
        '(utterances, frames, columns): reshape the array, or give it as labels.',
    );
  }
  const separate = shape.length === 2 && intake.frontEnd.tableRows === 'examples';
  const [rows, cols] = [separate ? 1 : shape.at(-2)!, shape.at(-1)!];
  const parts: Part[] = [];
  for await (const values of readNpyNumbers(file, header, rows * cols)) {
    for (let at = 0; at < values.length; at += rows * cols) {
      const own = separate || shape.length === 3 ? `${key}-${parts.length + 1}` : key;
      const frames: Matrix = { rows, cols, data: values.subarray(at, at + rows * cols) };
      await intake.addFeatures(own, frames);
      parts.push({ key: own, frames: rows });
    }
  }
  return parts;
}
