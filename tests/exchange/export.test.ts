import * as ort from 'onnxruntime-web';
import { describe, expect, test } from 'vitest';
import { range } from '../../src/base/lists.ts';
import { Random } from '../../src/base/random.ts';
import { exportRecipe } from '../../src/exchange/recipe/export.ts';
import { cutAt } from '../../src/inference/output.ts';
import { LAYER_TYPES, LAYERS } from '../../src/network/layers/index.ts';
import { defaultProject } from '../../src/train/presets.ts';
import { choicesFor } from '../../src/worker/models/choices.ts';
import { archiveOf, distance, matricesOf, refusalOf } from '../data/support.ts';
import { models } from './fixtures.ts';
import { ALONG_TIME, around, classifying, modelFrom, presetModel, randomModel } from './random-model.ts';
import { exported, hostWith, modelOf, outputsOf, reopen, rowsOf, suiteBackend } from './support.ts';

const backend = suiteBackend();
ort.env.wasm.numThreads = 1;

/** What ONNX Runtime gives for each utterance. `inputs` has lists of `[key, rows]`, by the input's name. */
async function onnxOutputs(model, inputs, output) {
  const session = await ort.InferenceSession.create(await exported(model, '.onnx'));
  const entries = [];
  for (const [u, [key]] of inputs.features.entries()) {
    const tensor = ([, rows]) =>
      new ort.Tensor(Float32Array.from(rows.flat()), [rows.length, rows[0].length]);
    const feeds = Object.fromEntries(Object.entries(inputs).map(([name, list]) => [name, tensor(list[u])]));
    const { dims, data } = (await session.run(feeds))[output];
    entries.push([key, rowsOf({ rows: dims[0], cols: dims[1], data })]);
  }
  await session.release();
  return entries;
}

const TWO_STREAMS = modelFrom(
  [
    ['main', 'features', [], { left: 1, right: 2 }],
    ['side', 'features', [], { stream: 'pitch', left: 0, right: 1 }],
    ['both', 'concat', ['main', 'side']],
    ['scaled', 'window', ['both']],
    ['first', 'affine', ['scaled'], { width: 24 }],
    ['tied', 'affine', ['first'], { width: 24 }, { ltp: 'first_ltp' }],
    ...classifying('tied'),
  ],
  {
    streams: [
      { name: 'main', width: 5 },
      { name: 'pitch', width: 2 },
    ],
  },
);

const PRESET_NAMES = ['tdnn', 'lstm', 'conformer'];

const ONNX_CASES = {
  ...ALONG_TIME,
  ...Object.fromEntries(PRESET_NAMES.map((name) => [`the preset ${name}`, presetModel(name)])),
  'a strided convolution': around(['convolution', { width: 3, kernel: 4, stride: 3 }]),
  'a causal splice with a stride': around(['splice', { causal: true, stride: 2, edges: 'repeat' }]),
  'a 2-D convolution and a sliding maximum': around(
    ['convolution2d', { channels: 3, bands: 2, stride: 2 }],
    ['slidingMax', { reach: 5 }],
  ),
  'a margin': around(['margin']),
  'depthwise convolutions': around(['depthwise', { offsets: [-7, 0, 2] }], ['depthwise', { bias: false }]),
  'a backward LSTM with a projection and peepholes': around([
    'lstm',
    { width: 8, direction: 'backward', projection: 5, peepholes: true },
  ]),
  'an LSTM with only a limit': around(['lstm', { width: 4, cellLimit: 0.1 }]),
  'a GRU in both directions': around(['gru', { width: 4, direction: 'both' }]),
  'rotary attention': around(['attention', { heads: 2 }]),
  'causal attention': around(['attention', { heads: 1, positions: 'none', right: 0 }]),
  'relative attention': around(['attention', { heads: 2, positions: 'relative', maxDistance: 3 }]),
  'relative attention in a window': around([
    'attention',
    { heads: 2, positions: 'relative', maxDistance: 3, left: 9, right: 2 },
  ]),
  ...Object.fromEntries(
    ['mean', 'max', 'mean-deviation'].flatMap((statistic) =>
      [3, 'utterance'].map((window) => [
        `the ${statistic} over ${window}`,
        around(['pooling', { statistic, window }]),
      ]),
    ),
  ),
  'upsampling in part': around(['pooling', { window: 6 }], ['upsample', { stride: 2 }]),
  'upsampling of an utterance': around(['pooling'], ['upsample']),
  'norms and gates': around(['layerNorm'], ['gelu'], ['rmsNorm', { blocks: 2 }], ['swish'], ['glu']),
  groups: around(
    ['power', { p: 1.5 }],
    ['maxout', { sizes: [3, 1, 1, 1, 2] }],
    ['sumGroup', { sizes: [1, 3, 1] }],
    ['pnorm', { size: 3, p: 3 }],
  ),
};

function utterancesOf(lengths) {
  const random = new Random(1, 'frames');
  return lengths.map((length) => [
    `u${length}`,
    range(length).map(() => range(5).map(() => Math.fround(80 * random.uniform() - 40))),
  ]);
}

async function distanceToOnnx(model, features) {
  const ours = await outputsOf(backend(), model, {
    host: hostWith({ x: await archiveOf(features) }),
    features: 'x',
  });
  return distance(await onnxOutputs(model, { features }, 'posterior'), ours);
}

describe('ONNX Runtime', () => {
  test.each(Object.keys(ONNX_CASES))('gives the output of %s at any length', async (name) => {
    expect(await distanceToOnnx(ONNX_CASES[name], utterancesOf([1, 2, 6, 7, 32, 101]))).toBeLessThan(1e-5);
  });

  test('those cases and the random graphs have every layer that an output can need', () => {
    const models = [...Object.values(ONNX_CASES), ...range(25).map((seed) => randomModel(seed))];
    const types = new Set(models.flatMap(({ graph }) => graph.layers.map(({ type }) => type)));
    expect(LAYER_TYPES.filter((type) => !types.has(type) && !LAYERS[type].criterion)).toEqual([]);
  });

  test('takes an utterance whose attention, as one matrix, would not fit in memory', async () => {
    const model = around(['attention', { heads: 2, left: 3, right: 3 }]);
    expect(await distanceToOnnx(model, utterancesOf([30_000]))).toBeLessThan(1e-5);
  });

  test.each(['lstm.nnet', 'pnorm.mdl', 'convnet.raw'])('gives what Kaldi gives for %s', async (name) => {
    const theirs = await onnxOutputs(
      await modelOf(name),
      { features: await matricesOf('feats.ark') },
      'posterior',
    );
    const kaldi = await matricesOf(name.replace(/\w+$/, 'posterior.ark'), hostWith());
    expect(distance(theirs, kaldi)).toBeLessThan(2e-5);
  });

  test.each(range(25))('gives the log-likelihoods of random graph %i', async (seed) => {
    const model = randomModel(seed);
    const theirs = await onnxOutputs(model, { features: await matricesOf('feats.ark') }, 'loglike');
    expect(distance(theirs, await outputsOf(backend(), model, { output: 'loglike' }))).toBeLessThan(1e-4);
  });

  test('takes an input for each stream, and a single frame', async () => {
    const features = [...(await matricesOf('feats.ark')), ['one', [[1, 2, 3, 4, 5]]]];
    const pitch = features.map(([key, rows]) => [key, rows.map((row) => [row[4], -row[0]])]);
    const host = hostWith({ a: await archiveOf(features), b: await archiveOf(pitch.toReversed()) });
    const ours = await outputsOf(backend(), TWO_STREAMS, { host, features: 'a', 'test features pitch': 'b' });
    expect(
      distance(await onnxOutputs(TWO_STREAMS, { features, features_pitch: pitch }, 'posterior'), ours),
    ).toBeLessThan(1e-4);
  });
});

describe.each([
  ['.nnet', ['log']],
  ['.nnet.txt', ['log']],
  ['.tnet', ['relu', 'prelu']],
])('%s', (ending, lacking) => {
  test.each(range(20))('computes what random graph %i does', async (seed) => {
    const model = randomModel(seed, lacking);
    const again = await reopen(await exported(model, ending));
    expect(distance(await outputsOf(backend(), again), await outputsOf(backend(), model))).toBeLessThan(2e-6);
  });

  test.each(lacking)('refuses %s by name', async (type) => {
    const model = modelFrom([['in', 'features'], ['odd', type, ['in']], ...classifying('odd')]);
    expect((await refusalOf(exported(model, ending))).message).toContain('cannot hold layer "odd"');
  });

  test('refuses a second stream', async () => {
    expect((await refusalOf(exported(TWO_STREAMS, ending))).message).toContain('layers "main" and "side"');
  });
});

test.each(Object.keys(ALONG_TIME))('nnet1 holds %s', async (name) => {
  const again = await reopen(await exported(ALONG_TIME[name], '.nnet'));
  expect(
    distance(await outputsOf(backend(), again), await outputsOf(backend(), ALONG_TIME[name])),
  ).toBeLessThan(2e-6);
});

test.each([
  ['.nnet', ['gru'], 'it has no GRU layers'],
  ['.nnet', ['pnorm'], 'it has no P-norm layers'],
  ['.nnet', ['lstm', { direction: 'backward' }], 'it has no LSTM that runs only backward'],
  ['.nnet', ['convolution'], 'its splices repeat the end frames'],
  ['.nnet.txt', ['splice', { stride: 2, edges: 'repeat' }], 'it has no stride'],
  ['.tnet', ['lstm'], 'it has no LSTM layers'],
  ['.tnet', ['splice', { edges: 'repeat' }], 'it has no Splice layers'],
])('%s refuses %j by name, and the export dialog says so beforehand', async (ending, layer, reason) => {
  const model = around(layer);
  const { message } = await refusalOf(exported(model, ending));
  expect(message).toContain(`cannot hold layer "it0": ${reason}`);
  const { formats } = choicesFor(model, defaultProject());
  expect(formats.find((format) => format.ending === ending).refusal).toBe(message);
  expect(formats.find((format) => format.ending === '.onnx').refusal).toBeUndefined();
});

test.each(PRESET_NAMES)('a recipe of the preset %s is refused by the layer', (name) => {
  expect(() => exportRecipe(presetModel(name), { name })).toThrow(
    /Layer "\w+" cannot go into a recipe: NERV lacks \w.* layers/,
  );
});

test('a model cut within a repeated block reopens, and gives what that layer gave', async () => {
  const whole = presetModel('tdnn');
  const cut = await reopen(await exported(cutAt(whole, 'tdnnf0_wide__2'), '.nerv'));
  expect(await outputsOf(backend(), cut)).toEqual(
    await outputsOf(backend(), whole, { output: 'tdnnf0_wide__2' }),
  );
  expect(cut.graph.layers.map(({ type }) => type)).toContain('dropout');
  expect([cut.classes, cut.classCounts]).toEqual([{ count: 8 }, undefined]);
});

test("NERV's splice order is folded into the weights", async () => {
  const model = modelFrom([
    ['in', 'features'],
    ['b', 'bias', ['in']],
    ['w', 'window', ['b']],
    ...classifying('w'),
  ]);
  expect(
    String(await exported(model, '.tnet'))
      .match(/<\w+>/g)
      .join(''),
  ).toBe('<expand><bias><window><biasedlinearity><softmax>');
});

test('a TNet transform is written as it was read', async () => {
  const text =
    '<expand> 4 2\nv 2  -1 0 \n<transpose> 4 4\n2\n<blocklinearity> 2 4\nm 1 2\n1 0.5 \n<bias> 2 2\nv 2  1 2 \n';
  expect(String(await exported(await reopen(text), '.tnet'))).toBe(text);
});

test.each(['.nerv', '.safetensors'])('%s reopens whole, bit for bit', async (ending) => {
  for (const model of [
    randomModel(3),
    TWO_STREAMS,
    ...PRESET_NAMES.map(presetModel),
    await modelOf('pnorm.mdl'),
    await modelOf('lstm.nnet'),
    await modelOf('nnet2.mdl'),
    await modelOf('transform.nnet'),
  ])
    expect(await reopen(await exported(model, ending))).toEqual(model);
});

test('priors are written as analyze-counts writes them', async () => {
  const model = await modelOf('net.nnet', hostWith(), { classCounts: 'counts.txt' });
  expect(String(await exported(model, '.counts'))).toBe(String(models['counts.txt']));
});
