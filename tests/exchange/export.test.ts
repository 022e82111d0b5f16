import * as ort from 'onnxruntime-web';
import { describe, expect, test } from 'vitest';
import { range } from '../../src/base/lists.ts';
import { archiveOf, distance, matricesOf, refusalOf } from '../data/support.ts';
import { models } from './fixtures.ts';
import { classifying, modelFrom, randomModel } from './random-model.ts';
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

describe('ONNX Runtime', () => {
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
    await modelOf('nnet2.mdl'),
    await modelOf('transform.nnet'),
  ])
    expect(await reopen(await exported(model, ending))).toEqual(model);
});

test('priors are written as analyze-counts writes them', async () => {
  const model = await modelOf('net.nnet', hostWith(), { classCounts: 'counts.txt' });
  expect(String(await exported(model, '.counts'))).toBe(String(models['counts.txt']));
});
