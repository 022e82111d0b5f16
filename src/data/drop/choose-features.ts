// Decides which features are trained on, and in which sets.
import { MAIN_STREAM, SET_NAMES, type SetName } from '../config.ts';
import type { Coverage } from './coverage.ts';
import { distinctFeatures, type Stream } from './distinct-features.ts';
import { FAMILIES, type Family } from './offer.ts';
import { baseName } from './paths.ts';
import { AWAITS_ANSWER, type Plan, type Source } from './plan.ts';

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
/** With no labels yet, a table among recordings is more likely a note about them. */
const UNLABELLED_ORDER: readonly Family[] = ['kaldi', 'htk', 'recording', 'table'];
const SET_CHOICES = [
  ...SET_NAMES.map((set) => ({ value: set, label: set })),
  { value: 'none', label: 'leave it out' },
];

export async function chooseFeatures(
  plan: Plan,
  sources: Source[],
  labels: Source[],
  coverage: Coverage,
): Promise<ChosenFeatures[]> {
  const isLabelled = (source: Source): boolean =>
    Boolean(source.offer.selfLabelled) || labels.some((label) => coverage.joins(label, source));
  const having = (family: Family): Source[] => sources.filter(({ offer }) => offer.features === family);
  const family =
    FAMILIES.find((own) => having(own).some(isLabelled)) ??
    UNLABELLED_ORDER.find((own) => having(own).length > 0);
  if (!family) return [];
  for (const { entries } of sources.filter(({ offer }) => offer.features !== family)) {
    plan.setAside(
      entries,
      `The ${FAMILY_NAMES[family]} are used instead. To train on this, give it without them.`,
    );
  }
  const labelled = having(family).filter(isLabelled);
  // Features that are plainly the train or cv set stay, so that the check says that their labels are missing.
  const isWanted = (source: Source): boolean =>
    labelled.length === 0 ||
    labelled.includes(source) ||
    (source.hint !== undefined &&
      source.hint !== 'test' &&
      !labelled.some(({ hint }) => hint === source.hint));
  for (const { entries } of having(family).filter((source) => !isWanted(source))) {
    plan.setAside(entries, 'None of the labels are for its utterances.');
  }
  const streams = await distinctFeatures(plan, having(family).filter(isWanted));
  const sets = setsOf(
    plan,
    streams.filter(({ stream }) => stream === MAIN_STREAM).map(({ source }) => source),
  );
  return streams.flatMap((stream) => {
    const set = sets.get(stream.main);
    if (set) plan.assign(stream.source.entries, 'features', set, stream.stream);
    else plan.setAside(stream.source.entries, 'It has no set.');
    return set ? [{ ...stream, set }] : [];
  });
}

/** A browser calls the second feats.ark "feats (1).ark". */
function givenName({ path }: Source): string {
  return baseName(path).replace(/ \(\d+\)/, '');
}

/** `sources` come largest first. */
function setsOf(plan: Plan, sources: Source[]): Map<Source, SetName | undefined> {
  const hints = new Set(sources.map(({ hint }) => hint));
  // A folder called test that is dropped alone is meant to be trained on.
  if (hints.size === 1 && !hints.has(undefined) && !plan.entries.some(({ hint }) => hint === 'train')) {
    return new Map(sources.map((source) => [source, 'train']));
  }
  const sets = new Map(sources.map((source) => [source, source.hint]));
  const unnamed = sources.filter(({ hint }) => hint === undefined);
  const isFolder = ({ offer }: Source): boolean =>
    !offer.targets &&
    offer.features !== 'kaldi' &&
    offer.features !== 'examples' &&
    !offer.selfLabelled &&
    offer.features !== 'table';
  for (const source of unnamed) {
    const manyTables = source.offer.features === 'table' && unnamed.length > 3;
    if (!hints.has('train') && (source === unnamed[0] || isFolder(source) || manyTables)) {
      sets.set(source, 'train');
      continue;
    }
    // The same names dropped twice, the second time for far fewer utterances, are a train and a cv set.
    const twin =
      sources.length === 2 &&
      givenName(sources[0]) === givenName(source) &&
      2 * source.names.size <= sources[0].names.size;
    const answer = plan.ask(
      `set ${source.path}`,
      `Which set is ${source.path}?`,
      SET_CHOICES,
      twin ? 'cv' : undefined,
    );
    sets.set(
      source,
      SET_NAMES.find((set) => set === answer),
    );
    if (!sets.get(source)) plan.setAside(source.entries, answer ? 'It was left out.' : AWAITS_ANSWER);
  }
  return sets;
}
