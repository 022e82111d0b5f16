// Which job trains on what, and when.
import { range } from '../../base/lists.ts';
import { Random } from '../../base/random.ts';
import { roundUp } from '../../base/units.ts';
import type { Batching } from '../../data/config.ts';
import type { Project } from '../../train/project.ts';
import type { ExampleFile } from './examples.ts';

/** What a job trains on in one round. */
export type Shard = readonly ExampleFile[];

/** Kaldi's usual share for one job between two averagings. */
const FRAMES_PER_SHARD = 400_000;
const LEAST_ROUNDS = 4;

export function defaultRounds(examples: number, jobs: number): number {
  return Math.max(LEAST_ROUNDS, Math.round(examples / (jobs * FRAMES_PER_SHARD)));
}

/** Whole batches and about the project's buffer at most, such that each shard gets as many files. */
export function examplesPerFile(
  examples: number,
  shards: number,
  { batchSize, bufferSize }: Batching,
): number {
  const files = shards * Math.ceil(examples / shards / bufferSize);
  return roundUp(examples / files, batchSize);
}

/** The rounds of an epoch. Every file is in one shard, and no shard or round is empty. */
export function dealRounds(
  files: readonly ExampleFile[],
  { jobs, rounds }: { jobs: number; rounds: number },
  { seed, batching }: Pick<Project, 'seed' | 'batching'>,
  epoch: number,
): Shard[][] {
  const order = batching.shuffleUtterances
    ? Array.from(new Random(seed, 'shards', epoch).permutation(files.length), (number) => files[number])
    : files;
  const count = Math.min(jobs * rounds, files.length);
  const edge = (shard: number): number => Math.floor((shard * files.length) / count);
  const shards = range(count).map((shard) => order.slice(edge(shard), edge(shard + 1)));
  return range(Math.ceil(count / jobs)).map((round) => shards.slice(round * jobs, (round + 1) * jobs));
}
