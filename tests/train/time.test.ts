// Whole runs of networks that look along time.
import fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
import { Probe } from '../../src/analysis/probe.ts';
import { range, sum } from '../../src/base/lists.ts';
import { Random } from '../../src/base/random.ts';
import { createNodeHost } from '../../src/node/host.ts';
import { batchesOf, SegmentPlanner } from '../../src/data/buffer/planner.ts';
import { openDataset } from '../../src/data/dataset.ts';
import { evaluate } from '../../src/inference/evaluate.ts';
import { Tracer } from '../../src/inference/tracer.ts';
import { newestCheckpoint } from '../../src/train/checkpoint.ts';
import { RunControl } from '../../src/train/control.ts';
import { withPreset } from '../../src/train/presets.ts';
import { Trainer } from '../../src/train/trainer.ts';
import { archiveOf, bufferOf, countingCorpus, distance, open } from '../data/support.ts';
import { classifying, modelFrom } from '../exchange/random-model.ts';
import { exported, hostWith, outputsOf, reopen, suiteBackend } from '../exchange/support.ts';
import { layer, worstDifference } from '../support/networks.ts';
import { memoryCheckpointing } from '../support/checkpointing.ts';
import { smallProject } from '../support/small-project.ts';

const backend = suiteBackend();

describe('the planner', () => {
  const whole = (min, max) => fc.integer({ min, max });

  it('counts every frame once, starts chunks on the stride, and stays within its capacity', () => {
    const sizes = fc.record({
      chunking: fc.record({
        length: whole(1, 50),
        margin: fc.record({ left: whole(0, 9), right: whole(0, 9) }),
        alignment: whole(1, 4),
      }),
      context: fc.constant({ left: 2, right: 1 }),
      batchSize: whole(1, 100),
      bufferSize: whole(1, 300),
    });
    const property = fc.property(fc.array(whole(0, 120)), sizes, (lengths, given) => {
      const planner = new SegmentPlanner(Int32Array.from(lengths), given, String);
      const { capacity } = planner;
      const counted = lengths.map(() => []);
      for (const fill of planner.fills()) {
        const count = sum(fill.map((segment) => segment.count));
        expect([
          count <= capacity.examples,
          count + 3 * fill.length <= capacity.rows,
          fill.length <= capacity.segments,
        ]).not.toContain(false);
        for (const { frames, segments } of batchesOf({ count, segments: planner.steps(fill) }, 0)) {
          expect([frames <= capacity.batchSize, segments.length <= capacity.batchSegments]).not.toContain(
            false,
          );
          for (const { utterance, first, count: rows, before, after } of segments) {
            expect([first % given.chunking.alignment, before % given.chunking.alignment]).toEqual([0, 0]);
            counted[utterance].push(...range(rows - before - after, first + before));
          }
        }
      }
      expect(counted).toEqual(lengths.map((length) => range(length)));
    });
    fc.assert(property, { seed: 1 });
  });

  it('cuts ten hours into steps of the usual size, unless the network must have them whole', () => {
    const plan = (length) => {
      const chunking = { length, margin: { left: 40, right: 40 }, alignment: 1 };
      const sizes = { chunking, context: { left: 0, right: 0 }, batchSize: 1024, bufferSize: 81_920 };
      return new SegmentPlanner(Int32Array.of(3_600_000), sizes, () => 'long');
    };
    expect(plan(400).capacity).toMatchObject({ batchSize: 1024, examples: 81_920 });
    expect(() => plan(Infinity)).toThrow(/"long" has 3,600,000 frames, and the limit is 60,000/);
  });

  it.each([false, true])(
    'gives each frame its own label, and none in a margin (bucketed: %s)',
    async (bucketByLength) => {
      const { train } = await open({}, await countingCorpus([3, 95, 20, 1, 41]));
      const chunking = { length: 20, margin: { left: 4, right: 2 }, alignment: 1 };
      const options = { batchSize: 30, bufferSize: 70, bucketByLength };
      const labelled = [];
      for await (const { count, examples, frames, targets } of bufferOf(train, {
        ...options,
        chunking,
      }).fills(1)) {
        for (const [row, first, length] of range(count).map((i) => examples.subarray(4 * i)))
          if (length > 0) labelled.push([frames.get('main').data[row], targets.data[2 * first]]);
      }
      expect(labelled.toSorted(([a], [b]) => a - b)).toEqual(range(160).map((t) => [t, t]));
    },
  );
});

describe('a run', () => {
  const base = smallProject();
  let dataset;
  beforeAll(async () => void (dataset = await openDataset(base.data, base.frontEnd, createNodeHost())));

  /** In chunks, over several fills. */
  function projectOf(preset, schedule = {}) {
    const project = withPreset(base, preset, [16]);
    return {
      ...project,
      update: { ...project.update, learningRate: 0.01 },
      schedule: { ...project.schedule, epochs: 2, ...schedule },
      batching: { ...project.batching, batchSize: 300, bufferSize: 3000, chunkLength: 100, chunkMargin: 10 },
    };
  }

  async function finish(trainer, control = new RunControl(), checkpointing?, onEvent = (_event) => {}) {
    const epochs = [];
    const report = (event) => (
      event.kind === 'epoch' && epochs.push({ ...event, weights: trainer.accepted }),
      onEvent(event)
    );
    await trainer.run(control, report, checkpointing);
    return { epochs, model: await trainer.model() };
  }

  const train = async (project) => finish(await Trainer.prepare(project, dataset, backend()));

  async function resumedAfter(project, shouldStop) {
    const [checkpointing, control] = [memoryCheckpointing(), new RunControl()];
    // Step by step, so that there is a report within each epoch.
    for (let i = 0; i < 1000; i++) control.step();
    await finish(
      await Trainer.prepare(project, dataset, backend()),
      control,
      checkpointing,
      (event) => shouldStop(event) && control.stop(),
    );
    const checkpoint = await newestCheckpoint(checkpointing.store);
    expect(checkpoint.position.pass.cursor).toBeGreaterThan(0);
    return finish(await Trainer.resume(project, dataset, backend(), checkpoint));
  }

  it.each(['tdnn', 'lstm', 'conformer'])(
    'of %s learns, resumes bit for bit, and its model scores as it did',
    async (preset) => {
      const project = projectOf(preset);
      const { epochs, model } = await train(project);
      expect(epochs.map(({ frames }) => frames)).toEqual([dataset.train.frames, dataset.train.frames]);
      expect(epochs[1].cvCe).toBeLessThan(Math.min(epochs[0].cvCe, 3));

      const resumed = await resumedAfter(project, ({ epoch, fraction }) => epoch === 2 && fraction > 0.4);
      expect(worstDifference(resumed.model.parameters, model.parameters)).toBe(0);
      expect(resumed.epochs[0].trainCe).toBe(epochs[1].trainCe);

      for (const ending of ['.nerv', '.safetensors']) {
        const { crossEntropy, frames } = await evaluate(
          await reopen(await exported(model, ending)),
          dataset.cv,
          backend(),
        );
        expect([crossEntropy, frames]).toEqual([epochs[1].cvCe, dataset.cv.frames]);
      }
      const probe = await Probe.open(project, dataset, backend());
      expect((await probe.measure(model.parameters)).convolution.gradient).toBeGreaterThan(0);
    },
  );

  it('with a criterion for each utterance counts frames for its progress, and utterances for its loss', async () => {
    const layers = [
      layer('x', 'features', [], { left: 0, right: 0 }),
      layer('pool', 'pooling', ['x']),
      layer('scores', 'affine', ['pool'], { width: 'classes' }),
      layer('labels', 'labels'),
      layer('targets', 'pooling', ['labels']),
      layer('loss', 'softmaxCe', ['scores', 'targets']),
    ];
    const project = {
      ...projectOf('tdnn', { epochs: 1 }),
      graph: { layers },
      batching: { ...base.batching, batchSize: 1000 },
    };
    const zero = new Map([['scores_ltp', { rows: 13, cols: 39, data: new Float32Array(13 * 39) }]]);
    const still = {
      ...project,
      update: { ...project.update, learningRate: 0 },
      start: { files: [], initialiseMissing: true },
    };
    const { epochs, model } = await finish(await Trainer.prepare(still, dataset, backend(), zero));
    expect(epochs[0].frames).toBe(dataset.train.frames);
    for (const loss of [epochs[0].trainCe, epochs[0].cvCe]) expect(loss).toBeCloseTo(Math.log(39), 5);
    expect((await evaluate(model, dataset.cv, backend())).utterances).toBe(dataset.cv.utterances);
  });

  it('ends on the mean of its last epochs, gives the figures of that, and may be stopped at any time', async () => {
    const plain = await train(projectOf('tdnn', { epochs: 4 }));
    const project = projectOf('tdnn', { epochs: 4, average: 3 });
    const { epochs, model } = await train(project);
    const meanOf = (id, i) => sum(plain.epochs.slice(1).map(({ weights }) => weights.get(id).data[i])) / 3;
    const mean = new Map(
      [...model.parameters].map(([id, { data }]) => [id, { data: data.map((_, i) => meanOf(id, i)) }]),
    );
    expect(worstDifference(model.parameters, mean)).toBeLessThan(2e-6);
    expect((await evaluate(model, dataset.cv, backend())).crossEntropy).toBe(epochs[3].cvCe);
    for (const when of [
      ({ epoch, fraction }) => epoch === 3 && fraction > 0.5,
      ({ kind, epoch }) => kind === 'validating' && epoch === 4,
    ])
      expect(worstDifference((await resumedAfter(project, when)).model.parameters, model.parameters)).toBe(0);
  });
});

describe('forward', () => {
  const random = new Random(1, 'frames');
  const framesOf = (length) => range(length).map(() => range(5).map(() => Math.fround(random.uniform())));
  const inputs = [['in', 'features', [], { left: 1, right: 0 }]];

  it('cuts a long utterance into chunks that give the bits of the whole, at a lower rate too', async () => {
    const rows = [
      ...inputs,
      ['first', 'convolution', ['in'], { width: 8, kernel: 5, stride: 3 }],
      ['second', 'depthwise', ['first'], { dilation: 4 }],
      ['slow', 'pooling', ['second'], { window: 2 }],
      ['fast', 'upsample', ['slow']],
      ...classifying('fast'),
    ];
    const [model, long] = [modelFrom(rows), framesOf(9001)];
    // The second utterance is the part of the first where two chunks meet, and is short enough to go whole.
    const host = hostWith({
      'feats.ark': await archiveOf([
        ['long', long],
        ['part', long.slice(2700, 3300)],
        ['none', []],
      ]),
    });
    const [[, all], [, part], [, none]] = await outputsOf(backend(), model, { host, output: 'slow' });
    expect([all.length, part.length, none.length]).toEqual([1501, 100, 0]);
    expect(all.slice(455, 545)).toEqual(part.slice(5, 95));

    const [[, posteriors]] = await outputsOf(backend(), model, { host });
    const data = Float32Array.from([long[0], ...long].flat());
    const trace = await new Tracer(model, backend()).trace(
      new Map([['main', { rows: 9002, cols: 5, data }]]),
    );
    const step = trace.posteriors.length / long.length;
    expect(
      distance(
        range(long.length).map((t) => trace.posteriors[step * t]),
        posteriors.map((row) => Math.max(...row)),
      ),
    ).toBe(0);
  });

  it('gives one row an utterance after pooling', async () => {
    const model = modelFrom([
      ...inputs,
      ['mean', 'pooling', ['in']],
      ['all', 'upsample', ['mean']],
      ...classifying('all'),
    ]);
    const entries = [
      ['a', framesOf(5000)],
      ['b', framesOf(2)],
    ];
    const outputs = await outputsOf(backend(), model, {
      host: hostWith({ 'feats.ark': await archiveOf(entries) }),
      output: 'mean',
    });
    const means = entries.map(([, frames]) => [sum(frames.map(([x]) => x)) / frames.length]);
    expect(
      distance(
        outputs.map(([, rows]) => rows.map((row) => row[1])),
        means,
      ),
    ).toBeLessThan(1e-5);
  });
});
