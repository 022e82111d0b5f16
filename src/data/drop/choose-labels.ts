// Decides which labels each set is trained on, and which transition model they need.
import { readObject } from '../../formats/kaldi/archive.ts';
import { readTransitionModel } from '../../formats/kaldi/transition-model.ts';
import { SET_NAMES, type SetName } from '../config.ts';
import { baseName, commonFolder, endingOf, folderOf } from '../files/paths.ts';
import { ruleName } from '../importers/path-rule.ts';
import type { ChosenFeatures } from './choose-features.ts';
import type { Coverage } from './coverage.ts';
import { type Entry, passedOver, type Sorting, sharedCount, type Source } from './sorting.ts';

const FRAMES_FIRST = 'There are labels for each frame, which come first.';

/** Gives the sources that are used. */
export async function chooseLabels(
  sorting: Sorting,
  sources: Source[],
  features: ChosenFeatures[],
  coverage: Coverage,
): Promise<Source[]> {
  const covers = (labels: Source, set: SetName): boolean =>
    features.some((own) => own.set === set && coverage.joins(labels, own.source));
  const unfit = sorting.forLattices ? sources.filter((labels) => !holdsTransitionIds(labels)) : [];
  sorting.setAside(
    unfit.flatMap(({ entries }) => entries),
    'Sequence training needs alignments of transition-ids.',
  );
  if (sorting.fixed.labelFrom !== undefined) {
    unfit.push(...sources);
    sorting.setAside(
      sources.flatMap(({ entries }) => entries),
      `The labels are to come from ${ruleName(sorting.fixed.labelFrom)}.`,
    );
  }
  // Every set must have labels of one kind.
  const inUse = sources.filter(
    (labels) => !unfit.includes(labels) && SET_NAMES.some((set) => covers(labels, set)),
  );
  const isText = sorting.task === 'transcripts';
  const isFirst = ({ offer }: Source): boolean =>
    isText ? offer.sentences === true : offer.labels === 'frames';
  for (const labels of inUse.some(isFirst)
    ? inUse.filter((own) => !isFirst(own) && (isText || own.offer.sentences))
    : []) {
    unfit.push(labels);
    sorting.setAside(labels.entries, isText ? 'There are transcripts, which come first.' : FRAMES_FIRST);
  }
  const chosen = new Set<Source>();
  for (const set of SET_NAMES) {
    const fitting = sources.filter((labels) => covers(labels, set) && !unfit.includes(labels));
    // Sets may number their utterances alike, so labels that name another set serve only where these have none.
    const own = fitting.some(({ hint }) => hint === set)
      ? fitting.filter(({ hint }) => !hint || hint === set)
      : fitting;
    for (const labels of distinctLabels(sorting, own, set, coverage)) {
      sorting.assign(labels.entries, 'labels', set);
      chosen.add(labels);
    }
  }
  const reason =
    features.length > 0
      ? 'It has labels for none of the utterances in use.'
      : 'There are no features for it yet.';
  sorting.setAside(
    sources.filter(({ offer }) => !offer.features).flatMap(({ entries }) => entries),
    reason,
  );
  const examples = features.map(({ source }) => source).filter(({ offer }) => offer.sequences);
  await chooseModel(sorting, [...[...chosen].filter(holdsTransitionIds), ...examples]);
  return [...chosen];
}

/** Kaldi's scripts give that name to nothing else. */
function holdsTransitionIds({ path, offer }: Source): boolean {
  return offer.classes?.transitionIds ?? /^ali\.\d+(\.gz)?$/.test(baseName(path));
}

/** One of every group that labels the same utterances. */
function distinctLabels(sorting: Sorting, sources: Source[], set: SetName, coverage: Coverage): Source[] {
  const groups: Source[][] = [];
  const firstGroupOf = new Map<string, number>();
  for (const source of sources) {
    let group = groups.length;
    for (const name of coverage.of(source)) group = Math.min(group, firstGroupOf.get(name) ?? group);
    for (const name of coverage.of(source)) firstGroupOf.set(name, group);
    (groups[group] ??= []).push(source);
  }
  return groups.flatMap((group, number) => {
    const rivals = withoutLesser(sorting, group, coverage);
    const id = number === 0 ? `${set} labels` : `${set} labels ${number + 1}`;
    const chosen = sorting.pick(id, `Several files label the ${set} set. Which is to be learnt?`, rivals);
    sorting.setAside(
      rivals.filter((rival) => rival !== chosen).flatMap(({ entries }) => entries),
      passedOver(chosen),
    );
    return chosen ?? [];
  });
}

function withoutLesser(sorting: Sorting, group: Source[], coverage: Coverage): Source[] {
  let left = group.toSorted((a, b) => Number(Boolean(a.offer.targets)) - Number(Boolean(b.offer.targets)));
  for (const source of left.toReversed()) {
    for (const other of left.filter((candidate) => candidate !== source)) {
      // Alignment fails on a few utterances, and those are no reason to fall back on transcripts.
      const asFull = sharedCount(coverage.of(source), coverage.of(other)) >= 0.9 * coverage.of(source).size;
      const reason = asFull ? whyLesser(source, other) : undefined;
      if (!reason) continue;
      sorting.setAside(source.entries, reason);
      left = left.filter((candidate) => candidate !== source);
      break;
    }
  }
  return left;
}

function whyLesser(source: Source, other: Source): string | undefined {
  const [own, others] = [source.offer.classes?.first, other.offer.classes?.first];
  const sameStart =
    own !== undefined && others !== undefined && source.offer.names[0] === other.offer.names[0];
  if (
    other.offer.labels === 'frames' &&
    (source.offer.labels === 'utterances' || baseName(source.path) === 'text')
  ) {
    return FRAMES_FIRST;
  }
  if (
    source.offer.targets?.includes(other.path) ||
    (sameStart && String(own) === String(others) && own.length > 1)
  ) {
    return `It has the same labels as ${other.path}.`;
  }
  if (sameStart && holdsTransitionIds(source) && !holdsTransitionIds(other) && determines(own, others)) {
    return `It is the same alignment as ${other.path}, in transition-ids.`;
  }
  const isTimit = endingOf(other.path) === '.phn' && endingOf(source.path) === '.txt';
  return isTimit ? 'It gives sentences, not classes.' : undefined;
}

/** Whether equal ids always go with equal classes. */
function determines(ids: Int32Array, classes: Int32Array): boolean {
  const classOf = new Map(Array.from(ids, (id, t) => [id, classes[t]]));
  return ids.length === classes.length && ids.every((id, t) => classOf.get(id) === classes[t]);
}

async function chooseModel(sorting: Sorting, alignments: Source[]): Promise<void> {
  const models = sorting.undecided('transition-model');
  if (alignments.length === 0)
    return sorting.setAside(models, 'The labels in use are not transition-ids, so need no model.');
  const nearness = ({ path }: Entry): number =>
    2 * commonFolder([path, alignments[0].path]).length +
    Number(baseName(path) === 'final.mdl') +
    2 * Number(folderOf(path) === folderOf(alignments[0].path));
  const fitting: Entry[] = [];
  for (const model of models) {
    const read = await sorting.attempt(model, (file) => readObject(file, readTransitionModel));
    if (read && alignments.every(({ offer }) => (offer.classes?.highest ?? 0) < read.pdfs.length))
      fitting.push(model);
    else sorting.setAside([model], 'It has fewer transition-ids than the alignments use.');
  }
  const nearest = Math.max(...fitting.map(nearness));
  const chosen = sorting.pick(
    'model',
    'Which model made the alignments?',
    fitting.filter((model) => nearness(model) === nearest),
  );
  if (chosen) sorting.assign([chosen], 'transition-model', 'all');
  sorting.setAside(fitting, passedOver(chosen));
}
