// TF.js with its own gradients, eagerly, as it has no compiler.
import * as tf from '@tensorflow/tfjs-core';
// oxlint-disable-next-line import/no-unassigned-import
import '@tensorflow/tfjs-core/dist/register_all_gradients';
import type { Problem } from '../../src/analysis/benchmark.ts';
import { range } from '../../src/base/lists.ts';
import type { Entrant } from '../step/entrant.ts';
import { repeat, start, threadsInUse } from '../step/tfjs.ts';
import type { TemporalTrial } from '../step/trial.ts';
import { Model, type Arrays } from './model.ts';
import { padded, type Geometry } from './padded.ts';

type Tensor = tf.Tensor;

/** TF.js's own gradient multiplies with transpose flags, and on wasm those miss XNNPACK. */
const matMul = tf.customGrad((...args) => {
  const [x, weights, save] = args as [Tensor, Tensor, tf.GradSaveFunc];
  save([x, weights]);
  return {
    value: tf.matMul(x, weights),
    gradFunc: (gradient: Tensor, saved: Tensor[]) => [
      tf.matMul(gradient, tf.transpose(saved[1])),
      tf.matMul(tf.transpose(saved[0]), gradient),
    ],
  };
});

const padTime = (x: Tensor, { padding }: Geometry): Tensor => tf.pad(x, [[0, 0], padding, [0, 0]]);

/** What each tap reads. */
function shifted(x: Tensor, geometry: Geometry): Tensor[] {
  const { taps, dilation, stride } = geometry;
  const [count, time, width] = x.shape;
  const rows = Math.ceil(time / stride);
  const whole = padTime(x, {
    ...geometry,
    padding: [geometry.padding[0], geometry.padding[1] + rows * stride - time],
  });
  return range(taps).map((tap) => {
    const run = tf.slice(whole, [0, tap * dilation, 0], [-1, rows * stride, -1]);
    return stride === 1 ? run : tf.slice(tf.reshape(run, [count, rows, -1]), [0, 0, 0], [-1, -1, width]);
  });
}

/** TF.js has no gradient for a dilated convolution, and on wasm none for any kernel. These serve in their place. */
const BY_SHIFTS: Pick<Arrays<Tensor>, 'convolve' | 'depthwise'> = {
  convolve(x, kernel, geometry) {
    const [taps, inputs, outputs] = kernel.shape;
    const unfolded = tf.reshape(tf.concat(shifted(x, geometry), 2), [-1, taps * inputs]);
    return tf.reshape(matMul(unfolded, tf.reshape(kernel, [-1, outputs])), [x.shape[0], -1, outputs]);
  },
  depthwise(x, kernel, geometry) {
    const weights = tf.unstack(kernel);
    return tf.addN(shifted(x, geometry).map((tap, i) => tf.mul(tap, weights[i])));
  },
};

const hasGradient = ({ dilation }: Geometry): boolean => dilation === 1 && tf.getBackend() !== 'wasm';
const byHead = (x: Tensor): Tensor => tf.transpose(x, [0, 2, 1, 3]);

const ARRAYS: Arrays<Tensor> = {
  constant: (values, shape) => tf.tensor(values, shape),
  add: tf.add,
  sub: tf.sub,
  mul: tf.mul,
  div: tf.div,
  maximum: tf.maximum,
  sqrt: tf.sqrt,
  sigmoid: tf.sigmoid,
  tanh: tf.tanh,
  relu: tf.relu,
  gelu: (x) => tf.mul(tf.mul(x, 0.5), tf.add(tf.erf(tf.mul(x, Math.SQRT1_2)), 1)),
  swish: (x) => tf.mul(x, tf.sigmoid(x)),
  logSoftmax: tf.logSoftmax,
  sum: tf.sum,
  reshape: tf.reshape,
  split: tf.split,
  concat: tf.concat,
  matMul: (x, weights) => (tf.getBackend() === 'wasm' ? matMul : tf.matMul)(x, weights),
  convolve: (x, kernel, geometry) =>
    hasGradient(geometry)
      ? tf.conv1d(padTime(x, geometry) as tf.Tensor3D, kernel as tf.Tensor3D, geometry.stride, 'valid')
      : BY_SHIFTS.convolve(x, kernel, geometry),
  depthwise(x, kernel, geometry) {
    if (!hasGradient(geometry)) return BY_SHIFTS.depthwise(x, kernel, geometry);
    const image = tf.expandDims<tf.Tensor4D>(padTime(x, geometry), 1);
    const filter = tf.reshape<tf.Rank.R4>(kernel, [1, geometry.taps, -1, 1]);
    return tf.reshape(tf.depthwiseConv2d(image, filter, 1, 'valid'), x.shape);
  },
  attend(queries, keys, values, bias) {
    const products = tf.matMul(byHead(queries), byHead(keys), false, true);
    const weights = tf.softmax(tf.add(tf.mul(products, queries.shape[3]! ** -0.5), bias));
    return byHead(tf.matMul(weights, byHead(values)));
  },
};

export async function enter(problem: Required<Problem>, { device }: TemporalTrial): Promise<Entrant> {
  await start(device);
  const batch = padded(problem);
  const model = new Model(ARRAYS, batch);
  const lossAndGradients = tf.valueAndGrads((...weights) => model.loss(weights, tf.dropout));
  let [state, age] = [model.start, 0];
  const advance = (): Tensor => {
    const { value, after } = tf.tidy(() => {
      const { value: loss, grads } = lossAndGradients(state.weights);
      return { value: loss, after: model.update(state, grads, model.scheduleAt(++age)) };
    });
    tf.dispose(state);
    state = after;
    return value;
  };
  return {
    detail: device === 'wasm' ? `eager, ${threadsInUse()}` : 'eager',
    step: async (count) => (await repeat(count, advance)) / batch.rows,
    dispose: () => tf.dispose(state),
  };
}
