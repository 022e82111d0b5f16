import { UserError } from '../../base/errors.ts';
import { groupBy, groupsOf, range } from '../../base/lists.ts';
import { readObject } from '../../formats/kaldi/archive.ts';
import { quote } from '../../formats/kaldi/basic.ts';
import { readTransitionModel, type TransitionModel } from '../../formats/kaldi/transition-model.ts';
import { readClassNames } from '../class-names.ts';
import { type ClassSources, ClassTable, classCountOf } from '../class-table.ts';
import { type DataFile, MAIN_STREAM, type Role } from '../config.ts';
import type { InputFiles } from '../files/input-files.ts';
import type { InputFile, Labels } from '../importer.ts';
import { ivectorPeriod } from '../kaldi/ivector-period.ts';
import { readWeights } from '../kaldi/labels.ts';
import { readOriginals, readSpeakers } from '../kaldi/speakers.ts';
import { readTable } from '../kaldi/table.ts';
import { type Receiver, SetFiles, type Setting } from '../set-files.ts';
import { SetIndex } from './set-index.ts';

/**
 * Reads all the files of a set once. Its lattices are read only if there are `transitions` for them. Its transcripts
 * are left to `label`.
 */
export async function buildIndex(
  files: SetFiles,
  classes: ClassTable,
  transitions?: TransitionModel,
  label?: (index: SetIndex) => Promise<void>,
): Promise<SetIndex> {
  const index = new SetIndex(files.set, files.inputs.scratch, classes, files.setting.data);
  if (transitions) {
    const { LatticeStore } = await import('../sequence/lattice-store.ts');
    index.lattices = new LatticeStore(index, transitions, files.inputs.scratch);
  }
  const features = files
    .listed('features')
    .toSorted((a, b) => +(b.stream === MAIN_STREAM) - +(a.stream === MAIN_STREAM));
  const [main = [], ...others] = groupsOf(features, ({ stream }) => stream);
  for (const file of main) await importInto(index, files, file);
  for await (const file of files.each('utt2spk')) {
    index.hasSpeakerFile = true;
    await readSpeakers(file, (key, speaker) => {
      const utterance = index.keys.find(key);
      if (utterance >= 0) index.setSpeaker(utterance, speaker);
    });
  }
  for (const rows of others) await importStream(index, files, rows);
  // The index keeps its own copy of everything else, so what is unpacked on the way can go.
  const passing = new SetFiles(files.set, files.setting, files.inputs.fork(), files.origins);
  try {
    for (const file of passing.listed('labels')) await importInto(index, passing, file);
    for (const file of passing.listed('metadata')) await passing.import(file, receiverFor(index, file));
    await index.lattices?.import(passing);
    for await (const file of passing.each('weights')) {
      for await (const { key, value } of readTable(file, passing.inputs, readWeights))
        await index.addWeights(key, value);
    }
    for await (const file of passing.each('utt2uniq')) {
      await readOriginals(file, (key, original) => {
        const utterance = index.keys.find(key);
        if (utterance >= 0) index.setOriginal(utterance, original);
      });
    }
  } finally {
    await passing.inputs.close();
  }
  await label?.(index);
  await index.finish();
  return index;
}

/** The classes are common to all sets, so class names and a transition model serve them all. */
export async function buildClassTable(
  { data, frontEnd: { letterCase } }: Setting,
  inputs: InputFiles,
  given: Pick<ClassSources, 'fixed' | 'renewable' | 'reserved'>,
): Promise<ClassTable> {
  const readAll = <T>(role: Role, read: (file: InputFile) => Promise<T>): Promise<T | undefined> =>
    readAgreeing(
      data.files.filter((file) => file.role === role),
      async (path) => read(await inputs.open(path)),
    );
  const names = await readAll('class-names', readClassNames);
  const transitions = await readAll('transition-model', async (file) => {
    return (await readObject(file, readTransitionModel))[data.transitionIdsAs];
  });
  if (names && transitions && data.transitionIdsAs === 'pdfs' && names.length !== classCountOf(transitions)) {
    throw new UserError(
      `The ${names.length} class names are not those of the model's ${classCountOf(transitions)} pdfs. ` +
        'Leave them out, or choose phones under “Transition-ids become”.',
    );
  }
  return new ClassTable({ ...given, names, transitions, letterCase });
}

async function readAgreeing<T>(
  files: DataFile[],
  read: (path: string) => Promise<T>,
): Promise<T | undefined> {
  if (files.length === 0) return undefined;
  const first = await read(files[0].path);
  for (const { path, role } of files.slice(1)) {
    if (String(await read(path)) === String(first)) continue;
    throw new UserError(
      `${files[0].path} and ${path} differ, and both have the role ${role}. Keep one of them.`,
    );
  }
  return first;
}

/** A further stream. A single vector serves its utterance or its speaker's, and is passed over if the set has neither. */
async function importStream(index: SetIndex, files: SetFiles, rows: DataFile[]): Promise<void> {
  const [{ stream, path }] = rows;
  const bySpeaker = groupBy(range(index.keys.size), (utterance) => index.speakerOf(utterance));
  const addFeatures: Receiver['addFeatures'] = async (key, features, details) => {
    if (features.rows !== 1 || index.keys.find(key) >= 0)
      return index.addFeatures(stream, key, features, details);
    index.received++;
    for (const utterance of bySpeaker.get(key) ?? [])
      await index.addFeatures(stream, index.keys.get(utterance), features);
  };
  for (const file of rows) await importInto(index, files, file, { ...receiverFor(index, file), addFeatures });
  index.align(stream, await ivectorPeriod(path, files.inputs));
}

async function importInto(
  index: SetIndex,
  files: SetFiles,
  file: DataFile,
  receiver = receiverFor(index, file),
): Promise<void> {
  const before = index.received;
  await files.import(file, files.setting.frontEnd.text ? asText(receiver) : receiver);
  const { garbled } = index.classes;
  if (garbled)
    throw new UserError(
      `${file.path}: the label ${quote(garbled)} is not UTF-8 text. Save the file as UTF-8.`,
    );
  if (index.received === before && file.set !== 'all') index.findings.add('empty-file', file.path);
}

/** Whatever form the labels were read in, they are the words that were said. */
function asText(receiver: Receiver): Receiver {
  const textOf = (labels: Labels): string | undefined => {
    if (labels.kind === 'transcript') return labels.text;
    if (labels.kind === 'utterance') return labels.label;
    if (labels.kind === 'timed') return labels.spans.map(({ name }) => name).join(' ');
    return labels.kind === 'frames' ? labels.classes.join(' ') : undefined;
  };
  return {
    ...receiver,
    async addLabels(key, labels) {
      const text = textOf(labels);
      if (text === undefined) return receiver.skip(key, 'its labels are posteriors, and not text');
      await receiver.addLabels(key, { kind: 'transcript', text });
    },
  };
}

function receiverFor(index: SetIndex, file: DataFile): Receiver {
  return {
    addFeatures: (key, features, details) => index.addFeatures(file.stream, key, features, details),
    addLabels: (key, labels) => index.addLabels(key, labels, file.set === 'all'),
    addSpeaker(key, speaker) {
      const utterance = index.keys.find(key);
      if (utterance >= 0) index.setSpeaker(utterance, speaker);
    },
    has: (key) => index.keys.find(key) >= 0,
    keys: () => index.keys.all(),
    skip(key, problem) {
      const utterance = file.role === 'features' ? index.keys.add(key) : index.keys.find(key);
      if (utterance >= 0) index.skip(utterance, 'unreadable', problem);
    },
  };
}
