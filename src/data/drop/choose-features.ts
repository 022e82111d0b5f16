// Decides which features are trained on, and in which sets.
import { MAIN_STREAM, SET_NAMES, type SetName } from '../config.ts';
import { baseName } from '../files/paths.ts';
import type { Coverage } from './coverage.ts';
import { distinctFeatures, type Stream } from './distinct-features.ts';
import { FAMILIES, type Family } from './offer.ts';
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
  const lacksTrain = !hints.has(undefined) && !plan.entries.some(({ hint }) => hint === 'train');
  // A folder called test that is dropped alone is meant to be trained on.
  if (lacksTrain && hints.size === 1) return new Map(sources.map((source) => [source, 'train']));
  const sets = new Map(sources.map((source) => [source, source.hint]));
  const unnamed = sources.filter(({ hint }) => hint === undefined);
  for (const source of unnamed) {
    const isTrain = !hints.has('train') && (source === unnamed[0] || isPiece(source, unnamed.length));
    sets.set(source, isTrain ? 'train' : askSet(plan, source, isTwin(source, sources) ? 'cv' : undefined));
  }
  if (lacksTrain && sources.length > 0) sets.set(sources[0], askSet(plan, sources[0]));
  return sets;
}

/** Folders of recordings, and tables of one utterance each, are dropped class by class and not set by set. */
function isPiece({ offer }: Source, siblings: number): boolean {
  if (offer.features === 'table') return siblings > SET_NAMES.length;
  return !offer.targets && (offer.features === 'recording' || offer.features === 'htk');
}

/** The same name dropped twice, once for far fewer utterances, is a train and a cv set. */
function isTwin(source: Source, [larger, ...others]: Source[]): boolean {
  return (
    others.length === 1 &&
    givenName(larger) === givenName(source) &&
    2 * source.names.size <= larger.names.size
  );
}

function askSet(plan: Plan, source: Source, assumed?: SetName): SetName | undefined {
  const answer = plan.ask(`set ${source.path}`, `Which set is ${source.path}?`, SET_CHOICES, assumed);
  const set = SET_NAMES.find((name) => name === answer);
  if (!set) plan.setAside(source.entries, answer ? 'It was left out.' : AWAITS_ANSWER);
  return set;
}
