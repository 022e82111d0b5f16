// Decides which features are trained on, and in which sets.
import { sum } from '../../base/lists.ts';
import { firstFew } from '../../base/units.ts';
import { MAIN_STREAM, SET_NAMES, type SetName } from '../config.ts';
import { folderOf } from '../files/paths.ts';
import type { Coverage } from './coverage.ts';
import { distinctFeatures, type Stream } from './distinct-features.ts';
import { FAMILIES, type Family } from './offer.ts';
import { AWAITS_ANSWER, type Entry, type Sorting, type Source } from './sorting.ts';

export interface ChosenFeatures extends Stream {
  readonly set: SetName;
}

const FAMILY_NAMES: Record<Family, string> = {
  kaldi: 'Kaldi features',
  htk: 'HTK features',
  examples: 'nnet2 examples',
  table: 'tables',
  recording: 'recordings',
};
const SET_CHOICES = [
  ...SET_NAMES.map((set) => ({ value: set, label: set })),
  { value: 'none', label: 'leave it out' },
];

export async function chooseFeatures(
  sorting: Sorting,
  sources: Source[],
  labels: Source[],
  coverage: Coverage,
): Promise<ChosenFeatures[]> {
  const isLabelled = (source: Source): boolean =>
    Boolean(source.offer.selfLabelled) || labels.some((label) => coverage.joins(label, source));
  const having = (family: Family): Source[] => sources.filter(({ offer }) => offer.features === family);
  const family = chooseFamily(sorting, sources, isLabelled);
  for (const { entries } of sources.filter(({ offer }) => offer.features !== family)) {
    const others =
      family && `The ${FAMILY_NAMES[family]} are used instead. To train on this, give it without them.`;
    sorting.setAside(entries, others ?? AWAITS_ANSWER);
  }
  if (!family) return [];

  const labelled = having(family).filter(isLabelled);
  // Features that are plainly the train or cv set stay, so that the check says that their labels are missing.
  const listed = new Set(labelled.flatMap(({ offer }) => offer.targets ?? []));
  const isWanted = (source: Source): boolean =>
    labelled.length === 0 ||
    labelled.includes(source) ||
    source.storage.some((path) => !source.offer.targets && listed.has(path)) ||
    (source.hint !== undefined &&
      source.hint !== 'test' &&
      !labelled.some(({ hint }) => hint === source.hint));
  for (const { entries } of having(family).filter((source) => !isWanted(source))) {
    sorting.setAside(entries, 'None of the labels are for its utterances.');
  }
  const streams = await distinctFeatures(sorting, having(family).filter(isWanted));
  const sets = chooseSets(
    sorting,
    streams.filter(({ stream }) => stream === MAIN_STREAM).map(({ source }) => source),
  );
  return streams.flatMap((stream) => {
    const set = sets.get(stream.main);
    if (set) sorting.assign(stream.source.entries, 'features', set, stream.stream);
    else sorting.setAside(stream.source.entries, 'It has no set.');
    return set ? [{ ...stream, set }] : [];
  });
}

/** Kaldi's and HTK's features are made from recordings, and examples from features. A table may be anything. */
function chooseFamily(
  sorting: Sorting,
  sources: Source[],
  isLabelled: (source: Source) => boolean,
): Family | undefined {
  const labelled = sources.filter(isLabelled);
  // Recordings need no label files, for their paths may say their classes.
  const usable = sources.filter(
    (source) =>
      labelled.includes(source) ||
      source.offer.features === 'recording' ||
      (labelled.length === 0 && source.offer.features !== 'table'),
  );
  const pool = usable.length > 0 ? usable : sources;
  const has = (family: Family): boolean => pool.some(({ offer }) => offer.features === family);
  const made = has('kaldi') || has('htk');
  const perRecording = pool.some(
    ({ offer, storage }) => offer.features === 'table' && storage.length > SET_NAMES.length,
  );
  const lesser: Partial<Record<Family, boolean>> = {
    examples: made,
    recording: made || has('examples') || perRecording,
  };
  const rivals = FAMILIES.filter((family) => has(family) && !lesser[family]);
  if (rivals.length < 2) return rivals[0];
  const size = (family: Family): number =>
    sum(pool.map(({ offer, names }) => (offer.features === family ? (offer.rows ?? names.size) : 0)));
  const choices = rivals
    .sort((a, b) => size(b) - size(a))
    .map((family) => {
      const paths = pool.filter(({ offer }) => offer.features === family).map(({ path }) => path);
      return { value: family, label: `the ${FAMILY_NAMES[family]} (${firstFew(paths, 2)})` };
    });
  return sorting.ask({ id: 'features', title: 'Features', text: 'Which are to be trained on?', choices }) as
    Family | undefined;
}

/** Where folders may be classes, "test" may be one of the words. */
export function chooseSetOrClass(sorting: Sorting, entries: readonly Entry[]): void {
  if (entries.some(({ offer }) => offer.labels)) return;
  for (const entry of entries.filter(({ asClass, offer }) => asClass && offer.features)) {
    const folder = folderOf(entry.members[0]);
    const choices = [
      { value: 'class', label: 'a class, like the folders beside it' },
      { value: 'set', label: `the ${entry.hint} set` },
    ];
    const answer = sorting.ask({
      id: `folder ${folder}`,
      title: folder,
      text: `Is ${folder} a class or a set?`,
      choices,
    });
    if (answer === 'class') entry.hint = entry.asClass!.hint;
    else if (!answer) sorting.setAside([entry], AWAITS_ANSWER);
  }
}

/** `sources` come largest first. */
function chooseSets(sorting: Sorting, sources: Source[]): Map<Source, SetName | undefined> {
  const hints = new Set(sources.map(({ hint }) => hint));
  const lacksTrain = !hints.has(undefined) && !sorting.entries.some(({ hint }) => hint === 'train');
  // A folder called test that is dropped alone is meant to be trained on.
  if (lacksTrain && hints.size === 1) return new Map(sources.map((source) => [source, 'train']));
  const sets = new Map(sources.map((source) => [source, source.hint]));
  const unnamed = sources.filter(({ hint }) => hint === undefined);
  for (const source of unnamed) {
    const isTrain = !hints.has('train') && (source === unnamed[0] || isPiece(source, unnamed.length));
    sets.set(source, isTrain ? 'train' : askSet(sorting, source));
  }
  if (lacksTrain && sources.length > 0) sets.set(sources[0], askSet(sorting, sources[0]));
  return sets;
}

/** Folders of recordings, and tables of one utterance each, are dropped class by class and not set by set. */
function isPiece({ offer }: Source, siblings: number): boolean {
  if (offer.features === 'table') return siblings > SET_NAMES.length;
  return !offer.targets && (offer.features === 'recording' || offer.features === 'htk');
}

function askSet(sorting: Sorting, { path, entries }: Source): SetName | undefined {
  const answer = sorting.ask({
    id: `set ${path}`,
    title: path,
    text: `Which set is ${path}?`,
    choices: SET_CHOICES,
  });
  const set = SET_NAMES.find((name) => name === answer);
  if (!set) sorting.setAside(entries, answer ? 'It was left out.' : AWAITS_ANSWER);
  return set;
}
