import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Random } from '../../src/base/random.ts';
import { parametersOf } from '../../src/network/analyse.ts';
import { LAYER_TYPES } from '../../src/network/layers/index.ts';
import { BACKENDS } from '../support/backends.ts';
import { interpreter } from '../support/interpreter.ts';
import { classifier, input, layer, rig, worstDifference } from '../support/networks.ts';

const first = [input(), layer('a', 'affine', ['x'], { width: 6 })];
const through = (...layers) => [...first, ...layers, ...classifier(layers.at(-1).id)];
const plain = (type, options = {}) => through(layer('it', type, ['a'], options));

const wide = (type, options) =>
  through(layer('b', 'affine', ['a'], { width: 8 }), layer('it', type, ['b'], options));
const pooled = (options) => through(layer('p', 'pooling', ['a'], options), layer('it', 'upsample', ['p']));

const CASES = {
  'frozen batch norm': plain('batchNorm', { frozen: true }),
  'strided convolution': through(
    layer('c', 'convolution', ['a'], { width: 5, stride: 2, offsets: [-2, 1] }),
    layer('it', 'upsample', ['c']),
  ),
  'splice that repeats the edges': plain('splice', { dilation: 2, edges: 'repeat' }),
  convolution2d: plain('convolution2d', { channels: 3, bands: 3, hop: 2 }),
  slidingMax: plain('slidingMax', { reach: 3 }),
  depthwise: plain('depthwise', { causal: true }),
  'LSTM with all its options': plain('lstm', {
    width: 4,
    direction: 'both',
    projection: 3,
    peepholes: true,
    cellLimit: 0.6,
  }),
  gru: plain('gru', { width: 4, direction: 'both' }),
  'rotary attention': wide('attention', { heads: 1 }),
  'relative attention in a window': wide('attention', {
    heads: 2,
    positions: 'relative',
    maxDistance: 1,
    left: 2,
    right: 1,
  }),
  '2-norm': plain('pnorm', { size: 3 }),
  'p-norm of uneven groups': plain('pnorm', { sizes: [1, 5], p: 3 }),
  '1-norm': plain('pnorm', { p: 1 }),
  'maxout of columns that tie': through(
    layer('twice', 'select', ['a'], { columns: '0-2,2-5' }),
    layer('it', 'maxout', ['twice'], { sizes: [5, 2] }),
  ),
  sumGroup: plain('sumGroup', { sizes: [2, 1, 3] }),
  power: plain('power', { p: 2.5 }),
  'RMS norm': plain('rmsNorm'),
  'RMS norm in blocks': plain('rmsNorm', { blocks: 2 }),
  'maximum over pairs': pooled({ statistic: 'max', window: 2 }),
  'mean and deviation': pooled({ statistic: 'mean-deviation' }),
  ...Object.fromEntries(
    [
      'sigmoid',
      'tanh',
      'relu',
      'prelu',
      'softmax',
      'bias',
      'window',
      'gelu',
      'swish',
      'glu',
      'layerNorm',
      'batchNorm',
    ].map((t) => [t, plain(t)]),
  ),
  'affine with no bias': plain('affine', { width: 7, bias: false }),
  'affine with rate factors': plain('affine', { width: 7, rateFactor: 0.5, biasRateFactor: 2 }),
  'frozen affine': plain('affine', { width: 7, frozen: true }),
  sharedAffine: plain('sharedAffine', { blocks: 3, width: 15 }),
  dropout: plain('dropout', { rate: 0.4 }),
  'dropout of nothing': plain('dropout', { rate: 0 }),
  'block softmax': plain('softmax', { blocks: [1, 2, 3] }),
  margin: plain('margin'),
  select: plain('select', { columns: '4,0-2,4,4' }),
  log: through(layer('p', 'softmax', ['a']), layer('it', 'log', ['p'])),
  concat: through(layer('s', 'sigmoid', ['a']), layer('it', 'concat', ['a', 's', 'x'], { inputs: 3 })),
  combiner: through(
    layer('s', 'tanh', ['a']),
    layer('it', 'combiner', ['a', 's', 'a'], { lambda: [0.7, -0.3, 2] }),
  ),
  'tied weights': through(
    layer('s', 'tanh', ['a']),
    layer('it', 'affine', ['s'], { width: 6 }, { ltp: 'a_ltp' }),
  ),
  'two criteria and an output': [
    ...plain('sigmoid'),
    layer('rebuild', 'affine', ['it'], { width: 'features' }),
    layer('error', 'mse', ['rebuild', 'x'], { weight: 0.25 }),
    layer('tap', 'output', ['it']),
  ],
  CTC: [...first, layer('loss', 'ctc', ['a'])],
  'nested graph': [
    ...first,
    layer('inner', 'graph', ['a', 'x'], {
      layers: [layer('s', 'sigmoid', ['<input>[1]']), layer('m', 'combiner', ['s', '<input>[2]'])],
      outputs: ['m', 's'],
    }),
    layer('both', 'concat', ['inner', 'inner[2]']),
    ...classifier('both'),
  ],
};

/** Layers of random kinds, each fed by any earlier ones. All are 6 wide, and all ends are summed. */
function randomGraph(seed) {
  const random = new Random(seed, 'graph');
  const layers = [...first];
  const any = () => layers[random.below(layers.length)].id;
  const kinds = [
    () => ['affine', [any()], { width: 6 }],
    () => ['affine', [any()], { width: 6 }, { ltp: 'a_ltp' }],
    () => ['sharedAffine', [any()], { width: 6, blocks: 2 }],
    () => [['sigmoid', 'tanh', 'softmax', 'dropout'][random.below(4)], [any()]],
    () => ['combiner', [any(), any()], { lambda: [random.uniform(), -random.uniform()] }],
    () => ['select', [any()], { columns: Array.from({ length: 6 }, () => random.below(6)).join() }],
  ];
  for (let i = 0; i < 10; i++) layers.push(layer(`n${i}`, ...kinds[random.below(kinds.length)]()));
  const ends = layers.map(({ id }) => id).filter((id) => !layers.some(({ inputs }) => inputs.includes(id)));
  return [...layers, layer('sum', 'combiner', ends, { lambda: ends.map(() => 0.5) }), ...classifier('sum')];
}

/** Holds one SGD step of rate 1, through the fused op list, against central differences of the loss. */
async function checkGradients(layers) {
  const { network, engine, start, step } = await rig(interpreter, layers);
  const random = new Random(3, 'start');
  const values = new Map(
    [...start].map(([id, matrix]) => [
      id,
      { ...matrix, data: Float64Array.from(matrix.data, (x) => x + random.uniform() - 0.5) },
    ]),
  );
  const loss = async () => {
    engine.setParameters(values);
    const totals = await step({ rate: 0 });
    return totals.loss + 0.25 * (totals.otherLosses[0] ?? 0);
  };
  engine.setParameters(values);
  await step();
  const moved = await engine.getParameters();

  for (const { id, rate, blocks = 1 } of parametersOf(network).filter(({ role }) => role !== 'state')) {
    const { data } = values.get(id);
    for (const [i, value] of data.entries()) {
      data[i] = value + 1e-6;
      const above = await loss();
      data[i] = value - 1e-6;
      const derivative = (above - (await loss())) / 2e-6;
      data[i] = value;
      expect(value - moved.get(id).data[i], `${id}[${i}]`).toBeCloseTo((derivative * rate) / blocks, 6);
    }
  }
}

describe('gradients equal finite differences', () => {
  it.each(Object.keys(CASES))('%s', (name) => checkGradients(CASES[name]));
  it.each(Array.from({ length: 12 }, (_, seed) => seed))('random graph %d', (seed) =>
    checkGradients(randomGraph(seed)),
  );

  it('and the cases have every type of layer', () => {
    const types = new Set(Object.values(CASES).flatMap((layers) => layers.map(({ type }) => type)));
    expect([...types].sort()).toEqual(LAYER_TYPES.toSorted());
  });
});

describe.each(BACKENDS)('three steps on $name equal float64', ({ create }) => {
  let backend;
  beforeAll(async () => void (backend = await create()));
  afterAll(() => backend.dispose());

  const sgd = { rule: 'nerv', learningRate: 0.8, momentum: 0.9, weightDecay: 0.05 };
  it.each([
    ...Object.entries(CASES).map(([name, layers]) => [name, layers, sgd]),
    ...[0, 1].map((seed) => [`random graph ${seed}`, randomGraph(seed), sgd]),
    ['AdamW', CASES.tanh, { rule: 'adamw', learningRate: 0.01, momentum: 0.9, weightDecay: 0.1 }],
    ['clipping', CASES.sigmoid, { ...sgd, clipNorm: 0.05 }],
  ])('%s', async (_, layers, update) => {
    const [actual, expected] = [
      await rig(backend, layers, { update }),
      await rig(interpreter, layers, { update }),
    ];
    for (let i = 0; i < 3; i++)
      expect((await actual.step()).loss).toBeCloseTo((await expected.step()).loss, 4);
    expect(
      worstDifference(await actual.engine.getParameters(), await expected.engine.getParameters()),
    ).toBeLessThan(2e-6);
    actual.engine.dispose();
  });
});
