import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { range, sum } from '../../src/base/lists.ts';
import { addBlockMomentum, blockMomentum } from '../../src/cli/cluster/block-momentum.ts';
import { resultFile } from '../../src/cli/cluster/job.ts';
import { writeParcel } from '../../src/cli/cluster/parcel.ts';
import { dealRounds } from '../../src/cli/cluster/plan.ts';
import { averageResults, shareSteps } from '../../src/cli/cluster/round.ts';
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
  const order = { tensors: ['w'], jobs: results.map(({ count }) => ({ shard: [{ count }] })) };
  expect(await averageResults(folder, order, engine)).toEqual([Float32Array.of(1, 1, 1, 2, 0, 1, 3, 1, 1)]);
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
