import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { range, sum } from '../../src/base/lists.ts';
import { shortfallOf, splitFor, withSplitBatch } from '../../src/cli/cluster/batch-split.ts';
import { addBlockMomentum, blockMomentum } from '../../src/cli/cluster/block-momentum.ts';
import { resultFile } from '../../src/cli/cluster/job.ts';
import { writeParcel } from '../../src/cli/cluster/parcel.ts';
import { dealRounds } from '../../src/cli/cluster/plan.ts';
import { averageResults, shareSteps } from '../../src/cli/cluster/round.ts';
import { defaultProject } from '../../src/train/presets.ts';
import { coefficientsOf } from '../../src/train/update-rule.ts';
import { temporary } from '../cli/data-support.ts';

test('an epoch deals every example once, in shards that differ by one batch at most', () => {
  const size = fc.integer({ min: 1, max: 12 });
  const project = { seed: 1, batching: { batchSize: 4, shuffleUtterances: true } };
  const holds = (counts, jobs, rounds, epoch) => {
    const files = counts.map((count, number) => ({ number, count }));
    const dealt = dealRounds(files, { jobs, rounds }, project, epoch);
    const seen = counts.map(() => []);
    for (const { file, first, count } of dealt.flat(2)) seen[file.number].push(...range(count, first));
    expect(seen).toEqual(counts.map((count) => range(count)));
    expect(dealt.length).toBeLessThanOrEqual(rounds);
    expect(dealt.every(({ length }) => length >= 1 && length <= jobs)).toBe(true);
    const batches = dealt.flat().map((shard) => sum(shard.map(({ count }) => Math.ceil(count / 4))));
    expect(Math.min(...batches)).toBeGreaterThanOrEqual(Math.max(1, Math.max(...batches) - 1));
  };
  const counts = fc.array(fc.integer({ min: 1, max: 100 }), { minLength: 1 });
  fc.assert(fc.property(counts, size, size, size, holds), { seed: 1 });
});

test('jobs take the steps in turn, part batches included', () => {
  let step = 0;
  const jobs = shareSteps([[{ count: 5 }, { count: 4 }], [{ count: 4 }]], 4, (frames) => [step++, frames]);
  expect(jobs.map(({ steps }) => steps.join(' '))).toEqual(['0,4 2,1 3,4', '1,4']);
});

test('the average is weighted by frames, and keeps to the bit what no job changed', async () => {
  const folder = temporary()();
  const results = [
    {
      count: 1,
      blocks: [
        [3, 0.1],
        [1, 1, 1],
      ],
    },
    {
      count: 2,
      blocks: [
        [6, 0.1],
        [2, 0, 1],
        [3, 1, 1],
      ],
    },
  ];
  for (const [job, { count, blocks }] of results.entries()) {
    await writeParcel(
      join(folder, resultFile(job + 1)),
      { slices: count },
      blocks.map((block) => Float32Array.from(block)),
    );
  }
  const written = {};
  const engine = { criteria: ['loss'], writeNamed: (name, values) => (written[name] = values) };
  const shards = results.map(({ count }) => [{ count }]);
  expect(await averageResults(folder, ['w'], shards, engine)).toEqual({
    frames: 3,
    tables: [Float32Array.of(1, 1, 1, 2, 0, 1, 3, 1, 1)],
  });
  expect(written).toEqual({ w: Float32Array.of(5, 0.1) });
});

test('block momentum makes a steady change count once for each job', async () => {
  const tensors = new Map([['w', Float32Array.of(0)]]);
  const engine = {
    get stateNames() {
      return [...tensors.keys()];
    },
    readNamed: async (name) => tensors.get(name),
    writeNamed: (name, values) => tensors.set(name, values),
  };
  let data;
  for (let round = 0; round < 60; round++) {
    data = tensors.get('w');
    tensors.set('w', Float32Array.of(data[0] + 1));
    await addBlockMomentum(engine, new Map([['w', { data }]]), blockMomentum(4, 1000));
  }
  expect(tensors.get('w')[0] - data[0]).toBeCloseTo(4, 4);
  expect([blockMomentum(1, 1000), blockMomentum(4, 20), blockMomentum(4, 40)]).toEqual([0, 0, 0.5]);
});

test('only a short run splits its batches, and no further than its jobs or 32 frames', () => {
  const splits = (frames) => [1, 4, 64].map((jobs) => splitFor(defaultProject(), frames, jobs));
  expect([1e5, 5e5, 1e8].map(splits)).toEqual([
    [1, 4, 8],
    [1, 2, 8],
    [1, 1, 1],
  ]);
});

test.each(['nerv', 'kaldi', 'tnet'])("under %s's rule, the parts of a batch average to its step", (rule) => {
  const whole = defaultProject();
  whole.update = { ...whole.update, rule, learningRate: 0.01, weightDecay: 0.001 };
  const stepOf = ({ update, batching: { batchSize } }) => {
    const facts = { rate: update.learningRate, batchSize, frames: batchSize, age: 1 };
    const { step, ...rest } = coefficientsOf(update, facts);
    // Each frame's gradient is 1, and a batch's is their sum.
    return { ...rest, move: step * batchSize };
  };
  expect(stepOf(withSplitBatch(whole, 4))).toEqual(stepOf(whole));
  expect([4, 2, 1].map((split) => shortfallOf(whole, 4, split))).toEqual([1, 2, 4]);
});
