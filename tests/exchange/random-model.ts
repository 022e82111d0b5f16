import { Random } from '../../src/base/random.ts';
import { frontEndSchema } from '../../src/data/config.ts';
import { analyse, parametersOf, resolveNetwork } from '../../src/network/analyse.ts';
import { graphSchema } from '../../src/network/graph.ts';
import { PRESETS } from '../../src/train/presets.ts';

const CLASSES = 4;
/** That of the fixtures' features. */
const WIDTH = 5;

/** Layers as `[id, type, inputs, options, parameters]`, with parameters drawn at random. */
export function modelFrom(rows, { seed = 1, streams = [{ name: 'main', width: WIDTH }] } = {}) {
  const graph = graphOf(rows);
  const random = new Random(seed, 'parameters');
  const parameters = new Map(
    parametersOf(resolveNetwork(graph, { streams, classes: CLASSES })).map(({ id, rows, cols, key }) => {
      const data = new Float32Array(rows * cols);
      // The features are around 10 to 50, so a window has to bring them near 1.
      const bound = key === 'window' ? 0.05 : 1 / Math.sqrt(rows);
      random.fillUniform(data, key === 'variance' ? bound / 4 : -bound, bound);
      return [id, { rows, cols, data }];
    }),
  );
  const classes = { count: CLASSES, names: ['a', 'é', 'say "c"', 'd'] };
  const classCounts = Float32Array.of(10.5, 20.5, 0.5, 70.5);
  return { graph, frontEnd: frontEndSchema.parse({}), streams, classes, parameters, classCounts };
}

function graphOf(rows) {
  const layers = rows.map(([id, type, inputs = [], options = {}, parameters]) => ({
    id,
    type,
    inputs,
    options,
    parameters,
  }));
  return graphSchema.parse({ layers });
}

export const classifying = (source) => [
  ['last', 'affine', [source], { width: 'classes' }],
  ['labels', 'labels'],
  ['loss', 'softmaxCe', ['last', 'labels']],
];

/** Layers as `[type, options]` in a row, on 8 columns that lie near 1. The last one's output is the model's. */
export const around = (...layers) => {
  const rows = layers.map(([type, options], i) => [
    `it${i}`,
    type,
    [i > 0 ? `it${i - 1}` : 'first'],
    options,
  ]);
  return modelFrom([
    ['in', 'features', [], { left: 1, right: 0 }],
    ['scaled', 'window', ['in']],
    ['first', 'affine', ['scaled'], { width: 8 }],
    ...rows,
    ['out', 'output', [rows.at(-1)[0]]],
  ]);
};

/** A preset with narrow layers and random values. */
export const presetModel = (name) =>
  modelFrom(
    PRESETS[name]
      .graph([8, 8], ['main'])
      .layers.map(({ id, type, inputs, options }) => [id, type, inputs, options]),
  );

/** All that nnet1 can hold of the layers along time. */
export const ALONG_TIME = {
  'a plain LSTM': around(['lstm', { width: 4 }]),
  'a BLSTM with all its options': around([
    'lstm',
    { width: 8, direction: 'both', projection: 3, peepholes: true, cellLimit: 0.25 },
  ]),
  'splices, a convolution and batch norm': around(
    ['splice', { offsets: [2, -3], edges: 'repeat' }],
    ['convolution', { width: 6, dilation: 2, edges: 'repeat' }],
    ['batchNorm'],
  ),
};

/** A graph that branches and joins at random, of every layer type but those named. */
export function randomModel(seed, without = []) {
  const random = new Random(seed, 'graph');
  const pick = (items) => items[random.below(items.length)];
  const rows = [];
  const add = (type, inputs, options) => rows[rows.push([`l${rows.length}`, type, inputs, options]) - 1][0];
  const widthOf = (id) =>
    analyse(graphOf(rows), { streams: [{ name: 'main', width: WIDTH }], classes: CLASSES }).layers.get(id)
      .width;
  const input = () => {
    const splice = { left: random.below(3), right: random.below(3), constantColumns: random.below(2) };
    const features = add('features', [], { ...splice, order: pick(['by-frame', 'by-coefficient']) });
    return add('window', [add('bias', [features])]);
  };
  const affine = (x, width) =>
    add('affine', [x], { width, bias: random.below(3) > 0, frozen: random.below(3) === 0 });
  const seen = [input()];
  const plain = (type) => (x) => add(type, [x]);
  const steps = {
    ...Object.fromEntries(['sigmoid', 'tanh', 'relu', 'prelu', 'bias'].map((type) => [type, plain(type)])),
    affine: (x) => affine(x, 1 + random.below(9)),
    sharedAffine: (x) =>
      add('sharedAffine', [affine(x, 6)], { blocks: pick([2, 3]), width: 12, bias: random.below(2) > 0 }),
    dropout: (x) => add('dropout', [x], { rate: 0.5 }),
    log: (x) => add('log', [add('sigmoid', [x])]),
    softmax: (x) => add('softmax', [affine(x, 5)], { blocks: pick([[], [2, 3]]) }),
    select: (x) =>
      add('select', [x], { columns: pick([[0, widthOf(x) - 1, 0], random.permutation(widthOf(x))]).join() }),
    concat: (x) => add('concat', [x, pick([() => pick(seen), input])()], { inputs: 2 }),
    combiner: (x) => add('combiner', [x, affine(pick(seen), widthOf(x))], { lambda: [0.5, -1.5] }),
  };
  const types = Object.keys(steps).filter((type) => !without.includes(type));
  for (let i = 0; i < 6; i++) seen.push(steps[pick(types)](seen.at(-1)));
  return modelFrom([...rows, ...classifying(seen.at(-1))], { seed });
}
