// What the options that name data do to a project's files and front end, for the commands and the library alike.
import { UserError } from '../base/errors.ts';
import type { FileHost } from '../base/host.ts';
import { parse } from '../base/schema.ts';
import {
  type DataConfig,
  type DataFile,
  type FrontEnd,
  frontEndSchema,
  MAIN_STREAM,
  type Role,
  withDataFiles,
} from '../data/config.ts';
import { dataFilesOf, recognise } from '../data/drop/recognise.ts';
import type { Answers, Drop, DropOptions } from '../data/drop/types.ts';
import type { Format } from '../data/files/format.ts';
import { sampleOf } from '../data/files/sample.ts';
import { readFeatureConfig } from '../data/importers/feature-config.ts';
import { READING_SETTINGS } from '../data/importers/options.ts';
import { isOpen, OpenQuestions, type Task } from '../data/plan/plan.ts';
import { taskOf } from '../data/plan/task.ts';
import type { TextOptions } from '../data/text/options.ts';
import { pathsToRead, withSlashes } from './specifiers.ts';

/** `train` may choose the front end and give a cv set. `evaluate` gives the test set, and keeps the model's front end. */
export type Purpose = 'train' | 'evaluate';

/** The options that name files, and have a twin for the cv set. */
const FILE_ROLES = {
  feats: 'features',
  labels: 'labels',
  stream: 'features',
  weights: 'weights',
  cmvn: 'cmvn',
  segments: 'segments',
} as const;
const TEXT_FORMATS: readonly unknown[] = ['transcripts', 'sidecar', 'manifest'] satisfies Format[];
export type FileFlag = keyof typeof FILE_ROLES;

export interface SourceOptions extends Pick<FrontEnd, (typeof READING_SETTINGS)[number]> {
  readonly data?: string[];
  readonly answer?: Answers;
  readonly column?: FrontEnd['columns'];
  readonly featureConfig?: string;
  readonly sampleRate?: number;
  readonly lexicon?: string;
  readonly textCase?: TextOptions['case'];
  readonly keepPunctuation?: boolean;
  readonly keepTags?: boolean;
  readonly unicode?: TextOptions['unicode'];
}

/** What bears on the roles of files, beside the flags. */
export interface DropContext extends Pick<DropOptions, 'lattices' | 'model' | 'task'> {
  /** Hears what the files were taken for, before any open question is thrown. */
  onDrop?(drop: Drop): void;
}

export interface DataOptions
  extends
    SourceOptions,
    Partial<
      Record<
        FileFlag | `cv${Capitalize<FileFlag>}` | 'utt2spk' | 'utt2uniq' | 'reco2fileAndChannel' | 'noise',
        string[]
      >
    > {
  readonly classNames?: string;
  readonly transitionModel?: string;
  readonly phones?: boolean;
  readonly lengthTolerance?: number;
  readonly maxSkipped?: number;
  readonly normVars?: boolean;
  readonly deltas?: number;
}

export interface DataChoice {
  readonly data: DataConfig;
  readonly frontEnd: FrontEnd;
}

/** Lays the flags over a project. `--data` and `--feats` replace all its files; others those of their role and set. */
export async function applyDataOptions(
  options: DataOptions,
  project: DataChoice,
  purpose: Purpose,
  host: FileHost,
  context?: DropContext,
): Promise<DataChoice> {
  if (options.data && options.feats) throw new UserError('Give either --data or --feats.');
  const { drop, frontEnd } = await readSourceOptions(options, project.frontEnd, host, context);
  // Labels that are no text take the place of a corpus's transcripts in every set.
  const flagged = filesOf(options, purpose);
  const labels = { ...project.data, files: flagged.filter(({ role }) => role === 'labels') };
  const aligned =
    options.labels &&
    drop?.files.some(({ format }) => TEXT_FORMATS.includes(format)) &&
    !textOf(options, project.frontEnd) &&
    (context?.task ?? (await taskOf(labels, project.frontEnd, host))) === 'frames';
  const given = flagged.map((file): DataFile =>
    aligned && !options.cvLabels && file.role === 'labels' ? { ...file, set: 'all' } : file,
  );
  const base = {
    data: { ...project.data, files: drop ? dataFilesOf(drop) : project.data.files },
    frontEnd: aligned ? { ...frontEnd, text: undefined } : frontEnd,
  };
  if (given.filter((file) => file.path === '-').length > 1) {
    throw new UserError('Standard input can serve only one flag. Give the others as files.');
  }
  const isReplaced = (old: DataFile): boolean =>
    given.some(
      ({ role, set, stream }) =>
        role === old.role && stream === old.stream && (set === old.set || set === 'all'),
    );
  const files = [...(options.feats ? [] : base.data.files.filter((old) => !isReplaced(old))), ...given];
  const stray = given.find(({ set }) => set === 'cv');
  if (
    stray &&
    !files.some(
      ({ role, set, stream }) =>
        role === 'features' && stream === MAIN_STREAM && set !== 'train' && set !== 'test',
    )
  )
    throw new UserError(
      `${stray.path} is for the cv set, and there is none. Add --cv-feats, or leave it out.`,
    );
  if (options.phones && !files.some((file) => file.role === 'transition-model')) {
    throw new UserError('--phones needs --transition-model.');
  }
  const { lengthTolerance = base.data.check.lengthTolerance, maxSkipped = base.data.check.maxSkipped } =
    options;
  const check = { ...base.data.check, lengthTolerance, maxSkipped };
  const transitionIdsAs = options.phones ? 'phones' : base.data.transitionIdsAs;
  return {
    data: { ...withDataFiles(project.data, files), check, transitionIdsAs },
    frontEnd: frontEndOf(options, base.frontEnd),
  };
}

/** A stream that the network does not read would be checked and carried along for nothing. */
export function requireStreams({ stream = [], cvStream = [] }: DataOptions, read: readonly string[]): void {
  const unknown = [...stream, ...cvStream]
    .map((value) => splitStream(value)[0])
    .find((name) => !read.includes(name));
  if (unknown)
    throw new UserError(
      `The network has no input "${unknown}" for --stream. It reads: ${[...new Set(read)].join(', ')}.`,
    );
}

function frontEndOf(options: DataOptions, base: FrontEnd): FrontEnd {
  const cmvn = (options.cmvn ?? options.cvCmvn) && base.cmvn === 'none' ? 'mean' : base.cmvn;
  if (options.normVars && cmvn === 'none') throw new UserError('--norm-vars needs --cmvn.');
  return { ...base, cmvn: options.normVars ? 'mean-variance' : cmvn, deltas: options.deltas ?? base.deltas };
}

function filesOf(options: DataOptions, purpose: Purpose): DataFile[] {
  const files: DataFile[] = [];
  const add = (
    specifier: string | undefined,
    role: Role,
    set: DataFile['set'],
    stream = MAIN_STREAM,
  ): void => {
    if (specifier !== undefined)
      files.push(...pathsToRead(specifier).map((path) => ({ path, role, set, stream })));
  };
  for (const flag of Object.keys(FILE_ROLES) as FileFlag[]) {
    const cv = options[`cv${flag[0].toUpperCase()}${flag.slice(1)}` as `cv${Capitalize<FileFlag>}`];
    // One table of labels or statistics often covers both sets.
    const shared = !cv && options.cvFeats && (flag === 'labels' || flag === 'cmvn');
    const own = shared ? 'all' : purpose === 'train' ? 'train' : 'test';
    for (const [set, values] of [
      [own, options[flag]],
      ['cv', cv],
    ] as const) {
      for (const value of values ?? []) {
        const [stream, specifier] = flag === 'stream' ? splitStream(value) : [MAIN_STREAM, value];
        add(specifier, FILE_ROLES[flag], set, stream);
      }
    }
  }
  for (const path of options.utt2spk ?? []) add(path, 'utt2spk', 'all');
  for (const path of options.reco2fileAndChannel ?? []) add(path, 'reco2file-and-channel', 'all');
  for (const path of options.utt2uniq ?? []) add(path, 'utt2uniq', 'all');
  for (const path of options.noise ?? []) add(path, 'noise', 'all');
  add(options.lexicon, 'lexicon', 'all');
  add(options.classNames, 'class-names', 'all');
  add(options.transitionModel, 'transition-model', 'all');
  return files;
}

function splitStream(value: string): [string, string] {
  const [, name, specifier] = /^([\w-]+)=(.+)$/s.exec(value) ?? [];
  if (!name)
    throw new UserError(
      `"${value}" does not name a stream. Write NAME=SPEC, as in ivector=ark:ivectors.ark.`,
    );
  return [name, specifier];
}

/** The front end with the flags' settings; and what --data finds, whose own settings are added where none is given. */
export async function readSourceOptions(
  options: SourceOptions,
  base: FrontEnd,
  host: FileHost,
  { onDrop, ...context }: DropContext = {},
): Promise<{ drop?: Drop; frontEnd: FrontEnd }> {
  const { data, answer: answers, column, featureConfig, sampleRate } = options;
  if (answers && !data) throw new UserError('--answer goes with --data, which alone asks such questions.');
  const given: Partial<FrontEnd> = {
    ...Object.fromEntries(
      READING_SETTINGS.flatMap((name) => (options[name] === undefined ? [] : [[name, options[name]]])),
    ),
    ...(featureConfig &&
      (await readFeatureConfig(await sampleOf(await host.open(featureConfig)), base.audio?.channel))),
    ...((column ?? base.columns) && { columns: { ...base.columns, ...column } }),
  };
  const text = textOf(options, base, context.task);
  const task = text ? 'transcripts' : context.task;
  const found =
    data && (await recognise(data.map(withSlashes), host, { ...context, task, answers, frontEnd: given }));
  // The flag settles which lexicon is used.
  const drop =
    found && options.lexicon
      ? {
          ...found,
          files: found.files.filter(({ format }) => format !== 'lexicon'),
          questions: found.questions.filter(({ id }) => id !== 'lexicon'),
        }
      : found;
  if (drop) {
    onDrop?.(drop);
    if (drop.questions.some(isOpen)) throw new OpenQuestions(drop.questions.filter(isOpen));
    for (const [id, value] of Object.entries(answers ?? {})) {
      if (drop.questions.some((question) => question.id === id && question.answer === value)) continue;
      throw new UserError(`The answer "${id}=${value}" fits nothing that was asked. Correct or remove it.`);
    }
  }
  const frontEnd = { ...base, ...drop?.frontEnd, ...given, ...(text && { text }) };
  const audio = sampleRate === undefined ? {} : { audio: { ...frontEnd.audio, sampleRate } };
  return { drop, frontEnd: parse(frontEndSchema, { ...frontEnd, ...audio }, 'The front end') };
}

/** A lexicon or a setting for text says that the labels are transcripts, as the project's own settings may. */
function textOf(options: SourceOptions, base: FrontEnd, task?: Task): Partial<TextOptions> | undefined {
  const given = {
    ...(options.textCase && { case: options.textCase }),
    ...(options.keepPunctuation && { stripPunctuation: false }),
    ...(options.keepTags && { stripTags: false }),
    ...(options.unicode && { unicode: options.unicode }),
  };
  if (!options.lexicon && Object.keys(given).length === 0) return base.text;
  if (task && task !== 'transcripts')
    throw new UserError(
      'A lexicon and the settings for text go with the preset "recogniser". Name that, or leave them out.',
    );
  return { ...base.text, ...given };
}
