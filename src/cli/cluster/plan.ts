// Which job trains on what, and when.
import { range, sum } from '../../base/lists.ts';
import { Random } from '../../base/random.ts';
import { batchesOf } from '../../data/buffer/planner.ts';
import { arrange } from '../../data/buffer/segments.ts';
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
  { seed, batching }: Pick<Project, 'seed' | 'batching'>,
  epoch: number,
): Shard[][] {
  const order = batching.shuffleUtterances
    ? Array.from(new Random(seed, 'shards', epoch).permutation(files.length), (number) => files[number])
    : files;
  const arranged = order.map(({ segments, ...file }) => {
    const steps = segments && arrange(segments, batching, new Random(seed, 'segments', epoch, file.number));
    return { file, steps, batches: batchesOf({ count: file.count, segments: steps }, batching.batchSize) };
  });
  const total = sum(arranged.map(({ batches }) => batches.length));
  const shards = range(Math.min(jobs * rounds, total)).map((): Portion[] => []);
  let [shard, dealt] = [0, 0];
  for (const { file, steps, batches } of arranged) {
    for (let from = 0; from < batches.length;) {
      const end = Math.floor(((shard + 1) * total) / shards.length);
      const to = Math.min(batches.length, from + end - dealt);
      const first = batches[from].cursor;
      const count = (batches[to]?.cursor ?? file.count) - first;
      shards[shard].push({ file, first, count, segments: steps?.slice(from, to) });
      dealt += to - from;
      from = to;
      if (dealt === end) shard++;
    }
  }
  return range(Math.ceil(shards.length / jobs)).map((round) =>
    shards.slice(round * jobs, (round + 1) * jobs),
  );
}
