// Real folders hold the same utterances several times: as archive and list, in subsets, packed and unpacked.
import { getOrInsert, sampleEvenly } from '../../base/lists.ts';
import type { Matrix } from '../../base/matrix.ts';
import { isNumber } from '../../formats/tables/layout.ts';
import { MAIN_STREAM } from '../config.ts';
import { TailIndex, withoutEnding } from '../files/paths.ts';
import { firstMatrices } from './kaldi-offer.ts';
import { setNamedBy, wordsIn } from './set-hint.ts';
import { AWAITS_ANSWER, passedOver, type Sorting, sharedCount, type Source } from './sorting.ts';

export interface Stream {
  readonly source: Source;
  readonly stream: string;
  /** The source of the main stream for the same utterances. */
  readonly main: Source;
}

const BOTH = 'both';
const COMPARED_FILES = 20;

/** What is left when each utterance is there once in each stream, largest first. */
export async function distinctFeatures(sorting: Sorting, sources: Source[]): Promise<Stream[]> {
  const kept: Stream[] = [];
  const isText = new Map<Source, boolean>();
  for (const source of sources)
    isText.set(source, !(await sorting.inputs.sample(source.entries[0].members[0])).head.includes(0));
  const ordered = withoutLeaks(sorting, withoutListed(sorting, sources)).sort(
    (a, b) =>
      b.names.size - a.names.size ||
      Number(!a.hint) - Number(!b.hint) ||
      Number(isText.get(a)) - Number(isText.get(b)) ||
      a.path.length - b.path.length,
  );
  for (const source of ordered) {
    const rivals = kept.filter(
      (other) => other.source.hint === source.hint || !other.source.hint || !source.hint,
    );
    const relations = await Promise.all(rivals.map((other) => relationOf(sorting, source, other.source)));
    const copied = rivals[relations.indexOf('copy')];
    const rival = rivals[relations.indexOf('rival')];
    if (copied)
      sorting.setAside(source.entries, `Its utterances are in ${copied.source.path} too, which is used.`);
    else if (!rival) kept.push({ source, stream: MAIN_STREAM, main: source });
    else settleRivalry(sorting, kept, rival.main, source);
  }
  return kept.filter(({ source }) => !source.entries[0].reason);
}

function settleRivalry(sorting: Sorting, kept: Stream[], main: Source, source: Source): void {
  const choices = [main, source].map(({ path, offer }) => ({
    value: path,
    label: offer.width ? `${path} (${offer.width} columns)` : path,
  }));
  const answer = sorting.ask({
    id: `features ${source.path}`,
    title: 'Features',
    text: `${main.path} and ${source.path} are different features of the same utterances. Which are to be used?`,
    choices: [...choices, { value: BOTH, label: 'both, as two streams' }],
  });
  if (answer === BOTH) kept.push({ source, stream: streamName(source, main), main });
  else if (answer !== source.path)
    sorting.setAside(source.entries, answer ? passedOver(main) : AWAITS_ANSWER);
  else {
    sorting.setAside(main.entries, passedOver(source));
    kept.splice(0, kept.length, ...kept.filter((stream) => stream.main !== main), {
      source,
      stream: MAIN_STREAM,
      main: source,
    });
  }
}

/** The words that tell it from the main stream, which are the same in every set. */
function streamName(source: Source, main: Source): string {
  const common = new Set(wordsIn(main.path));
  const own = new Set(wordsIn(source.path).filter((word) => !common.has(word) && !setNamedBy(word)));
  return [...own].join('-') || `width-${source.offer.width}`;
}

/** Files that a list leads to are read through it, unless the list is merely the whole of one archive. */
function withoutListed(sorting: Sorting, sources: Source[]): Source[] {
  const lists = sources.filter(({ offer }) => offer.targets);
  const listsOf = new Map<string, Source[]>();
  for (const list of lists)
    for (const target of list.storage) getOrInsert(listsOf, target, () => []).push(list);
  return sources.filter((source) => {
    const own = source.offer.targets
      ? []
      : [...new Set(source.storage.flatMap((path) => listsOf.get(path) ?? []))];
    const isWhole = ({ names, offer }: Source): boolean =>
      !offer.ranged && names.size === source.names.size && sharedCount(names, source.names) === names.size;
    const standsAlone =
      Boolean(source.offer.byKey) && own.some(isWhole) && own.every(({ hint }) => hint === source.hint);
    // Lists of a folder's cv and test files leave the rest of it to be trained on.
    const isRest =
      source.hint === undefined &&
      source.offer.features === 'recording' &&
      lists.every(({ hint }) => hint === 'cv' || hint === 'test');
    if (own.length === 0 || standsAlone || isRest) return true;
    sorting.setAside(source.entries, `It is read through ${own[0].path}.`);
    return false;
  });
}

/** Kaldi keeps data/train beside the train_tr90 and train_cv10 that it was split into. */
function withoutLeaks(sorting: Sorting, sources: Source[]): Source[] {
  const held = sources.filter(({ hint }) => hint === 'cv' || hint === 'test');
  const leakOf = (source: Source): Source | undefined =>
    held.find((other) => sharedCount(other.names, source.names) > 0);
  const training = sources.filter((source) => !held.includes(source));
  const clean = training.filter((source) => !leakOf(source));
  return sources.filter((source) => {
    const leak = training.includes(source) && leakOf(source);
    if (!leak || !clean.some((other) => sharedCount(other.names, source.names) > 0)) return true;
    sorting.setAside(source.entries, `It includes utterances of ${leak.path}, which must not be trained on.`);
    return false;
  });
}

/** How a source stands to one that is at least as large. */
async function relationOf(
  sorting: Sorting,
  source: Source,
  other: Source,
): Promise<'copy' | 'rival' | 'apart'> {
  if (
    !source.offer.byKey &&
    !source.offer.targets &&
    !other.offer.targets &&
    source.offer.features !== 'table'
  ) {
    return relationOfFolders(sorting, source, other);
  }
  if (source.offer.features === 'recording' && Boolean(source.offer.targets) !== Boolean(other.offer.targets))
    return 'apart';
  const shared = sharedCount(source.names, other.names);
  // Tables of one kind that number their rows each start again at 1.
  const areNumbered =
    source.offer.features === 'table' &&
    source.offer.width === other.offer.width &&
    source.offer.names.every(isNumber);
  if (2 * shared <= source.names.size || areNumbered) return 'apart';
  const storage = new Set(other.storage);
  const sameStorage =
    source.storage.some((path) => storage.has(path)) && source.offer.ranged === other.offer.ranged;
  if (
    shared === source.names.size &&
    (sameStorage || source.storage.every((path) => storage.has(path) && !source.offer.ranged))
  )
    return 'copy';
  if (source.offer.features !== 'kaldi' || shared < source.names.size) return 'rival';
  const [[a], [b]] = await Promise.all(
    [source, other].map(async ({ path }) =>
      firstMatrices(await sorting.inputs.open(path), sorting.inputs, 1),
    ),
  );
  return areClose(a, b) ? 'copy' : 'rival';
}

/** Within the error of compression. */
function areClose(a: Matrix, b: Matrix): boolean {
  const size = a.data.reduce((largest, value) => Math.max(largest, Math.abs(value)), 0);
  return (
    a.rows === b.rows &&
    a.cols === b.cols &&
    a.data.every((value, i) => Math.abs(value - b.data[i]) <= size / 100)
  );
}

/** Folders of different recordings often repeat names, so only equal bytes make a copy. */
async function relationOfFolders(
  sorting: Sorting,
  source: Source,
  other: Source,
): Promise<'copy' | 'rival' | 'apart'> {
  const index = new TailIndex([...other.names]);
  const pathOf = new Map(other.storage.map((path) => [withoutEnding(path), path]));
  let equal = true;
  for (const path of sampleEvenly(source.storage, COMPARED_FILES)) {
    const { paths } = index.best(withoutEnding(path));
    if (paths.length !== 1) return 'apart';
    const [a, b] = [await sorting.inputs.sample(path), await sorting.inputs.sample(pathOf.get(paths[0])!)];
    equal &&= a.size === b.size && a.head.every((byte, i) => byte === b.head[i]);
  }
  if (equal) return 'copy';
  // Features of another width cannot be more utterances of the same stream.
  return source.offer.width === other.offer.width ? 'apart' : 'rival';
}
