// The flags for training in jobs. The run's folder remembers them, for --resume.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Command, Option } from 'commander';
import { z } from 'zod';
import { UserError } from '../../base/errors.ts';
import { decodeText } from '../../formats/text.ts';
import { RUN_FILES } from '../../node/run-files.ts';
import { describeCriterion } from '../../train/criterion.ts';
import type { Project } from '../../train/project.ts';
import { collect, refuseIdle, wholeNumber } from '../options.ts';

/** Slurm's default for the highest index of an array. */
const MAX_JOBS = 1000;
const MAX_ROUNDS = 100_000;

const OWN_SBATCH_FLAG = /^(--(array|output|job-name|open-mode)(=|$)|-[aoJ])/;

const flagsSchema = z.strictObject({
  jobs: z.int().min(1).max(MAX_JOBS),
  rounds: z.int().min(1).max(MAX_ROUNDS).optional(),
  launcher: z.enum(['local', 'slurm']),
  sbatch: z.array(z.string()),
});
const settingsSchema = flagsSchema.extend({ split: z.int().min(1).max(MAX_JOBS).default(1) });
type Flags = z.infer<typeof flagsSchema>;
export type ClusterSettings = z.infer<typeof settingsSchema>;
export type ClusterOptions = Partial<Flags> & { readonly out: string; readonly resume?: boolean };

export const CLUSTER_OPTIONS = Object.keys(flagsSchema.shape);

export function addClusterOptions(command: Command): Command {
  const launcher = new Option('--launcher <name>', 'what starts the jobs (default: local)');
  return command
    .option(
      '--jobs <n>',
      'train in this many jobs at once, and average their models',
      wholeNumber(1, MAX_JOBS),
    )
    .option('--rounds <n>', 'how often in an epoch they are averaged', wholeNumber(1, MAX_ROUNDS))
    .addOption(launcher.choices(flagsSchema.shape.launcher.options))
    .option('--sbatch <flag>', 'one flag for sbatch, as in --sbatch=--gres=gpu:1', collect);
}

/**
 * Nothing, for a run in one process. From a checkpoint, only the way of starting the jobs may change. A new run has no
 * `split` yet, since that depends on the data.
 */
export async function clusterSettingsOf(
  options: ClusterOptions,
  project: Project,
  hasCheckpoint: boolean,
): Promise<(Flags & Partial<ClusterSettings>) | undefined> {
  const saved = options.resume ? await savedSettings(join(options.out, RUN_FILES.cluster)) : undefined;
  const { jobs = saved?.jobs, rounds = saved?.rounds, launcher = saved?.launcher ?? 'local' } = options;
  if (hasCheckpoint && (jobs !== saved?.jobs || rounds !== saved?.rounds)) {
    throw new UserError(
      '--jobs and --rounds must stay as they were in the run to be resumed. Leave them out.',
    );
  }
  if (jobs === undefined) {
    if (rounds ?? options.launcher ?? options.sbatch)
      throw new UserError('--rounds, --launcher and --sbatch go with --jobs. Add that.');
    return undefined;
  }
  if (options.sbatch && launcher !== 'slurm') throw new UserError('--sbatch needs --launcher slurm.');
  if (describeCriterion(project.criterion).lattices)
    throw new UserError('Training on lattices runs in one process. Leave out --jobs.');
  const { sbatch = saved?.sbatch ?? [] } = options;
  // sbatch would take a bare word for the script to run.
  const word = sbatch.find((flag) => !flag.startsWith('-'));
  if (word !== undefined)
    throw new UserError(
      `"${word}" is no flag of sbatch. Join a flag and its value, as in --sbatch=--partition=gpu.`,
    );
  const own = options.sbatch?.find((flag) => OWN_SBATCH_FLAG.test(flag));
  refuseIdle(`--sbatch=${own}`, own, 'here, since train sets that flag itself');
  return { jobs, rounds, launcher, sbatch, split: hasCheckpoint ? saved?.split : undefined };
}

async function savedSettings(path: string): Promise<ClusterSettings | undefined> {
  if (!existsSync(path)) return undefined;
  const text = decodeText(await readFile(path));
  try {
    return settingsSchema.parse(JSON.parse(text));
  } catch {
    throw new UserError(`${path} is not as train wrote it. Restore it, or start a new run.`);
  }
}
