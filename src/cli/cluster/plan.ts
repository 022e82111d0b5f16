// Which job trains on what, and when.
import { range, sum } from '../../base/lists.ts';
import { Random } from '../../base/random.ts';
import type { Project } from '../../train/project.ts';
import type { ExampleFile, Portion } from './examples.ts';

/** What a job trains on in one round. */
export type Shard = readonly Portion[];

/** Kaldi's usual share for one job between two averagings. */
const FRAMES_PER_SHARD = 400_000;
const LEAST_ROUNDS = 4;

export function defaultRounds(examples: number, jobs: number): number {
  return Math.max(LEAST_ROUNDS, Math.round(examples / (jobs * FRAMES_PER_SHARD)));
}

/**
 * Cuts an epoch's batches into equal shards, and groups those into rounds. The cuts go through shuffled files and not
 * between utterances, so that a small shard is still a fair sample.
 */
export function dealRounds(
  files: readonly ExampleFile[],
  { jobs, rounds }: { jobs: number; rounds: number },
  { seed, batching: { batchSize, shuffleUtterances } }: Pick<Project, 'seed' | 'batching'>,
  epoch: number,
): Shard[][] {
  const order = shuffleUtterances
    ? Array.from(new Random(seed, 'shards', epoch).permutation(files.length), (number) => files[number])
    : files;
  const batches = sum(files.map(({ count }) => Math.ceil(count / batchSize)));
  const shards = range(Math.min(jobs * rounds, batches)).map((): Portion[] => []);
  let [shard, dealt] = [0, 0];
  for (const file of order) {
    for (let first = 0; first < file.count;) {
      const end = Math.floor(((shard + 1) * batches) / shards.length);
      const count = Math.min(file.count - first, (end - dealt) * batchSize);
      shards[shard].push({ file, first, count });
      first += count;
      dealt += Math.ceil(count / batchSize);
      if (dealt === end) shard++;
    }
  }
  return range(Math.ceil(shards.length / jobs)).map((round) =>
    shards.slice(round * jobs, (round + 1) * jobs),
  );
}
