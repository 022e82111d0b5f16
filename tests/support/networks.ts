// Small networks and batches for tests of the engine.
import { Random } from '../../src/base/random.ts';
import { wholeUtterance } from '../../src/data/buffer/planner.ts';
import { resolveNetwork } from '../../src/network/analyse.ts';
import { initialise } from '../../src/network/initialise.ts';
import { Engine } from '../../src/engine/engine.ts';
import { Totals } from '../../src/engine/totals.ts';
import { coefficientsOf, optimiserOf, updateSchema } from '../../src/train/update-rule.ts';

export const SHAPE = { streams: [{ name: 'main', width: 6 }], classes: 5 };

/** Every step has the same masks. */
export const STEP_RANDOM = 12345;

export const layer = (id, type, inputs = [], options = {}, parameters?) => ({
  id,
  type,
  inputs,
  options,
  parameters,
});
export const input = (id = 'x') => layer(id, 'features', [], { left: 0, right: 0 });
export const classifier = (from) => [
  layer('scores', 'affine', [from], { width: 'classes' }),
  layer('labels', 'labels'),
  layer('loss', 'softmaxCe', ['scores', 'labels']),
];

/** Frames with no context, each with one label. */
export function fillOf(data, labels) {
  const rows = labels.length;
  return {
    count: rows,
    frames: new Map([['main', { rows, cols: data.length / rows, data }]]),
    examples: Int32Array.from(labels.flatMap((_, row) => [row, row, 1, 0])),
    targets: { rows, cols: 2, data: Float32Array.from(labels.flatMap((label) => [label, 1])) },
  };
}

export function randomFill(rows, shape = SHAPE) {
  const random = new Random(7, 'fill');
  const data = new Float32Array(rows * shape.streams[0].width);
  random.fillUniform(data, -1, 1);
  return fillOf(
    data,
    Array.from({ length: rows }, () => random.below(shape.classes)),
  );
}

export const withLabels = (fill, labels) => fillOf(fill.frames.get('main').data, labels);

/** The fill's frames as one step of utterances of these lengths. */
export function asUtterances(fill, lengths) {
  return { ...fill, segments: [lengths.map((length, i) => wholeUtterance(i, length))] };
}

/** An engine with the fill and starting weights loaded, and `step`, which trains on one batch and gives its totals. */
export async function rig(
  backend,
  layers,
  { fill = asUtterances(randomFill(9), [5, 1, 3]), batchSize = fill.count, shape = SHAPE, ...rest } = {},
) {
  const network = resolveNetwork({ layers }, shape);
  const update = updateSchema.parse({
    rule: 'kaldi',
    learningRate: 1,
    momentum: 0,
    weightDecay: 0,
    ...rest.update,
  });
  const capacity = {
    batchSize,
    examples: fill.count,
    rows: fill.count,
    targets: fill.count,
    segments: fill.segments?.flat().length,
    batchSegments: fill.segments?.[0].length,
  };
  const engine = await Engine.load(backend, network, capacity, optimiserOf(update, batchSize), {
    compute: rest.compute,
  });
  const start = initialise(network, new Map(), 1, rest.given);
  engine.setParameters(start);
  engine.setFill(fill);
  let age = 0;
  async function step({ cursor = 0, rate = update.learningRate } = {}) {
    const coefficients = coefficientsOf(update, { rate, batchSize, frames: batchSize, age: ++age });
    const batch = engine.batchesOf(fill).find((each) => each.cursor === cursor);
    await engine.run('train', [engine.stepOf(batch, () => ({ ...coefficients, random: STEP_RANDOM }))]);
    return new Totals().add(await engine.results([batch]));
  }
  return { network, engine, start, step };
}

/** The largest difference between two sets of parameters, over those of the second. */
export function worstDifference(actual, expected) {
  let worst = 0;
  for (const [id, { data }] of expected) {
    data.forEach((value, i) => (worst = Math.max(worst, Math.abs(value - actual.get(id).data[i]))));
  }
  return worst;
}
