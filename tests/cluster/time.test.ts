// Rounds of jobs on networks that look along time. The jobs run in this process.
import { join } from 'node:path';
import { afterEach, beforeAll, beforeEach, describe, expect, it, vi } from 'vitest';
import { range, sum } from '../../src/base/lists.ts';
import { maySplit } from '../../src/cli/cluster/batch-split.ts';
import { readExamples, writeExamples } from '../../src/cli/cluster/examples.ts';
import { ORDER_FILE, resultFile, runJob, taskFile } from '../../src/cli/cluster/job.ts';
import { LAUNCHERS } from '../../src/cli/cluster/launchers.ts';
import { readParcel } from '../../src/cli/cluster/parcel.ts';
import { dealRounds } from '../../src/cli/cluster/plan.ts';
import { framesOf } from '../../src/cli/cluster/round.ts';
import { JobTeam } from '../../src/cli/cluster/team.ts';
import { createNodeHost } from '../../src/node/host.ts';
import { openDataset } from '../../src/data/dataset.ts';
import { evaluate } from '../../src/inference/evaluate.ts';
import { shapeOf } from '../../src/inference/model.ts';
import { resolveNetwork } from '../../src/network/analyse.ts';
import { newestCheckpoint } from '../../src/train/checkpoint.ts';
import { RunControl } from '../../src/train/control.ts';
import { withPreset } from '../../src/train/presets.ts';
import { Trainer } from '../../src/train/trainer.ts';
import { temporary } from '../cli/data-support.ts';
import { bufferOf, countingCorpus, open } from '../data/support.ts';
import { suiteBackend } from '../exchange/support.ts';
import { worstDifference } from '../support/networks.ts';
import { memoryCheckpointing } from '../support/checkpointing.ts';
import { smallProject } from '../support/small-project.ts';

// The jobs' logs.
beforeEach(() => void vi.spyOn(process.stderr, 'write').mockReturnValue(true));
afterEach(() => vi.restoreAllMocks());

it('deals every frame once with its label, in whole segments that are mixed afresh for each epoch', async () => {
  const { train } = await open({}, await countingCorpus([3, 95, 20, 1, 41]));
  const chunking = { length: 10, margin: { left: 4, right: 2 }, alignment: 1 };
  const batching = { batchSize: 35, bufferSize: 150, shuffleUtterances: true, shuffleFrames: true };
  const files = await writeExamples(temporary()(), bufferOf(train, { ...batching, chunking }), 1);
  const project = { seed: 1, batching };
  const stepsOf = async (epoch) => {
    const shards = dealRounds(files, { jobs: 2, rounds: 2 }, project, epoch).flat();
    const [labelled, steps] = [[], []];
    for await (const { count, examples, frames, targets, segments } of readExamples(
      shards.flat(),
      project,
      epoch,
    )) {
      const rows = range(count).map((i) => examples.subarray(4 * i));
      const values = rows.map(([row]) => frames.get('main').data[row]);
      rows.forEach(
        ([, first, length], i) => length > 0 && labelled.push([values[i], targets.data[2 * first]]),
      );
      for (const segment of segments.flat()) {
        const own = values.splice(0, segment.count);
        expect(own).toEqual(range(segment.count, own[0]));
      }
      steps.push(...segments.map((step) => String(step.map(({ utterance, first }) => [utterance, first]))));
    }
    expect(labelled.toSorted(([a], [b]) => a - b)).toEqual(range(160).map((t) => [t, t]));
    expect(sum(shards.map(framesOf))).toBe(160);
    return steps.sort();
  };
  expect(await stepsOf(1)).not.toEqual(await stepsOf(2));
});

describe('a run in jobs', () => {
  const base = smallProject();
  const backend = suiteBackend();
  let dataset;
  beforeAll(async () => void (dataset = await openDataset(base.data, base.frontEnd, createNodeHost())));

  function projectOf(preset, schedule, batching = {}) {
    const project = withPreset(base, preset, [8]);
    const chunks = { batchSize: 300, bufferSize: 5000, chunkLength: 100, chunkMargin: 10 };
    return {
      ...project,
      schedule: { ...project.schedule, ...schedule },
      batching: { ...project.batching, ...chunks, ...batching },
    };
  }

  /** `onRound` is given each round's folder once its jobs are done. */
  async function train(
    project,
    { jobs = 0, rounds = 2, control = new RunControl(), checkpointing, checkpoint, onRound } = {},
  ) {
    vi.spyOn(LAUNCHERS, 'local').mockImplementation((submission) => {
      const work = async () => {
        for (const job of submission.jobs) await runJob(submission.folder, job, submission);
        await onRound?.(submission.folder);
      };
      return { ended: work(), close() {} };
    });
    const trainer = checkpoint
      ? await Trainer.resume(project, dataset, backend(), checkpoint)
      : await Trainer.prepare(project, dataset, backend());
    const settings = { jobs, rounds, split: 1, launcher: 'local', sbatch: [], backend: 'wasm', threads: 1 };
    const team = jobs > 0 ? new JobTeam(settings, temporary()(), project, dataset) : undefined;
    const epochs = [];
    const report = (event) => event.kind === 'epoch' && epochs.push({ ...event, framesPerSecond: 0 });
    await trainer.run(control, report, checkpointing, team);
    return { epochs, model: await trainer.model() };
  }

  it.each(['tdnn', 'lstm', 'conformer'])(
    'of %s, with one job, gives the bits and figures of one process',
    async (preset) => {
      const project = projectOf(
        preset,
        { epochs: 2, average: 2 },
        { shuffleUtterances: false, shuffleFrames: false },
      );
      const [alone, job] = [await train(project), await train(project, { jobs: 1, rounds: 1 })];
      expect(worstDifference(job.model.parameters, alone.model.parameters)).toBe(0);
      expect(job.epochs).toEqual(alone.epochs);
      expect(maySplit(resolveNetwork(project.graph, shapeOf(dataset)))).toBe(false);
    },
  );

  it('averages the moments of batch norm, and gives momentum only to the weights', async () => {
    // So many epochs call for block momentum, and this schedule stops after two.
    const project = projectOf('tdnn', { kind: 'halving', epochs: 40, startHalving: 2, stopBelow: 2 });
    let mean;
    const onRound = async (folder) => {
      const { tensors } = await readParcel(join(folder, ORDER_FILE), async (order) => order);
      const jobs = [];
      for (const job of [1, 2]) {
        const frames = await readParcel(join(folder, taskFile(job)), async ({ shard }) => framesOf(shard));
        await readParcel(join(folder, resultFile(job)), async (_, nextBlock) => {
          jobs.push({ frames });
          for (const name of tensors) jobs[job - 1][name] = await nextBlock();
        });
      }
      const [a, b] = jobs;
      mean = (id) =>
        a[id].map((value, i) => (a.frames * value + b.frames * b[id][i]) / (a.frames + b.frames));
    };
    const { model, epochs } = await train(project, { jobs: 2, rounds: 1, onRound });
    const gap = (id) =>
      Math.max(...mean(id).map((value, i) => Math.abs(value - model.parameters.get(id).data[i])));
    expect(epochs.map(({ frames, accepted }) => [frames, accepted])).toEqual(
      Array(2).fill([dataset.train.frames, true]),
    );
    expect(Math.max(gap('norm_mean'), gap('norm_variance'))).toBeLessThan(1e-6);
    expect(gap('norm_gain')).toBeGreaterThan(1e-3);
  });

  it('resumes between two rounds of an epoch that goes into the average, to the same bits', async () => {
    const project = projectOf('tdnn', { epochs: 2, average: 2 });
    const whole = await train(project, { jobs: 2 });
    const [checkpointing, control] = [memoryCheckpointing(), new RunControl()];
    await train(project, {
      jobs: 2,
      checkpointing,
      control,
      onRound: (folder) => folder.endsWith('2.1') && control.stop(),
    });
    const checkpoint = await newestCheckpoint(checkpointing.store);
    expect(checkpoint).toMatchObject({ hasAverage: true, position: { schedule: { epoch: 1 } } });
    expect(checkpoint.position.pass.cursor / dataset.train.frames).toBeCloseTo(0.5, 1);
    const resumed = await train(project, { jobs: 2, checkpoint });
    expect(worstDifference(resumed.model.parameters, whole.model.parameters)).toBe(0);
    expect(resumed.epochs).toEqual(whole.epochs.slice(1));
    expect((await evaluate(whole.model, dataset.cv, backend())).crossEntropy).toBe(whole.epochs[1].cvCe);
  });
});
