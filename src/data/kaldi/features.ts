import { range } from '../../base/lists.ts';
import { type Matrix, rowOf } from '../../base/matrix.ts';
import type { ByteReader } from '../../formats/byte-reader.ts';
import { isSingleObject, readArchive, readObject } from '../../formats/kaldi/archive.ts';
import { readMarker } from '../../formats/kaldi/basic.ts';
import { copyBlock, locateMatrix, readMatrix } from '../../formats/kaldi/matrix.ts';
import { type ScriptEntry, blockOf, isScript, readScript } from '../../formats/kaldi/script.ts';
import { peekValueKind, wrongKind } from '../../formats/kaldi/value-kind.ts';
import { readVector } from '../../formats/kaldi/vectors.ts';
import { MAIN_STREAM } from '../config.ts';
import { keyOf, stemOf } from '../files/paths.ts';
import type { InputFile, Intake, LocatedMatrix } from '../importer.ts';
import { refuseOtherObject } from './objects.ts';
import { ScriptFollower, tableKind } from './table.ts';

/** This many lines of a script are sorted by their place in the archives, so that a shuffled one is read in sweeps. */
const SCRIPT_BATCH = 1 << 15;

type Value = Matrix | LocatedMatrix;

/** Archives and scripts of matrices or of nnet2 examples of either kind, and files of one matrix. */
export async function importKaldiFeatures(file: InputFile, intake: Intake): Promise<void> {
  refuseOtherObject(file, 'features');
  const parse = featureParser(intake);
  if (isSingleObject(file.head)) {
    const key = keyOf(stemOf(file.name.replace(/\.gz$/, '')));
    return intake.addFeatures(key, await readObject(file, parse));
  }
  const kind = await tableKind(file, intake);
  // The readers of examples and lattices stay out of the page's first load.
  if (kind === 'example') return (await import('./examples.ts')).importExamples(file, intake);
  if (kind === 'discriminative-example')
    return (await import('../sequence/examples.ts')).importDiscriminativeExamples(file, intake);
  if (isScript(file.head)) return readListed(file, intake);
  for await (const { key, value } of readArchive(file, parse)) await intake.addFeatures(key, value);
}

/** Parses the values of one file. A binary matrix is only located. A further stream may be of vectors, as one row each. */
function featureParser({ stream }: Intake): (reader: ByteReader) => Value {
  let rowWidth: number | undefined;
  return (reader) => {
    if (isBinaryMatrix(reader)) return locate(reader, true);
    const kind = peekValueKind(reader);
    const binary = readMarker(reader);
    if (binary && kind === 'vector' && stream !== MAIN_STREAM) return rowOf(readVector(reader, true));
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
  const located = Array<Value | undefined>(entries.length);
  const byPlace = range(entries.length).sort((i, j) => {
    const [a, b] = [entries[i], entries[j]];
    return a.path === b.path ? a.offset - b.offset : a.path < b.path ? -1 : 1;
  });
  for (const i of byPlace) located[i] = await follower.read(entries[i], locateIfBinary);
  const parse = featureParser(intake);
  for (const [i, entry] of entries.entries()) {
    const value = located[i] ?? (await follower.read(entry, parse));
    await intake.addFeatures(entry.key, follower.ranged(value, entry, cut));
  }
}

function locateIfBinary(reader: ByteReader): LocatedMatrix | undefined {
  return isBinaryMatrix(reader) ? locate(reader, false) : undefined;
}

function cut(value: Value, entry: ScriptEntry): Value {
  const block = blockOf(entry, value);
  return 'data' in value ? copyBlock(value, block) : { ...value, ...block };
}
