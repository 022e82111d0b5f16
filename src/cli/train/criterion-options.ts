// The flags of sequence training. Every other setting of the criterion is reached with --set.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { UserError } from '../../base/errors.ts';
import type { FileHost } from '../../base/host.ts';
import { type DataFile, MAIN_STREAM } from '../../data/config.ts';
import { pathsToRead } from '../../node/specifiers.ts';
import { CRITERION_KINDS, type CriterionKind, describeCriterion } from '../../train/criterion.ts';
import type { Project } from '../../train/project.ts';
import { formatAt } from '../format-at.ts';
import { collect, realNumber, refuseIdle } from '../options.ts';

export interface CriterionOptions {
  readonly criterion?: CriterionKind;
  readonly lattices?: string[];
  readonly cvLattices?: string[];
  readonly acousticScale?: number;
  readonly silencePhones?: number[];
  readonly classFrameCounts?: string;
}

export function addCriterionOptions(command: Command): Command {
  return command
    .addOption(
      new Option('--criterion <name>', 'cross entropy, or a criterion on lattices').choices(CRITERION_KINDS),
    )
    .option('--lattices <spec>', "denominator lattices; 'lat.*.gz' names several", collect)
    .option('--cv-lattices <spec>', 'the same for validation', collect)
    .option('--acoustic-scale <scale>', 'multiplies the log-likelihoods (default: 0.1)', realNumber(0, 100))
    .option('--silence-phones <list>', 'such as 1:2:3', (text) => {
      if (/^(\d+([:,]\d+)*)?$/.test(text.trim())) return text.match(/\d+/g)?.map(Number) ?? [];
      throw new InvalidArgumentError('Give phone numbers with colons between them, as in silence.csl.');
    });
}

/** The project with the flags' settings. */
export function withCriterion(project: Project, options: CriterionOptions): Project {
  const { criterion } = project;
  const {
    criterion: kind = criterion.kind,
    acousticScale = criterion.acousticScale,
    silencePhones = criterion.silencePhones,
  } = options;
  return { ...project, criterion: { ...criterion, kind, acousticScale, silencePhones } };
}

/** The project with the flags' files. An nnet2 model to start from serves as the transition model too. */
export async function withSequenceFiles(
  project: Project,
  options: CriterionOptions,
  host: FileHost,
): Promise<Project> {
  const { lattices = [], cvLattices = [], classFrameCounts } = options;
  const wanted = describeCriterion(project.criterion).lattices;
  const unused = [lattices[0], cvLattices[0], options.acousticScale, options.silencePhones];
  if (!wanted && unused.some((value) => value !== undefined))
    throw new UserError(
      'Lattices and their settings need a sequence criterion. Add --criterion mmi, bmmi, smbr or mpe.',
    );
  refuseIdle(
    '--silence-phones',
    options.silencePhones?.length && project.criterion.kind === 'mmi',
    'with plain MMI',
  );
  const rows = (specifiers: string[], role: DataFile['role'], set: DataFile['set']): DataFile[] =>
    specifiers.flatMap(pathsToRead).map((path) => ({ path, role, set, stream: MAIN_STREAM }));
  const { files } = project.data;
  const given = [
    // One table may cover both sets.
    ...rows(lattices, 'lattices', cvLattices.length > 0 || files.some(isCvLattices) ? 'train' : 'all'),
    ...rows(cvLattices, 'lattices', 'cv'),
    ...rows(classFrameCounts ? [classFrameCounts] : [], 'class-counts', 'all'),
  ];
  const start = project.start.files.at(-1);
  const lacksModel = wanted && !files.some(({ role }) => role === 'transition-model');
  if (lacksModel && start && (await formatAt(start, host)) === 'transition-model')
    given.push({ path: start, role: 'transition-model', set: 'all', stream: MAIN_STREAM });
  const kept = files.filter(
    (old) => !given.some(({ role, set }) => role === old.role && (set === old.set || set === 'all')),
  );
  return { ...project, data: { ...project.data, files: [...kept, ...given] } };
}

function isCvLattices({ role, set }: DataFile): boolean {
  return role === 'lattices' && set === 'cv';
}
