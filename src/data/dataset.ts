import { UserError } from '../base/errors.ts';
import type { FileHost } from '../base/host.ts';
import type { Matrix } from '../base/matrix.ts';
import type { ResolvedAudio } from './audio/options.ts';
import { corpusOf } from './buffer/corpus.ts';
import { type CheckSetting, checkSets, filterbanksOf } from './check/check.ts';
import { fingerprintOf } from './check/fingerprint.ts';
import type { MatchedSet } from './check/match.ts';
import { type ScanSummary, summaryOfBoth } from './check/scan.ts';
import { type DataConfig, type DataFile, type FrontEnd, type SetName, setsOf } from './config.ts';
import { InputFiles } from './files/input-files.ts';
import { readClassCounts } from './kaldi/class-counts.ts';
import { type DataPlan, isOpen, OpenQuestions } from './plan/plan.ts';
import { settle, type Subject } from './plan/settle.ts';
import { SetFiles, type Setting } from './set-files.ts';
import type { Corpus, Dataset } from './types.ts';

export interface DatasetOptions extends Omit<CheckSetting, 'data' | 'frontEnd'> {
  /** Hears the plan before the files are read through, and before its open questions are thrown. */
  readonly onPlan?: (plan: DataPlan) => void;
}

/** One labelled set, for evaluation. Its means and variances are its own. */
export interface TestSet extends Omit<Dataset, SetName> {
  readonly corpus: Corpus;
}

/** Indexes and checks a project's data. If the check refuses it, the error is a `DataRefusal` with the report. */
export async function openDataset(
  data: DataConfig,
  frontEnd: FrontEnd,
  files: FileHost,
  options: DatasetOptions = {},
): Promise<Dataset> {
  const sets = setsOf(data).filter((set) => set !== 'test' || !options.lattices);
  const { corpora, ...common } = await open(sets, { ...options, data, frontEnd }, files);
  return { ...common, ...corpora, train: corpora.train! };
}

/** Opens the files of the `test` set alone. Nothing is split off, and every frame is used once. */
export async function openTestSet(
  data: DataConfig,
  frontEnd: FrontEnd,
  files: FileHost,
  options: DatasetOptions = {},
): Promise<TestSet> {
  const { corpora, ...common } = await open(['test'], { ...options, data, frontEnd }, files);
  return { ...common, corpus: corpora.test! };
}

/** The files of the other sets stay as ignored ones, for lists may lead to them. */
export function asTestSet(setting: Setting, set: SetName): Setting {
  const files = setting.data.files.map((file): DataFile => {
    if (file.set === 'all') return file;
    return file.set === set ? { ...file, set: 'test' } : { ...file, role: 'ignored' };
  });
  return { ...setting, data: { ...setting.data, files } };
}

/** Lets `read` read the files of one set, unchecked, and then removes whatever was unpacked. */
export async function withSetFiles<T>(
  set: SetName,
  setting: Setting,
  host: FileHost,
  read: (files: SetFiles) => Promise<T>,
): Promise<T> {
  const inputs = new InputFiles(host, setting.data.files);
  try {
    const frontEnd = (await settled({ ...setting, sets: [set], labelled: false }, inputs)).frontEnd;
    return await read(new SetFiles(set, { ...setting, frontEnd }, inputs));
  } finally {
    await inputs.close();
  }
}

async function settled(
  subject: Subject,
  inputs: InputFiles,
  onPlan?: DatasetOptions['onPlan'],
): ReturnType<typeof settle> {
  const result = await settle(subject, inputs);
  onPlan?.(result.plan);
  const questions = result.plan.decisions.filter(isOpen);
  if (questions.length > 0) throw new OpenQuestions(questions);
  return result;
}

async function open(
  names: SetName[],
  setting: CheckSetting & DatasetOptions,
  host: FileHost,
): Promise<Omit<Dataset, SetName> & { corpora: Partial<Record<SetName, Corpus>> }> {
  if (!setting.data.files.some((file) => file.role === 'features')) {
    throw new UserError('There are no features. Add features and their labels.');
  }
  const inputs = new InputFiles(host, setting.data.files);
  try {
    const { plan, frontEnd: planned } = await settled(
      { ...setting, sets: names, labelled: true },
      inputs,
      setting.onPlan,
    );
    // The plan finds the noise in a folder of features.
    const data = { ...setting.data, files: plan.files.filter(({ role }) => role !== 'ignored') };
    const { parts, report, frontEnd, vocabulary } = await checkSets(
      names,
      { ...setting, data, frontEnd: planned, keepsSound: true },
      inputs,
    );
    const [first, second] = parts;
    const { keepProportion } = setting.data.selection;
    const audio = filterbanksOf(frontEnd, first.set);
    const noise = audio && setting.altersSound ? await noiseOf(data, inputs, audio) : [];
    const corpusFor = (name: SetName, set: MatchedSet, scan: ScanSummary): Corpus =>
      corpusOf({ set, scan, keepProportion: name === 'train' ? keepProportion : 1, audio, noise });
    const corpora = parts.map(({ name, set, scan }) => [name, corpusFor(name, set, scan)]);
    const counts = setting.data.files.find(({ role }) => role === 'class-counts');
    const classCounts = counts && (await readClassCounts(await inputs.open(counts.path), report.classes));
    return {
      classCounts,
      fingerprint: fingerprintOf(parts, report.classes, keepProportion, classCounts, noise),
      streams: Array.from(first.scan.moments, ([name, moments]) => ({
        name,
        width: moments.width,
        ...moments.result(),
      })),
      classes: report.classes,
      vocabulary,
      plan,
      report,
      frontEnd,
      ...(report.split && { whole: corpusFor('train', first.set, summaryOfBoth(first.scan, second.scan)) }),
      corpora: Object.fromEntries(corpora),
      close: () => inputs.close(),
    };
  } catch (error) {
    await inputs.close();
    throw error;
  }
}

async function noiseOf({ files }: DataConfig, inputs: InputFiles, audio: ResolvedAudio): Promise<Matrix[]> {
  const paths = files.flatMap(({ role, path }) => (role === 'noise' ? path : []));
  return paths.length > 0 ? (await import('./augment/noise.ts')).readNoise(paths, inputs, audio) : [];
}
