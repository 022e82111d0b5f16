// Class names, speakers, statistics and weights. Each is applied only if it fits the data in use.
import { unlessUserError } from '../../base/errors.ts';
import { groupsOf } from '../../base/lists.ts';
import type { Matrix } from '../../base/matrix.ts';
import { readClassNames } from '../class-names.ts';
import type { Role } from '../config.ts';
import { baseName, folderOf, keysOf } from '../files/paths.ts';
import type { LabelFacts } from '../kaldi/shapes.ts';
import type { ChosenFeatures } from './choose-features.ts';
import { firstMatrices } from './kaldi-offer.ts';
import { type Entry, passedOver, type Plan, type Source } from './plan.ts';

const NOT_FOR_THESE = 'It is for none of the utterances in use.';
/** Utterances whose mean shows whether CMVN has been applied. */
const SAMPLED_UTTERANCES = 200;

/** Gives the role to those entries that name utterances in use, preferring the ones beside the features. */
export function assignByKeys(plan: Plan, entries: Entry[], role: Role, features: ChosenFeatures[]): void {
  for (const { source, set } of features) {
    // The files of a folder go by their paths here, but speakers are listed by the keys that they will get.
    const inFolder = role === 'utt2spk' && source.entries.some(({ members }) => members.length > 1);
    const keys = inFolder ? new Set(keysOf([...source.names])) : source.names;
    const fitting = entries.filter(({ offer }) => offer.names.some((name) => keys.has(name)));
    const beside = fitting.filter(({ path }) => folderOf(path) === folderOf(source.path));
    plan.assign(beside.length > 0 ? beside : fitting, role, set);
  }
  plan.setAside(entries, NOT_FOR_THESE);
}

/** Voice activity and i-vectors are vectors too, so only the name can say that they are weights. */
export function chooseWeights(plan: Plan, features: ChosenFeatures[]): void {
  const vectors = plan.undecided().filter(({ offer }) => offer.side === 'vectors');
  const named = vectors.filter(({ path, format }) => /weight/i.test(baseName(path)) && format !== 'script');
  const [first, ...others] = groupsOf(named, ({ path }) =>
    baseName(path).replace(/\d+|train|cv|dev|test/g, ''),
  );
  if (others.length === 0) assignByKeys(plan, first ?? [], 'weights', features);
  plan.setAside(vectors, 'If these are frame weights, give the file that role.');
}

export async function chooseCmvn(plan: Plan, features: ChosenFeatures[]): Promise<void> {
  const entries = plan.undecided().filter(({ offer }) => offer.side === 'cmvn');
  const main = features.filter(
    ({ source, main: own }) => source === own && source.offer.features === 'kaldi',
  );
  const width = main[0]?.source.offer.width;
  for (const entry of entries.filter(({ offer }) => offer.width !== width)) {
    const theirs = width === undefined ? 'Kaldi features are not in use' : `the features have ${width}`;
    plan.setAside(
      [entry],
      `It is for ${entry.offer.width} columns and ${theirs}, so it must not be applied.`,
    );
  }
  const fitting = entries.filter(({ reason }) => !reason);
  const chosen = main.map(({ source }) => nearest(fitting, source));
  if (fitting.length === 0) return;
  if (chosen.includes(undefined)) {
    return plan.setAside(
      fitting,
      'It is not plain which statistics serve each set. To apply them, give them the role.',
    );
  }
  const [frames, statistics] = await Promise.all(
    [main[0].source, chosen[0]!].map(async ({ path }) =>
      firstMatrices(await plan.inputs.open(path), plan.inputs, SAMPLED_UTTERANCES),
    ),
  );
  if (isNormalised(frames, statistics))
    return plan.setAside(fitting, 'The features have had their means removed already.');
  main.forEach(({ set }, i) => plan.assign([chosen[i]!], 'cmvn', set));
  plan.setAside(fitting, 'Other statistics lie nearer to the features.');
  plan.frontEnd.cmvn = 'mean';
}

/** A list and its archive are the same statistics, so either will do. */
function nearest(entries: Entry[], source: Source): Entry | undefined {
  const beside = entries.filter(({ path }) => folderOf(path) === folderOf(source.path));
  const named = entries.filter(({ hint }) => hint === source.hint);
  const unnamed = entries.filter(({ hint }) => hint === undefined);
  const isOne = (group: Entry[]): boolean =>
    new Set(group.flatMap((entry) => entry.offer.targets ?? entry.path)).size === 1;
  return [beside, named, unnamed].find((group) => group.length === 1 || isOne(group))?.[0];
}

/** Whether the frames' mean is nearer to zero than to the mean in the statistics. */
function isNormalised(frames: Matrix[], statistics: Matrix[]): boolean {
  const width = statistics[0].cols - 1;
  const [own, stated] = [new Float64Array(width + 1), new Float64Array(width + 1)];
  for (const { rows, data } of frames) {
    data.forEach((value, at) => (own[at % width] += value));
    own[width] += rows;
  }
  for (const { data } of statistics) stated.forEach((_, column) => (stated[column] += data[column]));
  const distance = (share: number): number =>
    Math.hypot(
      ...own.subarray(0, width).map((sum, i) => sum / own[width] - (share * stated[i]) / stated[width]),
    );
  return distance(0) <= distance(1);
}

export async function chooseClassNames(plan: Plan, labels: Source[]): Promise<void> {
  const facts = labels.flatMap(({ offer }) => offer.classes ?? []);
  const mapped = plan.entries.some(({ use }) => use?.role === 'transition-model');
  const fitting = new Map<string, Entry>();
  for (const entry of plan.entries.filter(isNameList)) {
    const names = await readClassNames(await plan.inputs.open(entry.path)).catch(unlessUserError);
    if (!names) continue;
    const fits =
      facts.length > 0 && !mapped && baseName(entry.path) !== 'words.txt' && namesFit(names, facts);
    const twin = fitting.get(names.join(' '));
    if (fits && !twin) fitting.set(names.join(' '), entry);
    entry.reason = twin
      ? `It is the same as ${twin.path}.`
      : `Its ${names.length} names are not those of the labels in use.`;
  }
  const chosen = plan.pick('class names', 'Which file names the classes?', [...fitting.values()]);
  for (const entry of fitting.values()) entry.reason = passedOver(chosen);
  if (chosen) plan.assign([chosen], 'class-names', 'all');
}

/** In a symbol table no two names have one number, unlike in a list of utterances and their classes. */
function isNameList({ format, members, use, offer }: Entry): boolean {
  return (
    !use &&
    members.length === 1 &&
    (format === 'names' || (format === 'pairs' && offer.classes !== undefined))
  );
}

/** Kaldi's symbol 0 is no phone, so labels that use it are pdfs. */
function namesFit(names: string[], facts: LabelFacts[]): boolean {
  const known = new Set(names);
  const used = new Set(facts.flatMap((own) => [...(own.names ?? [])]));
  if (used.size > 0) return 2 * [...used].filter((name) => known.has(name)).length > used.size;
  const highest = Math.max(...facts.map((own) => own.highest ?? Infinity));
  const usesEpsilon = names[0] === '<eps>' && facts.some(({ lowest }) => lowest === 0);
  return !usesEpsilon && highest < names.length && 5 * (highest + 1) >= 4 * names.length;
}
