// The order in which roles are given. Each choice narrows the next.
import { readSegments } from '../../formats/audio/segments.ts';
import { baseName } from '../files/paths.ts';
import { doubtAbout } from '../importers/settle.ts';
import { chooseConfig } from './choose-config.ts';
import { type ChosenFeatures, chooseFeatures } from './choose-features.ts';
import { chooseLabels } from './choose-labels.ts';
import { chooseClassCounts, chooseLattices, setAsideSequences } from './choose-lattices.ts';
import { chooseClassNames, chooseCmvn, chooseWeights, assignByKeys } from './choose-side-files.ts';
import { Coverage } from './coverage.ts';
import { Plan, rowOf, sourcesOf } from './plan.ts';

/** Kaldi's data folders have these, which read like labels but are not. */
export const BOOKKEEPING = /^(spk2\w+|utt2\w+|reco2\w+|lexiconp?\.txt)(\.gz)?$/;

export async function decide(plan: Plan): Promise<void> {
  if (!plan.forLattices) setAsideSequences(plan);
  const speakers = plan.undecided().filter(({ path }) => baseName(path).startsWith('utt2spk'));
  const open = plan
    .undecided()
    .filter((entry) => !BOOKKEEPING.test(baseName(entry.path)) && !speakers.includes(entry));
  const recordingOf = await readAllSegments(plan);
  const labels = sourcesOf(open.filter(({ offer }) => offer.labels));
  const offered = sourcesOf(open.filter(({ offer }) => offer.features));
  const coverage = new Coverage(offered, labels, recordingOf);
  // A table that labels other files describes them, whatever numbers it has besides.
  const describes = ({ path }: { path: string }): boolean =>
    labels.some((own) => own.path === path && coverage.of(own).size > 0);
  const candidates = offered.filter((source) => !describes(source));
  const features = await chooseFeatures(plan, candidates, labels, coverage);
  const used = await chooseLabels(plan, labels, features, coverage);
  const recordings = features.filter(({ source }) => source.offer.features === 'recording');
  assignByKeys(plan, plan.undecided('segments'), 'segments', recordings);
  for (const entry of speakers) {
    const names = entry.offer.names.flatMap((key) => [key, recordingOf.get(key) ?? key]);
    entry.offer = { ...entry.offer, names };
  }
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
