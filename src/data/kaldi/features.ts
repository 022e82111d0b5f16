import { UserError } from '../../base/errors.ts';
import type { Matrix } from '../../base/matrix.ts';
import { type ByteReader, placed } from '../../formats/byte-reader.ts';
import { isSingleObject, readArchive, readObject } from '../../formats/kaldi/archive.ts';
import { readMarker } from '../../formats/kaldi/basic.ts';
import { type DiscriminativeExample, readDiscriminativeExample } from '../../formats/kaldi/degs.ts';
import { type Example, readExample } from '../../formats/kaldi/examples.ts';
import { locateMatrix, readMatrix } from '../../formats/kaldi/matrix.ts';
import type { Block } from '../../formats/kaldi/matrix-types.ts';
import { type ScriptEntry, blockOf, isScript, readScript } from '../../formats/kaldi/script.ts';
import { peekValueKind, wrongKind } from '../../formats/kaldi/value-kind.ts';
import type { Importer, InputFile, Intake, LocatedMatrix } from '../importer.ts';
import { addExample } from './examples.ts';
import { refuseOtherObject } from './objects.ts';
import { ScriptFollower } from './table.ts';

/** This many lines of a script are sorted by their place in the archives, so that a shuffled one is read in sweeps. */
const SCRIPT_BATCH = 1 << 15;

type Value = Matrix | LocatedMatrix | Example | DiscriminativeExample;

/** Archives and scripts of matrices or of nnet2 examples of either kind, and files of one matrix. */
export const kaldiFeatures: Importer = {
  accepts: () => true,
  async read(file, intake) {
    refuseOtherObject(file, 'features');
    if (isScript(file.head)) return readListed(file, intake);
    const parse = featureParser();
    if (isSingleObject(file.head)) return add(stemOf(file.name), await readObject(file, parse), file, intake);
    for await (const { key, value } of readArchive(file, parse)) await add(key, value, file, intake);
  },
};

function add(key: string, value: Value, file: InputFile, intake: Intake): Promise<void> {
  // Every archive numbers its discriminative examples from 0.
  if ('lattice' in value) {
    const name = `${key} of ${file.name}`;
    return import('../sequence/examples.ts').then((own) => own.addDiscriminativeExample(name, value, intake));
  }
  return 'labels' in value ? addExample(key, value, intake) : intake.addFeatures(key, value);
}

function stemOf(path: string): string {
  return path
    .replace(/^.*\//, '')
    .replace(/\.gz$/, '')
    .replace(/(?<=.)\.[^.]*$/, '')
    .replace(/\s/g, '_');
}

/** Parses the values of one file. A binary matrix is only located. */
function featureParser(): (reader: ByteReader) => Value {
  let rowWidth: number | undefined;
  return (reader) => {
    if (isBinaryMatrix(reader)) return locate(reader, true);
    const kind = peekValueKind(reader);
    if (kind === 'discriminative-example') return readDiscriminativeExample(reader);
    const binary = readMarker(reader);
    if (kind === 'example') return readExample(reader, binary);
    const bracketed =
      !binary && (kind === 'matrix' || kind === 'vector' || (kind === 'empty' && reader.peek() > 0x0d));
    if (!bracketed) throw wrongKind(kind, 'features');
    const matrix = readMatrix(reader, false);
    // In text a vector and a matrix of one row look alike, but only vectors differ in length.
    if (kind === 'vector' && (rowWidth ??= matrix.cols) !== matrix.cols) throw wrongKind(kind, 'features');
    return matrix;
  };
}

/** `FM`, `DM` and the forms of `CM` are the only values whose second letter is M. */
function isBinaryMatrix(reader: ByteReader): boolean {
  return reader.peek() === 0 && reader.peek(1) === 0x42 && reader.peek(3) === 0x4d;
}

function locate(reader: ByteReader, withBytes: boolean): LocatedMatrix {
  readMarker(reader);
  const stored = locateMatrix(reader);
  const { source, at, position } = reader;
  const held = withBytes && at <= reader.bytes.length;
  const bytes = held ? reader.bytes.subarray(at - (position - stored.offset), at) : undefined;
  return { source, stored, firstRow: 0, firstCol: 0, rows: stored.rows, cols: stored.cols, bytes };
}

async function readListed(script: InputFile, intake: Intake): Promise<void> {
  const batch: ScriptEntry[] = [];
  for await (const entry of readScript(script)) {
    if (batch.push(entry) === SCRIPT_BATCH) await readBatch(script, batch.splice(0), intake);
  }
  await readBatch(script, batch, intake);
}

async function readBatch(script: InputFile, entries: ScriptEntry[], intake: Intake): Promise<void> {
  const follower = new ScriptFollower(script, intake);
  const located = new Map<ScriptEntry, Value | undefined>();
  const byPlace = entries.toSorted((a, b) =>
    a.path === b.path ? a.offset - b.offset : a.path < b.path ? -1 : 1,
  );
  for (const entry of byPlace) located.set(entry, await follower.read(entry, locateIfBinary));
  const parse = featureParser();
  for (const entry of entries) {
    const value = located.get(entry) ?? (await follower.read(entry, parse));
    await add(entry.key, entry.rows || entry.cols ? cut(value, entry, script) : value, script, intake);
  }
}

function locateIfBinary(reader: ByteReader): LocatedMatrix | undefined {
  return isBinaryMatrix(reader) ? locate(reader, false) : undefined;
}

function cut(value: Value, entry: ScriptEntry, script: InputFile): Value {
  try {
    if ('frames' in value) throw new UserError('an example cannot have a range.');
    const block = blockOf(entry, value);
    return 'data' in value ? copyBlock(value, block) : { ...value, ...block };
  } catch (error) {
    throw placed(error, `${script.name}, line ${entry.line}, key ${entry.key}`);
  }
}

function copyBlock(matrix: Matrix, { firstRow, rows, firstCol, cols }: Block): Matrix {
  const data = new Float32Array(rows * cols);
  for (let row = 0; row < rows; row++) {
    const start = (firstRow + row) * matrix.cols + firstCol;
    data.set(matrix.data.subarray(start, start + cols), row * cols);
  }
  return { rows, cols, data };
}
