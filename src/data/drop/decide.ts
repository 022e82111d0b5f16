// The order in which roles are given. Each choice narrows the next.
import { getOrInsert } from '../../base/lists.ts';
import { readSegments } from '../../formats/audio/segments.ts';
import { readLines } from '../../formats/lines.ts';
import type { Format } from '../files/format.ts';
import { baseName, isNote } from '../files/paths.ts';
import { isOpen, type Task } from '../plan/plan.ts';
import { FRAME_SHIFT } from '../plan/times.ts';
import { chooseConfig } from './choose-config.ts';
import { chooseFeatures, type ChosenFeatures, chooseSetOrClass } from './choose-features.ts';
import { chooseLabels } from './choose-labels.ts';
import { chooseClassCounts, chooseLattices, setAsideSequences } from './choose-lattices.ts';
import {
  assignByKeys,
  chooseClassNames,
  chooseCmvn,
  chooseIvectors,
  chooseWeights,
  holdsIvectors,
} from './choose-side-files.ts';
import { chooseTask } from './choose-text.ts';
import { Coverage } from './coverage.ts';
import { NO_DATA } from './items.ts';
import { chooseNoise } from './layouts.ts';
import { type Entry, type Sorting, type Source, sourcesOf, WITHOUT } from './sorting.ts';

/** Kaldi's data folders have these, which read like labels but are not. */
export const BOOKKEEPING = /^(spk2\w+|utt2\w+|reco2\w+)(\.gz)?$/;

/** Any text may read like these. It is taken for data that is damaged only if its name says so too. */
const LOOSE_FORMATS: readonly Format[] = ['archive', 'pairs', 'names', 'table', 'object'];
const DATA_NAME = /ali|label|feat|post|pdf|\.(ark|gz|[ct]sv|jsonl?)$/i;
/** What only recordings need. */
const AUDIO_FORMATS: readonly Format[] = ['other-audio', 'file-list', 'manifest', 'segments'];

export async function decide(sorting: Sorting): Promise<Task> {
  chooseNoise(sorting);
  if (!sorting.forLattices) setAsideSequences(sorting);
  const shifts = sorting.undecided().filter(({ path }) => baseName(path) === FRAME_SHIFT);
  sorting.setAside(shifts, 'It gives the frame period of the features beside it.');
  const named = (start: string): Entry[] =>
    sorting.undecided().filter(({ path }) => baseName(path).startsWith(start));
  const [speakers, copies] = [named('utt2spk'), named('utt2uniq')];
  const ivectors = sorting.undecided().filter(holdsIvectors);
  const open = sorting
    .undecided()
    .filter(
      (entry) => !BOOKKEEPING.test(baseName(entry.path)) && ![...speakers, ...ivectors].includes(entry),
    );
  chooseSetOrClass(sorting, open);
  const recordingOf = await readAllSegments(sorting);
  await addRecordingsOfFiles(sorting);
  const [labels, notes, offered] = (['labels', 'notes', 'features'] as const).map((kind) =>
    sourcesOf(open.filter(({ offer, reason }) => offer[kind] && !reason)),
  );
  const coverage = new Coverage(offered, [...labels, ...notes], recordingOf);
  // A table that labels other files describes them, whatever numbers it has besides.
  const describes = ({ path }: Source): boolean =>
    labels.some((own) => own.path === path && coverage.of(own).size > 0);
  const features = await chooseFeatures(
    sorting,
    offered.filter((source) => !describes(source)),
    labels,
    coverage,
  );
  const used = await chooseLabels(sorting, labels, features, coverage);
  for (const table of notes.filter(({ entries }) => !entries[0].use)) {
    for (const { set } of features.filter(({ source }) => coverage.joins(table, source)))
      sorting.assign(table.entries, 'metadata', set);
  }

  const recordings = features.filter(({ source }) => source.offer.features === 'recording');
  assignByKeys(sorting, sorting.undecided('segments'), 'segments', recordings);
  for (const entry of [...speakers, ...copies]) {
    const names = entry.offer.names.flatMap((key) => [key, recordingOf.get(key) ?? key]);
    entry.offer = { ...entry.offer, names };
  }
  assignByKeys(sorting, speakers, 'utt2spk', features);
  assignByKeys(sorting, copies, 'utt2uniq', features);
  chooseIvectors(sorting, ivectors, features);
  if (used.some(({ entries }) => entries[0].format === 'ctm'))
    sorting.assign(sorting.undecided('channels'), 'reco2file-and-channel', 'all');
  if (sorting.forLattices) {
    chooseLattices(sorting, features);
    chooseClassCounts(sorting);
  } else chooseWeights(sorting, features);
  await chooseCmvn(sorting, features);
  await chooseClassNames(sorting, used);
  await chooseConfig(sorting, features[0]?.source);
  const task = await chooseTask(sorting, features, used);
  confirmUnreadable(sorting, features, used.length > 0);
  return task;
}

/** The recording of each segment. A segments file offers its recordings. */
async function readAllSegments(sorting: Sorting): Promise<Map<string, string>> {
  const recordingOf = new Map<string, string>();
  for (const entry of sorting.undecided('segments')) {
    await sorting.attempt(entry, async (file) => {
      const names = new Set<string>();
      for await (const { key, recording } of readSegments(file)) {
        recordingOf.set(key, recording);
        names.add(recording);
      }
      entry.offer = { names: [...names] };
    });
  }
  return recordingOf;
}

/** A CTM may name a file, and leave it to `reco2file_and_channel` to name the recordings of its channels. */
async function addRecordingsOfFiles(sorting: Sorting): Promise<void> {
  const recordingsOf = new Map<string, string[]>();
  for (const entry of sorting.undecided('channels')) {
    await sorting.attempt(entry, async (file) => {
      for await (const { text } of readLines(file)) {
        const [recording, name] = text.split(/\s+/);
        getOrInsert(recordingsOf, name, () => []).push(recording);
      }
    });
  }
  for (const entry of sorting.undecided('ctm'))
    entry.offer = {
      ...entry.offer,
      names: entry.offer.names.flatMap((name) => recordingsOf.get(name) ?? name),
    };
}

/** Whatever could have been labels, features or audio stops the run if it cannot be read, and does so first. */
function confirmUnreadable(sorting: Sorting, features: ChosenFeatures[], labelled: boolean): void {
  const isBookkeeping = (path: string): boolean => BOOKKEEPING.test(baseName(path));
  const readyMade = features.some(
    ({ source }) => source.offer.features !== 'recording' && source.offer.features !== 'table',
  );
  const matters = ({ path, format, fault }: Entry): boolean => {
    if (!fault || fault === NO_DATA || format.endsWith('config') || isBookkeeping(path) || isNote(path))
      return false;
    if (AUDIO_FORMATS.includes(format)) return !readyMade;
    return !LOOSE_FORMATS.includes(format) || DATA_NAME.test(baseName(path)) || (readyMade && !labelled);
  };
  for (const entry of sorting.entries.filter(matters)) sorting.confirmWithout(entry);
  const faults = sorting.questions.filter(({ id }) => id.startsWith(WITHOUT));
  // Other questions may be there only for want of those files.
  if (faults.some(isOpen))
    sorting.questions = sorting.questions.filter((own) => faults.includes(own) || !isOpen(own));
}
