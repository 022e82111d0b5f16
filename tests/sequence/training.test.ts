import { describe, expect, it } from 'vitest';
import { sum } from '../../src/base/lists.ts';
import { recognise } from '../../src/data/drop/recognise.ts';
import { merge } from '../../src/data/sequence/merge.ts';
import { newestCheckpoint } from '../../src/train/checkpoint.ts';
import { RunControl } from '../../src/train/control.ts';
import { CLASS_COUNTS } from '../../src/inference/model.ts';
import { PRESETS } from '../../src/train/presets.ts';
import { parseProject, PROJECT_VERSION } from '../../src/train/project.ts';
import { afterEpoch, scheduleSchema, scheduleStart } from '../../src/train/schedule.ts';
import { Trainer } from '../../src/train/trainer.ts';
import { distance, fixture, memoryHost, open } from '../data/support.ts';
import { suiteBackend } from '../exchange/support.ts';
import { BACKENDS } from '../support/backends.ts';
import { interpreter } from '../support/interpreter.ts';
import { memoryCheckpointing } from '../support/checkpointing.ts';
import { ALIGNMENT_TEXT, latticeText } from './corpus.ts';
import { degsBytes, plainExample } from './support.ts';

const ROLES = { labels: 'ali', lattices: 'lat', 'all transition-model': 'final.mdl' };
const options = { lattices: true };
const openLattices = (replaced?, roles?, check?) =>
  open(
    { ...ROLES, ...roles },
    { ali: ALIGNMENT_TEXT, lat: latticeText(replaced), counts: '[ 1 0 1 1 ]' },
    { options, check },
  );
const openDegs = async (examples) =>
  open(
    { ...ROLES, features: 'degs', labels: [], lattices: [] },
    { degs: await degsBytes(examples) },
    { options, check: { transitionIds: false } },
  );

const layer = (id, type, inputs = [], settings = {}) => ({ id, type, inputs, options: settings });
const graph = {
  layers: [
    layer('in', 'features', [], { left: 2, right: 1 }),
    layer('hidden', 'affine', ['in'], { width: 6 }),
    layer('tanh', 'tanh', ['hidden']),
    layer('scores', 'affine', ['tanh'], { width: 'classes' }),
    layer('labels', 'labels'),
    layer('ce', 'softmaxCe', ['scores', 'labels']),
  ],
};

async function train(
  data,
  criterion,
  {
    backend = interpreter,
    rate = 0.002,
    epochs = 2,
    given = undefined,
    control = new RunControl(),
    report = undefined,
    settings = {},
    batching = {},
  } = {},
) {
  const update = { rule: 'kaldi', learningRate: rate, momentum: 0, weightDecay: 0 };
  const document = {
    version: PROJECT_VERSION,
    graph,
    criterion,
    update,
    schedule: { kind: 'nerv', epochs },
    batching,
    start: { initialiseMissing: true },
    ...settings,
  };
  const trainer = await Trainer.prepare(parseProject(document, 'A test'), await data, backend, given);
  const events = [];
  await trainer.run(control, (event) => (events.push(event), report?.(event)));
  const model = await trainer.model();
  return {
    events,
    model,
    epochs: events.filter(({ kind }) => kind === 'epoch'),
    weights: [...(model.parameters.get('scores_ltp')?.data ?? [])],
  };
}

describe.each(BACKENDS)('sequence training on $name', ({ create }) => {
  it.each(['bmmi', 'smbr'])('raises %s as float64 does, in steps of several lengths', async (kind) => {
    const criterion = { kind, smoothing: 0.1, maxLength: 90 };
    const backend = await create();
    const [actual, expected] = [
      await train(openLattices(), criterion, { backend }),
      await train(openLattices(), criterion),
    ];
    backend.dispose();
    expect(actual.epochs[1]).toMatchObject({
      criterion: kind,
      trainObjective: expect.closeTo(expected.epochs[1].trainObjective, 5),
    });
    expect(actual.epochs[1].trainObjective).toBeGreaterThan(actual.epochs[0].trainObjective);
    expect(distance(actual.weights, expected.weights)).toBeLessThan(1e-5);
  });

  it('goes on from a stop within an epoch, bit for bit', async () => {
    const criterion = { kind: 'mmi', maxLength: 1 };
    const settings = { graph, criterion, schedule: { kind: 'nerv', epochs: 3 }, update: { momentum: 0.5 } };
    const project = parseProject(
      { version: PROJECT_VERSION, ...settings, start: { initialiseMissing: true } },
      'A test',
    );
    const [dataset, backend, checkpointing] = [await openLattices(), await create(), memoryCheckpointing()];
    const finish = async (trainer) => {
      const events = [];
      await trainer.run(new RunControl(), (event) => events.push(event));
      const objectives = events.filter(({ kind }) => kind === 'epoch').map((event) => event.trainObjective);
      return { objectives: objectives.slice(-2), parameters: (await trainer.model()).parameters };
    };
    const whole = await finish(await Trainer.prepare(project, dataset, backend));

    const control = new RunControl();
    control.step();
    const stopLater = ({ kind, epoch }) =>
      kind === 'progress' && (epoch === 2 ? control.stop() : control.step());
    await (await Trainer.prepare(project, dataset, backend)).run(control, stopLater, checkpointing);
    const checkpoint = await newestCheckpoint(checkpointing.store);
    expect(checkpoint.position).toMatchObject({ schedule: { epoch: 1 }, pass: { steps: 1 } });
    expect(await finish(await Trainer.resume(project, dataset, backend, checkpoint))).toEqual(whole);
    backend.dispose();
  });
});

describe('sequence training', () => {
  it('adds the cross-entropy error, times the smoothing', async () => {
    const oneStep = { epochs: 1, batching: { batchSize: 512 } };
    const runs = [
      [{ kind: 'mmi', smoothing: 0.25 }],
      [{ kind: 'mmi' }],
      [{ kind: 'ce' }],
      [{ kind: 'mmi' }, 0],
    ];
    const [smooth, plain, ce, start] = await Promise.all(
      runs.map(
        async ([criterion, rate]) => (await train(openLattices(), criterion, { ...oneStep, rate })).weights,
      ),
    );
    expect(distance(smooth, plain)).toBeGreaterThan(1e-3);
    expect(
      distance(
        smooth,
        plain.map((weight, i) => weight + 0.25 * (ce[i] - start[i])),
      ),
    ).toBeLessThan(1e-6);
  });

  it('takes one step at a time when asked', async () => {
    const control = new RunControl();
    control.step();
    const report = ({ step }) => (step === 3 ? control.stop() : control.step());
    const { events } = await train(openLattices(), { kind: 'mmi', maxLength: 1 }, { control, report });
    expect(events.map(({ step }) => step)).toEqual([1, 2, 3]);
    expect(events[0].objective).toBeLessThan(1);
  });

  it('counts filler frames in no figure, and keeps the priors that it used', async () => {
    const members = [plainExample(9), plainExample(7), plainExample(12)];
    const counts = Float32Array.of(4, 3, 2, 1);
    const given = new Map([[CLASS_COUNTS, { rows: 1, cols: 4, data: counts }]]);
    const [apart, merged] = await Promise.all(
      [members, [merge(members)]].map((examples) => train(openDegs(examples), { kind: 'smbr' }, { given })),
    );
    expect(merged.epochs[1]).toMatchObject({
      frames: 19,
      trainObjective: expect.closeTo(apart.epochs[1].trainObjective, 4),
    });
    expect(merged.model.classCounts).toEqual(counts);
  });

  it('needs priors that fit', async () => {
    await expect(train(openDegs([plainExample(9)]), { kind: 'mmi' })).rejects.toThrow(/has no priors/);
    await expect(train(openLattices({}, { 'all class-counts': 'counts' }), { kind: 'mmi' })).rejects.toThrow(
      /rule out pdf 1/,
    );
  });

  it('judges an epoch by its objective, whatever its sign and the cross entropy', () => {
    const accepts = (before, after) =>
      afterEpoch(
        scheduleSchema.parse({}),
        scheduleStart({ crossEntropy: 1, accuracy: 1, objective: before }),
        { crossEntropy: 2, accuracy: 0, objective: after },
      ).accepted;
    expect([accepts(0.1, 0.2), accepts(-0.2, -0.1), accepts(0.2, 0.1), accepts(-0.1, -0.2)]).toEqual([
      true,
      true,
      false,
      false,
    ]);
  });
});

describe.each(['tdnn', 'lstm', 'conformer'])('sequence training of %s', (preset) => {
  const backend = suiteBackend();
  const text = JSON.stringify(PRESETS[preset].graph([8], ['main']));
  const settings = {
    graph: JSON.parse(text.replaceAll(/"rate":[\d.]+/g, '"rate":0')),
    schedule: { kind: 'cosine', epochs: 1, warmup: 0, average: 1 },
  };

  it.each(['mmi', 'smbr'])('steps along the gradient of %s, however utterances are packed', async (kind) => {
    const data = await openLattices();
    const run = (rate, given?, maxLength = 512) =>
      train(data, { kind, maxLength, dropFrames: false }, { backend: backend(), settings, rate, given });
    const [start, stepped] = [await run(0), await run(2e-4)];
    const [before, after] = [start.model.parameters, stepped.model.parameters];
    const [{ frames, learningRate, trainObjective }] = stepped.epochs;
    const objectiveOf = async (weights, maxLength?) =>
      (await run(0, weights, maxLength)).epochs[0].trainObjective;
    expect(await objectiveOf(before, 1)).toBeCloseTo(trainObjective, 6);

    // The errors lack the acoustic scale of 0.1. The step is taken both ways, so that the curvature cancels.
    const moved = sum(
      [...before].flatMap(([id, { data }]) => [...data].map((w, i) => (after.get(id).data[i] - w) ** 2)),
    );
    const back = new Map(
      [...before].map(([id, matrix]) => [
        id,
        { ...matrix, data: matrix.data.map((w, i) => 2 * w - after.get(id).data[i]) },
      ]),
    );
    const rise = ((await objectiveOf(after)) - (await objectiveOf(back))) / 2;
    expect(rise / ((0.1 * moved) / learningRate / frames)).toBeCloseTo(1, 2);
  });

  it('refuses examples, which are cut out of their utterances', () =>
    expect(
      train(
        openDegs([plainExample(9)]),
        { kind: 'mmi' },
        {
          settings,
          given: new Map([[CLASS_COUNTS, { rows: 1, cols: 4, data: Float32Array.of(4, 3, 2, 1) }]]),
        },
      ),
    ).rejects.toThrow(/only pieces of utterances/));
});

describe('the check of lattices', () => {
  it.each([
    ['0\t1\t1\t0,0,1\n1\t0\t1\t0,0,1\n1\n', /has a cycle/],
    ['', /is empty/],
    ['0\t1\t1\t0,0,1\n', /is empty/],
    ['0\t0,0,1_1_1\n', /has 3 frames, and its alignment 33/],
    ['0\t1\t1\t0,0,1\n0\t1\t1\t0,0,1_1\n1\n', /differ in length/],
    [`0\t0,0,${Array(33).fill(9).join('_')}\n`, /transition-id 9, but the model's go from 1 to 8/],
  ])('reports %j by key', async (text, detail) => {
    const { report } = await openLattices({ ann_2: text }, {}, { maxSkipped: 0.5 });
    expect(report.findings).toMatchObject([
      { kind: 'bad-lattice', cases: [{ key: 'ann_2', detail: expect.stringMatching(detail) }] },
    ]);
    expect(report.sets[0]).toMatchObject({ utterances: 3, skippedUtterances: 1 });
  });

  it.each([
    [{ lattices: [] }, /has no “lattices”/],
    [{ 'all transition-model': [] }, /as “transition-model”/],
    [{ weights: 'weights.ark' }, /uses every frame once/],
    [{ lattices: 'feats.ark' }, /a matrix.*where a lattice should be/],
  ])('refuses %j', (roles, message) => expect(openLattices({}, roles)).rejects.toThrow(message));
});

it('gives dropped lattices and their alignments a role only for a sequence criterion', async () => {
  const kept = ['feats.ark', 'pdfs.ark', 'final.mdl'].map((name) => [`d/${name}`, fixture(name)]);
  const host = memoryHost({
    ...Object.fromEntries(kept),
    'd/ali.1': ALIGNMENT_TEXT,
    'd/lat.1': latticeText(),
  });
  const used = async (lattices) =>
    (await recognise(['d'], host, { lattices })).files
      .filter(({ role }) => role !== 'ignored')
      .map(({ path, role }) => `${path} ${role}`);
  expect(await used(false)).toEqual(['d/feats.ark features', 'd/pdfs.ark labels']);
  expect(await used(true)).toEqual([
    'd/ali.1 labels',
    'd/feats.ark features',
    'd/final.mdl transition-model',
    'd/lat.1 lattices',
  ]);
});
