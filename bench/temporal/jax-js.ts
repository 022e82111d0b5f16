// The whole step, update included, is one `jit` function, so that jax-js may fuse all that it can.
import { jit, lax, nn, numpy as np, random, tree, valueAndGrad } from '@jax-js/jax';
import type { Problem } from '../../src/analysis/benchmark.ts';
import type { Entrant } from '../step/entrant.ts';
import { detailOf, repeat, start } from '../step/jax-js.ts';
import type { TemporalTrial } from '../step/trial.ts';
import { Model, type Arrays, type State } from './model.ts';
import { padded, type Geometry } from './padded.ts';

type Array = np.Array;

const lent = (x: Array | number): Array | number => (typeof x === 'number' ? x : x.ref);

/** The kernel is outputs × inputs × taps, and jax-js wants time last. */
function convolve(x: Array, kernel: Array, { stride, padding, dilation }: Geometry, groups: number): Array {
  const options = { rhsDilation: [dilation], featureGroupCount: groups };
  return lax
    .convGeneralDilated(x.ref.transpose([0, 2, 1]), kernel, [stride], [padding], options)
    .transpose([0, 2, 1]);
}

/** Every argument is lent and never freed. That costs nothing, as they are only traced. */
const ARRAYS: Arrays<Array> = {
  constant: (values, shape) => np.array(values.slice(), { shape }),
  add: (x, y) => x.ref.add(lent(y)),
  sub: (x, y) => x.ref.sub(lent(y)),
  mul: (x, y) => x.ref.mul(lent(y)),
  div: (x, y) => x.ref.div(lent(y)),
  maximum: (x, y) => np.maximum(x.ref, lent(y)),
  sqrt: (x) => np.sqrt(x.ref),
  sigmoid: (x) => nn.sigmoid(x.ref),
  tanh: (x) => np.tanh(x.ref),
  relu: (x) => nn.relu(x.ref),
  gelu: (x) => nn.gelu(x.ref, { approximate: false }),
  swish: (x) => nn.silu(x.ref),
  logSoftmax: (x) => nn.logSoftmax(x.ref),
  sum: (x, axes, keepdims) => x.ref.sum(axes, { keepdims }),
  reshape: (x, shape) => x.ref.reshape(shape),
  split: (x, parts, axis) => np.split(x.ref, parts, axis),
  concat: (parts, axis) => np.concatenate(tree.ref(parts), axis),
  matMul: (x, weights) => np.dot(x.ref, weights.ref),
  convolve: (x, kernel, geometry) => convolve(x, kernel.ref.transpose([2, 1, 0]), geometry, 1),
  depthwise: (x, kernel, geometry) =>
    convolve(x, kernel.ref.transpose().reshape([-1, 1, geometry.taps]), geometry, x.shape[2]),
  attend: (queries, keys, values, bias) =>
    nn.dotProductAttention(queries.ref, keys.ref, values.ref, { bias: bias.ref }),
};

export async function enter(problem: Required<Problem>, { device }: TemporalTrial): Promise<Entrant> {
  await start(device);
  const batch = padded(problem);
  const model = new Model(ARRAYS, batch);
  const dropouts = batch.layers.filter(({ type }) => type === 'dropout').length;
  const compiled = jit((before: State<Array>, schedule: [Array, Array], key: Array) => {
    const keys = np.split(random.split(key, dropouts), dropouts);
    const dropout = (x: Array, rate: number): Array =>
      np.where(random.bernoulli(keys.pop()!.reshape([2]), 1 - rate, x.shape), x.ref.div(1 - rate), 0);
    const summedLoss = (weights: Array[]): Array => model.loss(weights, dropout);
    const [loss, gradients] = valueAndGrad(summedLoss)(tree.ref(before.weights));
    return { loss, after: model.update(before, gradients, schedule) };
  });
  let [state, age] = [model.start, 0];
  const advance = (): Array => {
    const { loss, after } = compiled(state, model.scheduleAt(++age), random.key(age));
    state = after;
    return loss;
  };
  return {
    detail: detailOf(device),
    step: async (count) => (await repeat(count, advance)) / batch.rows,
    dispose: () => compiled.dispose(),
  };
}
