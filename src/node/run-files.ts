// The files of a run's folder, and how they are told from a user's files of the same names.
import { closeSync, existsSync, openSync, readSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { UserError } from '../base/errors.ts';
import { startsAsCheckpoint } from '../formats/checkpoint.ts';
import { isChunkFile } from '../formats/nerv/opening.ts';
import { statOf } from './guard.ts';
import { withSlashes } from './specifiers.ts';

export const RUN_FILES = {
  weights: 'final.nerv',
  transform: 'transform.nerv',
  project: 'project.json',
  metrics: 'metrics.jsonl',
  cluster: 'jobs.json',
};
export const CHECKPOINT = 'checkpoint';
export const RECIPE = 'recipe.lua';
export const JOBS_FOLDER = 'jobs';

const HEAD_BYTES = 4096;

const OPENINGS: Record<keyof typeof RUN_FILES, (head: Buffer) => boolean> = {
  weights: isChunkFile,
  transform: isChunkFile,
  project: (head) => /^\s*\{.*"(version|graph)"/s.test(head.toString()),
  metrics: (head) => /^\{"epoch":\d+,"frames":\d+,"trainCe":/.test(head.toString()),
  cluster: (head) => /^\{\s*"jobs": \d+,.*"launcher"/s.test(head.toString()),
};

/** Of the names that a run writes, those that are taken: by an earlier run, or by something else. */
export function takenNames(
  folder: string,
  checkpoints: readonly string[],
): { earlier: string[]; foreign: string[] } {
  // Either checkpoint vouches for the other, which may be damaged anywhere.
  const hasCheckpoint = checkpoints.some((path) => opensWith(path, startsAsCheckpoint));
  // A model or a project alone may be the user's own. A run writes its metrics before either.
  const isRun = hasCheckpoint || opensWith(join(folder, RUN_FILES.metrics), OPENINGS.metrics);
  const verdicts = [
    ...Object.entries(RUN_FILES).map(([role, name]) => {
      const path = join(folder, name);
      return { path, isOwn: isRun && opensWith(path, OPENINGS[role as keyof typeof RUN_FILES]) };
    }),
    ...checkpoints.map((path) => ({ path, isOwn: hasCheckpoint })),
  ].filter(({ path }) => statOf(path));
  return {
    earlier: verdicts.filter(({ isOwn }) => isOwn).map(({ path }) => path),
    foreign: verdicts.filter(({ isOwn }) => !isOwn).map(({ path }) => path),
  };
}

/** An empty file passes. */
function opensWith(path: string, test: (head: Buffer) => boolean): boolean {
  if (!statOf(path)?.isFile()) return false;
  const head = Buffer.alloc(HEAD_BYTES);
  const descriptor = openSync(path, 'r');
  try {
    const length = readSync(descriptor, head);
    return length === 0 || test(head.subarray(0, length));
  } finally {
    closeSync(descriptor);
  }
}

/** The files of a model, its transform first. A run's `final.nerv` takes the transform that lies beside it. */
export function modelPaths(
  path: string,
  { featureTransform, params = [] }: { featureTransform?: string; params?: string[] },
): string[] {
  const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory();
  const weights = isFolder ? join(path, RUN_FILES.weights) : path;
  if (isFolder && !existsSync(weights))
    throw new UserError(
      `${path} is not the folder of a finished run: it has no ${RUN_FILES.weights}. Name a model's file.`,
    );
  const beside = join(dirname(weights), RUN_FILES.transform);
  const own = basename(weights) === RUN_FILES.weights && existsSync(beside) ? beside : undefined;
  // Kaldi's scripts pass an empty value for no transform.
  const transform = featureTransform || own;
  return [...new Set([...(transform ? [transform] : []), weights, ...params].map(withSlashes))];
}
