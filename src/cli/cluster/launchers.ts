// Two ways to start a round's jobs. Paths and names travel as arguments, and never as part of a shell's command.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { UserError } from '../../base/errors.ts';
import type { BackendOptions } from '../backend-options.ts';
import { JOB_COMMAND } from './job.ts';

export interface Submission extends BackendOptions {
  /** The round's folder. */
  readonly folder: string;
  readonly jobs: readonly number[];
  /** The logs' paths, up to the job's number. */
  readonly logStem: string;
  readonly sbatch: readonly string[];
}

export interface Launch {
  /** When no job is left, however they ended. It fails only if they could not be started. */
  readonly ended: Promise<unknown>;
  /** Stops watching the jobs, and if `cancel` ends them. Synchronous, so that it can run as the process exits. */
  close(cancel: boolean): void;
}

export const LAUNCHERS = { local: launchLocally, slurm: launchOnSlurm };

export function logPath(logStem: string, job: number | '%a'): string {
  return `${logStem}.${job}.log`;
}

/** Node's arguments, up to the job's number. */
function jobArguments({ folder, backend, threads }: Submission): string[] {
  return [
    process.argv[1],
    JOB_COMMAND,
    `--backend=${backend}`,
    ...(threads ? [`--threads=${threads}`] : []),
    folder,
  ];
}

function launchLocally(submission: Submission): Launch {
  const {
    jobs,
    logStem,
    threads = Math.min(64, Math.ceil(availableParallelism() / jobs.length)),
  } = submission;
  const children = jobs.map((job) => {
    const log = openSync(logPath(logStem, job), 'a');
    const child = spawn(process.execPath, [...jobArguments({ ...submission, threads }), String(job)], {
      stdio: ['ignore', log, log],
    });
    closeSync(log);
    return child;
  });
  return {
    ended: Promise.all(children.map((child) => once(child, 'exit'))),
    close: (cancel) => children.forEach((child) => cancel && child.kill('SIGKILL')),
  };
}

const BATCH_SCRIPT = '#!/bin/sh\nexec "$@" "$SLURM_ARRAY_TASK_ID"\n';

function launchOnSlurm(submission: Submission): Launch {
  const { folder, jobs, logStem, threads, sbatch } = submission;
  if (logStem.includes('\\'))
    throw new UserError(
      `Slurm cannot write logs to a path with a backslash (${logStem}). Choose another --out.`,
    );
  const script = join(folder, 'job.sh');
  writeFileSync(script, BATCH_SCRIPT);
  // A name, unlike the array's id, is known before sbatch has answered.
  const name = `nerv-studio-${crypto.randomUUID().slice(0, 8)}`;
  const flags = [
    ...(threads ? [`--cpus-per-task=${threads}`] : []),
    ...sbatch,
    '--parsable',
    '--wait',
    '--open-mode=append',
    `--job-name=${name}`,
    `--array=${jobs.join(',')}`,
    `--output=${logPath(logStem.replaceAll('%', '%%'), '%a')}`,
  ];
  const child = spawn('sbatch', [...flags, script, process.execPath, ...jobArguments(submission)], {
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const exited = once(child, 'exit').catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'ENOENT'
      ? new UserError(
          'There is no sbatch on the PATH. Run this where Slurm is installed, or use --launcher local.',
        )
      : error;
  });
  return {
    ended: Promise.all([text(child.stdout), text(child.stderr), exited]).then(([id, complaint]) => {
      if (id === '' && child.exitCode)
        throw new UserError(`Slurm refused the jobs. Check any --sbatch flags.\n${complaint.trim()}`);
    }),
    close(cancel) {
      child.kill();
      if (cancel) spawnSync('scancel', [`--name=${name}`]);
    },
  };
}
