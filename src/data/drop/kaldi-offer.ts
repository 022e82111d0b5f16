import { UserError } from '../../base/errors.ts';
import type { Matrix } from '../../base/matrix.ts';
import { isSingleObject, readArchive, readObject } from '../../formats/kaldi/archive.ts';
import { copyBlock } from '../../formats/kaldi/matrix.ts';
import { blockOf, readScript } from '../../formats/kaldi/script.ts';
import { peekValueKind, type ValueKind } from '../../formats/kaldi/value-kind.ts';
import type { InputFiles } from '../files/input-files.ts';
import { baseName } from '../files/paths.ts';
import type { InputFile } from '../importer.ts';
import { readFileList } from '../importers/file-lists.ts';
import { ClassRange, readAnyMatrix, readShape, readShapes, sequenceKind } from '../kaldi/shapes.ts';
import { readTable, tableKind } from '../kaldi/table.ts';
import type { Item } from './items.ts';
import { openTargets } from './list-offer.ts';
import type { Offer } from './offer.ts';

/** Entries whose values are looked at. */
const SAMPLED_ENTRIES = 500;
const CONTENTS: Partial<Record<ValueKind, string>> = {
  integers: 'alignments',
  integer: 'single numbers',
  posteriors: 'posteriors',
  vector: 'vectors',
  lattice: 'lattices',
  example: 'nnet2 examples',
  'discriminative-example': 'nnet2 discriminative examples',
};

export async function kaldiOffer(item: Item, inputs: InputFiles, signal?: AbortSignal): Promise<Offer> {
  if (item.format === 'object') {
    const file = await inputs.sample(item.path);
    const kind = await readObject(file, peekValueKind);
    const [matrix] = kind === 'matrix' ? await firstMatrices(file, inputs, 1) : [];
    const cmvn = matrix && isCmvn(matrix);
    return cmvn ? { side: 'cmvn', names: [], width: matrix.cols - 1 } : { names: [] };
  }
  const isList = item.format === 'script';
  const file = await (isList ? inputs.open(item.path) : inputs.sample(item.path));
  const script = isList ? await scriptFacts(file, inputs) : undefined;
  if ((await tableKind(file, inputs)) === 'recording') {
    const { entries } = (await readFileList(await inputs.open(item.path), inputs))!;
    return {
      features: 'recording',
      names: entries.map(({ key }) => key),
      byKey: true,
      targets: script?.targets,
      detail: 'recordings',
    };
  }
  const kind = await sequenceKind(file, inputs);
  if (!kind) return tableOffer(isList ? file : await inputs.open(item.path), script, inputs, signal);
  const facts = { targets: script?.targets, detail: CONTENTS[kind] };
  if (kind === 'lattice') return { ...facts, sequences: 'lattices', names: [] };
  return { ...facts, sequences: 'examples', features: 'examples', names: [item.path], selfLabelled: true };
}

type ScriptFacts = Pick<Offer, 'names' | 'targets' | 'ranged'>;

async function tableOffer(
  file: InputFile,
  script: ScriptFacts | undefined,
  inputs: InputFiles,
  signal?: AbortSignal,
): Promise<Offer> {
  const shapes = await takeFrom(readShapes(file, inputs), SAMPLED_ENTRIES);
  const first = shapes.map(({ value }) => value).find((shape) => shape.length > 0);
  if (!first) throw new UserError('It has no entries with values.');
  const detail = CONTENTS[first.kind];
  if (first.kind === 'example')
    return { features: 'examples', names: [file.name], selfLabelled: true, detail };

  const facts = { ...(script ?? { names: await archiveKeys(file, signal) }), byKey: true, detail };
  // Whole numbers in brackets may as well be voice activity, or weights.
  const isAlignment = first.classes && /ali|label|pdf|phone|target/i.test(baseName(file.name));
  if (first.kind === 'vector' && !isAlignment) return { ...facts, side: 'vectors' };
  if (first.kind !== 'matrix') {
    const single = shapes.every(({ value }) => value.length <= 1);
    if (first.kind === 'words' && !single && !shapes.some(({ value }) => value.repeats)) {
      return { ...facts, detail: 'words', labels: 'utterances', sentences: true };
    }
    const range = new ClassRange();
    for (const { value } of shapes) range.add(value);
    return { ...facts, labels: single ? 'utterances' : 'frames', classes: range.facts() };
  }
  const [matrix] = await firstMatrices(file, inputs, 1);
  if (isCmvn(matrix)) return { ...facts, side: 'cmvn', width: matrix.cols - 1, detail: 'CMVN statistics' };
  return { ...facts, features: 'kaldi', width: first.width };
}

function isCmvn({ rows, cols, data }: Matrix): boolean {
  return (
    rows === 2 &&
    data[cols - 1] >= 1 &&
    data[2 * cols - 1] === 0 &&
    data.subarray(cols).every((sum) => sum >= 0)
  );
}

export async function firstMatrices(file: InputFile, inputs: InputFiles, count: number): Promise<Matrix[]> {
  if (isSingleObject(file.head)) return [await readObject(file, readAnyMatrix)];
  const entries = readTable(file, inputs, readAnyMatrix, (matrix, entry) =>
    copyBlock(matrix, blockOf(entry, matrix)),
  );
  return (await takeFrom(entries, count)).map(({ value }) => value);
}

async function takeFrom<T>(items: AsyncIterable<T>, count: number): Promise<T[]> {
  const taken: T[] = [];
  for await (const item of items) if (taken.push(item) >= count) break;
  return taken;
}

async function archiveKeys(file: InputFile, signal?: AbortSignal): Promise<string[]> {
  const keys: string[] = [];
  for await (const { key } of readArchive(file, readShape)) {
    signal?.throwIfAborted();
    keys.push(key);
  }
  return keys;
}

async function scriptFacts(file: InputFile, inputs: InputFiles): Promise<ScriptFacts> {
  const names: string[] = [];
  const paths = new Set<string>();
  let ranged = false;
  for await (const { key, path, rows, cols } of readScript(file)) {
    names.push(key);
    paths.add(path);
    ranged ||= Boolean(rows ?? cols);
  }
  return { names, ranged, targets: (await openTargets(paths, file, inputs)).map(({ name }) => name) };
}
