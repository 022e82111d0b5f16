// What is held to PyTorch. scripts/make-pytorch-fixtures.ts runs the same cases there.
import { sum } from '../../src/base/lists.ts';
import { Random } from '../../src/base/random.ts';
import { resolveNetwork } from '../../src/network/analyse.ts';
import { initialise } from '../../src/network/initialise.ts';
import { PRESETS } from '../../src/train/presets.ts';
import { updateSchema } from '../../src/train/update-rule.ts';
import { asUtterances, input, layer, randomFill, SHAPE, withLabels } from '../support/networks.ts';

/** Past a block of queries and a GPU's group of segments, and shorter than a kernel or a stride. */
export const LENGTHS = [29, 1, 2, 7, 6];

/** The layer's output is taken as scores, so that it can be read. `window` brings the labels to its rate. */
function around(type, options = {}, { width = 8, window = 1, smoothing = 0 } = {}) {
  return [
    input(),
    layer('a', 'affine', ['x'], { width }),
    layer('it', type, ['a'], options),
    layer('labels', 'labels'),
    layer('targets', 'pooling', ['labels'], { window }),
    layer('loss', 'softmaxCe', ['it', 'targets'], { smoothing }),
  ];
}

const spelling = (stride) => [
  input(),
  layer('it', 'convolution', ['x'], { width: 6, stride }),
  layer('loss', 'ctc', ['it']),
];

/** Repeated letters; none; a pair with no room for its blank; four, which a stride of 3 has no room for; and two. */
const TRANSCRIPTS = ['10100202030004004040000100000', '0', '33', '1020304', '002200'].flatMap((text) =>
  [...text].map(Number),
);

const LAYERS = {
  CTC: spelling(1),
  'CTC with a stride': spelling(3),
  convolution: around('convolution', { width: 6, kernel: 4, dilation: 2 }),
  'causal convolution with a stride': around(
    'convolution',
    { width: 5, causal: true, stride: 3 },
    { width: 7, window: 3 },
  ),
  'convolution at any offsets, repeating the edges': around(
    'convolution',
    { width: 5, offsets: [-7, 2], stride: 2, edges: 'repeat' },
    { width: 5, window: 2 },
  ),
  depthwise: around('depthwise', { kernel: 5, dilation: 2 }, { width: 19 }),
  '2-D convolution': around(
    'convolution2d',
    { channels: 3, bands: 4, kernel: 5, stride: 3 },
    { width: 13, window: 3 },
  ),
  'sliding maximum': around('slidingMax', { reach: 5 }),
  margin: around('margin'),
  LSTM: around('lstm', { width: 8, direction: 'both' }),
  'projected LSTM': around('lstm', { width: 8, direction: 'both', projection: 3 }),
  'backward LSTM with peepholes and a limit': around('lstm', {
    width: 8,
    direction: 'backward',
    peepholes: true,
    cellLimit: 0.8,
  }),
  GRU: around('gru', { width: 8, direction: 'both' }),
  'attention with no positions': around('attention', { heads: 2, positions: 'none' }),
  'causal rotary attention': around('attention', { heads: 1, right: 0 }, { width: 12 }),
  'relative attention in a window': around('attention', {
    heads: 2,
    positions: 'relative',
    maxDistance: 3,
    left: 9,
    right: 2,
  }),
  'layer norm': around('layerNorm', {}, { width: 7 }),
  'batch norm': around('batchNorm', {}, { width: 7 }),
  GELU: around('gelu'),
  'swish, with label smoothing': around('swish', {}, { smoothing: 0.2 }),
  GLU: around('glu', {}, { width: 14 }),
  mean: around('pooling', {}, { window: 'utterance' }),
  'maximum over threes': around('pooling', { statistic: 'max', window: 3 }, { window: 3 }),
  'mean and deviation': around('pooling', { statistic: 'mean-deviation' }, { width: 7, window: 'utterance' }),
};

function caseOf(layers, update, spread) {
  const network = resolveNetwork({ layers }, SHAPE);
  const given = initialise(network, new Map(), 1);
  const random = new Random(2, 'spread');
  for (const { data } of given.values())
    data.forEach((x, i) => (data[i] = x + spread * (random.uniform() - 0.5)));
  const fill = randomFill(sum(LENGTHS));
  return {
    layers,
    network,
    given,
    update: updateSchema.parse(update),
    fill: asUtterances(layers.at(-1).type === 'ctc' ? withLabels(fill, TRANSCRIPTS) : fill, LENGTHS),
  };
}

/** One step at rate 0. No bias is 0 and no gain 1. */
export const LAYER_CASES = Object.fromEntries(
  Object.entries(LAYERS).map(([name, layers]) => [
    name,
    () => caseOf(layers, { rule: 'kaldi', learningRate: 0 }, 0.5),
  ]),
);

export const PRESET_STEPS = 10;
export const PRESET_CASES = Object.fromEntries(
  ['tdnn', 'lstm', 'conformer'].flatMap((name) => {
    const { graph, hidden, update } = PRESETS[name];
    const sized = (widths) => () =>
      caseOf(graph(widths, ['main']).layers, { ...update, learningRate: update.learningRate / 10 }, 0);
    return [
      [name, sized(hidden)],
      [`narrow ${name}`, sized([16, 16])],
    ];
  }),
);
