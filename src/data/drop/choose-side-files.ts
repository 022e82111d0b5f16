// Class names, speakers, statistics and weights. Each is applied only if it fits the data in use.
import { unlessUserError } from '../../base/errors.ts';
import { groupsOf } from '../../base/lists.ts';
import type { Matrix } from '../../base/matrix.ts';
import { readClassNames } from '../class-names.ts';
import { MAIN_STREAM, type Role } from '../config.ts';
import { baseName, folderOf, keysOf } from '../files/paths.ts';
import type { LabelFacts } from '../kaldi/shapes.ts';
import type { ChosenFeatures } from './choose-features.ts';
import { firstMatrices } from './kaldi-offer.ts';
import { type Entry, passedOver, sharedCount, type Sorting, type Source, sourcesOf } from './sorting.ts';

const IVECTORS = 'ivector';
const NOT_FOR_THESE = 'It is for none of the utterances in use.';
/** Utterances whose mean shows whether CMVN has been applied. */
const SAMPLED_UTTERANCES = 200;

/** Gives the role to those entries that name utterances in use, preferring the ones beside the features. */
export function assignByKeys(
  sorting: Sorting,
  entries: Entry[],
  role: Role,
  features: ChosenFeatures[],
): void {
  for (const { source, set } of features) {
    // The files of a folder go by their paths here, but speakers are listed by the keys that they will get.
    const inFolder = role === 'utt2spk' && source.entries.some(({ members }) => members.length > 1);
    const keys = inFolder ? new Set(keysOf([...source.names])) : source.names;
    const fitting = entries.filter(({ offer }) => offer.names.some((name) => keys.has(name)));
    const beside = fitting.filter(({ path }) => folderOf(path) === folderOf(source.path));
    sorting.assign(beside.length > 0 ? beside : fitting, role, set);
  }
  sorting.setAside(entries, NOT_FOR_THESE);
}

export function holdsIvectors({ path, offer }: Entry): boolean {
  return /[ix]vector/i.test(baseName(path)) && (offer.side === 'vectors' || offer.features === 'kaldi');
}

/** Those that go by utterance, and through their list if they have one. */
export function chooseIvectors(sorting: Sorting, entries: Entry[], features: ChosenFeatures[]): void {
  const listed = new Set(entries.flatMap(({ offer }) => offer.targets ?? []));
  const sources = sourcesOf(entries.filter(({ path }) => !listed.has(path)));
  const main = features.filter(({ stream }) => stream === MAIN_STREAM);
  const fitting = main.map(({ source }) =>
    sources.filter(({ names }) => sharedCount(names, source.names) > 0),
  );
  if (main.length > 0 && fitting.every((own) => own.length > 0)) {
    const wanted = sorting.model?.streams.some(({ name }) => name === IVECTORS);
    const choices = [
      { value: 'use', label: `a further stream, "${IVECTORS}"` },
      { value: 'leave', label: 'left out' },
    ];
    const answer = sorting.ask(
      { id: IVECTORS, title: 'I-vectors', text: 'Is the network to have the i-vectors?', choices },
      {
        answer: wanted === false ? 'leave' : 'use',
        reason: sorting.model ? 'as in the model' : 'every set has them',
      },
    );
    for (const [i, { set }] of answer === 'use' ? main.entries() : []) {
      const chosen = sorting.pick(
        `${set} ${IVECTORS}`,
        `Which are the i-vectors of the ${set} set?`,
        fitting[i],
      );
      if (chosen) sorting.assign(chosen.entries, 'features', set, IVECTORS);
    }
  }
  sorting.setAside(
    entries,
    'Its vectors are not wanted, are read through a list, or are not there for every set.',
  );
}

/** Voice activity is a vector too, so only the name can say that they are weights. */
export function chooseWeights(sorting: Sorting, features: ChosenFeatures[]): void {
  const vectors = sorting.undecided().filter(({ offer }) => offer.side === 'vectors');
  const named = vectors.filter(({ path, format }) => /weight/i.test(baseName(path)) && format !== 'script');
  const [first, ...others] = groupsOf(named, ({ path }) =>
    baseName(path).replace(/\d+|train|cv|dev|test/g, ''),
  );
  if (others.length === 0) assignByKeys(sorting, first ?? [], 'weights', features);
  sorting.setAside(vectors, 'If these are frame weights, give the file that role.');
}

export async function chooseCmvn(sorting: Sorting, features: ChosenFeatures[]): Promise<void> {
  const entries = sorting.undecided().filter(({ offer }) => offer.side === 'cmvn');
  const main = features.filter(
    ({ source, main: own }) => source === own && source.offer.features === 'kaldi',
  );
  const width = main[0]?.source.offer.width;
  for (const entry of entries.filter(({ offer }) => offer.width !== width)) {
    const theirs = width === undefined ? 'Kaldi features are not in use' : `the features have ${width}`;
    sorting.setAside(
      [entry],
      `It is for ${entry.offer.width} columns and ${theirs}, so it must not be applied.`,
    );
  }
  const fitting = entries.filter(({ reason }) => !reason);
  const chosen = main.map(({ source }) => nearest(fitting, source));
  if (fitting.length === 0) return;
  if (chosen.includes(undefined)) {
    return sorting.setAside(
      fitting,
      'It is not plain which statistics serve each set. To apply them, give them the role.',
    );
  }
  const [frames, statistics] = await Promise.all(
    [main[0].source, chosen[0]!].map(async ({ path }) =>
      firstMatrices(await sorting.inputs.open(path), sorting.inputs, SAMPLED_UTTERANCES),
    ),
  );
  const recorded = sorting.model?.frontEnd.cmvn;
  const [apply, reason] = recorded
    ? [recorded !== 'none', `the model was trained ${recorded === 'none' ? 'without' : 'with'} them`]
    : isNormalised(frames, statistics)
      ? [false, 'the features have had their means removed already']
      : [true, 'the features still have their means'];
  const choices = [
    { value: 'apply', label: 'the statistics are applied' },
    { value: 'leave', label: 'the statistics are not applied' },
  ];
  const question = { id: 'cmvn', title: 'CMVN', text: 'Are the CMVN statistics to be applied?', choices };
  if (sorting.ask(question, { answer: apply ? 'apply' : 'leave', reason }) === 'leave')
    return sorting.setAside(fitting, apply ? 'It was left out.' : `It is not applied: ${reason}.`);
  main.forEach(({ set }, i) => sorting.assign([chosen[i]!], 'cmvn', set));
  sorting.setAside(fitting, 'Other statistics lie nearer to the features.');
  if (!recorded || recorded === 'none') sorting.frontEnd.cmvn = 'mean';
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

export async function chooseClassNames(sorting: Sorting, labels: Source[]): Promise<void> {
  const facts = labels.flatMap(({ offer }) => offer.classes ?? []);
  const mapped = sorting.entries.some(({ use }) => use?.role === 'transition-model');
  const fitting = new Map<string, Entry>();
  let isPlain = true;
  for (const entry of sorting.entries.filter(isNameList)) {
    const names = await readClassNames(await sorting.inputs.open(entry.path)).catch(unlessUserError);
    if (!names) continue;
    const fits =
      facts.length > 0 && !mapped && baseName(entry.path) !== 'words.txt' && namesFit(names, facts);
    const twin = fitting.get(names.join(' '));
    if (fits && !twin) fitting.set(names.join(' '), entry);
    if (fits)
      isPlain &&=
        baseName(entry.path) === 'phones.txt' ||
        facts.some((own) => own.names ?? own.highest === names.length - 1);
    entry.reason = twin
      ? `It is the same as ${twin.path}.`
      : `Its ${names.length} names are not those of the labels in use.`;
  }
  // Numbers that stop short of a list's end may be numbers of something else.
  const rivals = [...fitting.values(), ...(isPlain ? [] : [{ path: 'none' }])];
  const picked = sorting.pick('class names', 'Which file names the classes?', rivals);
  const chosen = [...fitting.values()].find((entry) => entry === picked);
  for (const entry of fitting.values())
    entry.reason = picked && !chosen ? 'It was left out.' : passedOver(chosen);
  if (chosen) sorting.assign([chosen], 'class-names', 'all');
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
