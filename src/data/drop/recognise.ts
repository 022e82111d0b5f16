// Gives each dropped file a role and a set, or a reason why it has none, and asks where the files leave a choice.
import { UserError } from '../../base/errors.ts';
import type { FileHost } from '../../base/host.ts';
import { formatCount } from '../../base/units.ts';
import { readSegments } from '../../formats/audio/segments.ts';
import { NETWORK_FORMATS } from '../../formats/model-format.ts';
import type { DataFile } from '../config.ts';
import { doubtAbout } from '../importers/settle.ts';
import { withBundles } from './bundle-host.ts';
import { chooseConfig } from './choose-config.ts';
import { type ChosenFeatures, chooseFeatures } from './choose-features.ts';
import { chooseLabels } from './choose-labels.ts';
import { chooseClassCounts, chooseLattices, setAsideSequences } from './choose-lattices.ts';
import { chooseClassNames, chooseCmvn, chooseWeights, assignByKeys } from './choose-side-files.ts';
import { Coverage } from './coverage.ts';
import { type Format, FORMATS } from './format.ts';
import { collectItems } from './items.ts';
import { AmbiguousPath } from './locate.ts';
import { type Offer, offerOf } from './offer.ts';
import { baseName } from './paths.ts';
import { AWAITS_ANSWER, type Entry, Plan, rowOf, sourcesOf } from './plan.ts';
import type { Drop, DropOptions, DroppedFile } from './types.ts';

/** Kaldi's data folders have these, which read like labels but are not. */
const BOOKKEEPING = /^(spk2\w+|utt2\w+|reco2\w+|lexiconp?\.txt)(\.gz)?$/;
const OFFERS = new WeakMap<FileHost, Map<string, Offer>>();
const NO_USE: Partial<Record<Format, string>> = {
  'other-audio': 'Convert it to WAV, for example with sox or ffmpeg.',
  nerv: 'It holds parameters, not data.',
  recipe: 'It describes a run and names its own data. Open it as the project.',
  ...Object.fromEntries(Object.keys(NETWORK_FORMATS).map((format) => [format, 'It is a model, not data.'])),
};

/**
 * Looks at all that has been dropped so far: files, folders and bundles. The result
 * does not depend on the order of dropping. With one lasting `BundleHost`, bundles and archives are read only once.
 */
export async function recognise(
  paths: readonly string[],
  files: FileHost,
  options: DropOptions = {},
): Promise<Drop> {
  const host = withBundles(files);
  try {
    const entries = (await collectItems(paths, host, options)).map((item): Entry => ({
      ...item,
      offer: { names: [] },
      reason: item.fault,
    }));
    const plan = new Plan(entries, host, options);
    try {
      await readOffers(plan, options);
      await decide(plan);
    } finally {
      await plan.inputs.close();
    }
    return { files: entries.map(describe), questions: plan.questions, frontEnd: plan.frontEnd };
  } finally {
    if (host !== files) await host.close();
  }
}

/** The rows of a drop as a project stores them. */
export function dataFilesOf({ files }: Pick<Drop, 'files'>): DataFile[] {
  return files.map(({ format: _format, description: _description, reason: _reason, ...file }) => file);
}

async function readOffers(plan: Plan, { signal, onProgress }: DropOptions): Promise<void> {
  const entries = plan.undecided();
  for (const [done, entry] of entries.entries()) {
    signal?.throwIfAborted();
    onProgress?.(done, entries.length);
    await readOffer(plan, entry, signal);
  }
}

async function readOffer(plan: Plan, entry: Entry, signal?: AbortSignal): Promise<void> {
  try {
    entry.offer = await rememberedOffer(plan, entry, signal);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    if (!(error instanceof AmbiguousPath) || entry.searchIn) {
      entry.fault = entry.reason = error.message;
      return;
    }
    const choices = error.roots.map((root) => ({ value: root, label: root }));
    const folder = plan.ask(
      `paths ${entry.path}`,
      `The files of ${entry.path} are there more than once. Which folder does it mean?`,
      choices,
    );
    if (!folder) return plan.setAside([entry], AWAITS_ANSWER);
    await plan.searchIn(entry, folder);
    return readOffer(plan, entry, signal);
  }
}

/** An archive's keys take a pass over it, and the page asks again after every drop and answer. */
async function rememberedOffer({ files, inputs }: Plan, entry: Entry, signal?: AbortSignal): Promise<Offer> {
  if (entry.format !== 'archive' && entry.format !== 'mlf') return offerOf(entry, inputs, signal);
  const known = OFFERS.get(files) ?? new Map<string, Offer>();
  const { size, head } = await inputs.sample(entry.path);
  const id = `${entry.path}\n${size}\n${head.join()}`;
  OFFERS.set(files, known.set(id, known.get(id) ?? (await offerOf(entry, inputs, signal))));
  return known.get(id)!;
}

async function decide(plan: Plan): Promise<void> {
  if (!plan.forLattices) setAsideSequences(plan);
  const speakers = plan.undecided().filter(({ path }) => baseName(path).startsWith('utt2spk'));
  const open = plan
    .undecided()
    .filter(({ path }) => !BOOKKEEPING.test(baseName(path)) && !speakers.some((own) => own.path === path));
  const recordingOf = await readAllSegments(plan);
  const labels = sourcesOf(open.filter(({ offer }) => offer.labels));
  const offered = sourcesOf(open.filter(({ offer }) => offer.features));
  const coverage = new Coverage(offered, labels, recordingOf);
  // A table that labels other files describes them, whatever numbers it has besides.
  const describes = ({ path }: { path: string }): boolean =>
    labels.some((own) => own.path === path && coverage.of(own).size > 0);
  const features = await chooseFeatures(
    plan,
    offered.filter((source) => !describes(source)),
    labels,
    coverage,
  );
  const used = await chooseLabels(plan, labels, features, coverage);
  assignByKeys(
    plan,
    plan.undecided('segments'),
    'segments',
    features.filter(({ source }) => source.offer.features === 'recording'),
  );
  for (const entry of speakers)
    entry.offer = {
      ...entry.offer,
      names: entry.offer.names.flatMap((key) => [key, recordingOf.get(key) ?? key]),
    };
  assignByKeys(plan, speakers, 'utt2spk', features);
  if (plan.forLattices) {
    chooseLattices(plan, features);
    chooseClassCounts(plan);
  } else chooseWeights(plan, features);
  await chooseCmvn(plan, features);
  await chooseClassNames(plan, used);
  await chooseConfig(plan, features[0]?.source);
  confirmLostSets(plan, features);
  await askAboutSettings(plan, features);
}

/** The recording of each segment. A segments file offers its recordings. */
async function readAllSegments(plan: Plan): Promise<Map<string, string>> {
  const recordingOf = new Map<string, string>();
  for (const entry of plan.undecided('segments')) {
    await plan.attempt(entry, async (file) => {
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

/** With its cv features unreadable, a run would quietly split off a set of its own. */
function confirmLostSets(plan: Plan, features: ChosenFeatures[]): void {
  if (features.length === 0 || features.some(({ set }) => set === 'cv')) return;
  const formats = features.flatMap(({ source }) => source.entries.map(({ format }) => format));
  const lost = plan.entries.find(
    ({ fault, hint, format }) => fault && hint === 'cv' && [...formats, 'bundle'].includes(format),
  );
  if (lost) plan.confirmWithout(lost);
}

async function askAboutSettings(plan: Plan, features: ChosenFeatures[]): Promise<void> {
  if (features.length === 0 || plan.questions.some(({ answer }) => answer === undefined)) return;
  const doubt = await doubtAbout(plan.entries.map(rowOf), plan.inputs);
  if (!doubt || plan.fixed[doubt.setting] !== undefined) return;
  const { setting, text, choices } = doubt;
  const answer = plan.ask(setting, text, choices, choices.length === 1 ? choices[0].value : undefined);
  Object.assign(plan.frontEnd, { [setting]: answer });
}

function describe(entry: Entry): DroppedFile {
  const { members, format, offer, use, reason } = entry;
  const many = members.length > 1;
  const counted = !many && offer.names.length > 1 && (offer.features || use?.role === 'labels');
  const description = [
    many
      ? `${formatCount(members.length)} files, each ${FORMATS[format]}`
      : `${FORMATS[format].replace(/^an? /, '')}${offer.detail && format !== 'pairs' ? ` of ${offer.detail}` : ''}`,
    counted && `${formatCount(offer.names.length)} utterances`,
    offer.width !== undefined && `${offer.width} columns`,
  ]
    .filter(Boolean)
    .join(', ');
  const advice = BOOKKEEPING.test(baseName(entry.path)) ? undefined : (offer.advice ?? NO_USE[format]);
  const row = { ...rowOf(entry), format, description: description[0].toUpperCase() + description.slice(1) };
  return use ? row : { ...row, reason: reason ?? advice ?? 'Training has no use for it.' };
}
