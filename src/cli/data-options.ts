// The flags that say where data comes from, and what they do to a project's data and front end.
import type { Command } from 'commander';
import { UserError } from '../base/errors.ts';
import type { FileHost } from '../base/host.ts';
import {
  type DataConfig,
  type DataFile,
  type FrontEnd,
  MAIN_STREAM,
  type Role,
  withDataFiles,
} from '../data/config.ts';
import { collect, realNumber, wholeNumber } from './options.ts';
import {
  addDropOptions,
  addLabelOptions,
  addReadingOptions,
  type DropContext,
  readSourceOptions,
  type SourceOptions,
} from './source-options.ts';
import { pathsToRead } from './specifiers.ts';
import { dataFilesOf } from '../data/drop/recognise.ts';

/** `train` may choose the front end and give a cv set. `evaluate` gives the test set, and keeps the model's front end. */
export type Purpose = 'train' | 'evaluate';

const FILE_FLAGS = {
  feats: [
    'features',
    '<spec>',
    'a Kaldi specifier, an HTK list, a table, a folder or bundle of WAV files, or -',
  ],
  labels: ['labels', '<spec>', "alignments, posteriors or other labels; 'ali.*.gz' names several"],
  stream: ['features', '<name=spec>', 'features for another input of the graph'],
  weights: ['weights', '<spec>', 'a vector of frame weights for each utterance'],
  cmvn: ['cmvn', '<spec>', 'CMVN statistics: by speaker, by utterance, or one matrix for all'],
  segments: ['segments', '<file>', "Kaldi's list of the utterances within recordings"],
} as const satisfies Record<string, readonly [Role, string, string]>;
type FileFlag = keyof typeof FILE_FLAGS;

export interface DataOptions
  extends
    SourceOptions,
    Partial<
      Record<
        FileFlag | `cv${Capitalize<FileFlag>}` | 'utt2spk' | 'utt2uniq' | 'reco2fileAndChannel',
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

export function addDataOptions(command: Command, purpose: Purpose): Command {
  for (const [flag, [, value, help]] of Object.entries(FILE_FLAGS)) {
    command.option(`--${flag} ${value}`, help, collect);
    if (purpose === 'train') command.option(`--cv-${flag} ${value}`, 'the same for validation', collect);
  }
  command
    .option('--utt2spk <file>', 'speakers, for CMVN and for splitting off validation data', collect)
    .option(
      '--reco2file-and-channel <file>',
      'the recording that each file and channel of a CTM stands for',
      collect,
    )
    .option('--utt2uniq <file>', 'the original of each augmented copy, to keep them in one set', collect)
    .option('--class-names <file>', 'a Kaldi symbol table or an HTK dictionary')
    .option('--transition-model <file>', 'the final.mdl that turns transition-ids into pdfs')
    .option('--phones', 'turn transition-ids into phones instead')
    .option(
      '--length-tolerance <frames>',
      'trim lengths that differ by this much (default: 4)',
      wholeNumber(0, 1000),
    )
    .option('--max-skipped <share>', 'stop if more of a set is unusable (default: 0.1)', realNumber(0, 1));
  addLabelOptions(command);
  return purpose === 'train' ? addFrontEndOptions(addDropOptions(command)) : command;
}

export function addFrontEndOptions(command: Command): Command {
  return addReadingOptions(command)
    .option('--norm-vars', 'with --cmvn, normalise variances too')
    .option('--deltas <order>', 'append deltas: 2 is what add-deltas gives', wholeNumber(0, 3));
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
  const base = { data: { ...project.data, files: drop ? dataFilesOf(drop) : project.data.files }, frontEnd };
  const given = filesOf(options, purpose);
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
  for (const flag of Object.keys(FILE_FLAGS) as FileFlag[]) {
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
        add(specifier, FILE_FLAGS[flag][0], set, stream);
      }
    }
  }
  for (const path of options.utt2spk ?? []) add(path, 'utt2spk', 'all');
  for (const path of options.reco2fileAndChannel ?? []) add(path, 'reco2file-and-channel', 'all');
  for (const path of options.utt2uniq ?? []) add(path, 'utt2uniq', 'all');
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
