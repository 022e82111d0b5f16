// Sees a round's jobs through. A job has succeeded when its result is there, since that appears whole or not at all.
import { readdir, readFile } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';
import { UserError } from '../../base/errors.ts';
import type { RunControl } from '../../train/control.ts';
import { log } from '../status.ts';
import { resultFile } from './job.ts';
import { logPath, type Launch, type Submission } from './launchers.ts';

const MAX_ATTEMPTS = 3;
/** `sbatch --wait` asks after its jobs only every half minute in the end, so the folder is watched as well. */
const POLL_MS = 100;

type Launcher = (submission: Submission) => Launch;

/** Says whether every job has its result, which is so unless the run was stopped. */
export async function completeJobs(
  launcher: Launcher,
  submission: Submission,
  control: RunControl,
): Promise<boolean> {
  let { jobs } = submission;
  for (let attempt = 1; ; attempt++) {
    jobs = await tryOnce(launcher, { ...submission, jobs }, control);
    if (jobs.length === 0 || control.stopped) return jobs.length === 0;
    if (attempt === MAX_ATTEMPTS) throw await givenUp(jobs[0], logPath(submission.logStem, jobs[0]));
    for (const job of jobs)
      log(`Job ${job} failed, and is tried again. Its log is ${logPath(submission.logStem, job)}`);
  }
}

/** Gives the jobs that still have no result. */
async function tryOnce(
  launcher: Launcher,
  submission: Submission,
  control: RunControl,
): Promise<readonly number[]> {
  let missing = submission.jobs;
  const launch = launcher(submission);
  const close = (): void => launch.close(missing.length > 0);
  process.on('exit', close);
  let running = true;
  const ended = launch.ended.finally(() => (running = false));
  ended.catch(() => {});
  try {
    for (let isLastLook = false; !isLastLook && missing.length > 0 && !control.stopped;) {
      await setTimeout(POLL_MS);
      isLastLook = !running;
      // Listing a folder makes NFS look again, where a test for one name may be answered from its cache.
      const names = new Set(await readdir(submission.folder));
      missing = missing.filter((job) => !names.has(resultFile(job)));
    }
  } finally {
    process.off('exit', close);
    close();
  }
  await ended;
  return missing;
}

async function givenUp(job: number, path: string): Promise<UserError> {
  const lastLine = (await readFile(path, 'utf8').catch(() => '')).trim().split('\n').at(-1);
  const evidence = lastLine
    ? `Its log, ${path}, ends:\n${lastLine}`
    : `It left nothing in ${path}. Can every node reach that folder?`;
  return new UserError(
    `Job ${job} failed ${MAX_ATTEMPTS} times. ${evidence}\nMend the cause, and go on with --resume.`,
  );
}
