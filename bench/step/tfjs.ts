// The backward pass is written out. `tf.grads` rules out the fused sigmoid, and its matMul with a transpose flag
// misses XNNPACK on wasm.
import * as wasm from '@tensorflow/tfjs-backend-wasm';
import simd from '@tensorflow/tfjs-backend-wasm/dist/tfjs-backend-wasm-simd.wasm?url';
import threaded from '@tensorflow/tfjs-backend-wasm/dist/tfjs-backend-wasm-threaded-simd.wasm?url';
import plain from '@tensorflow/tfjs-backend-wasm/dist/tfjs-backend-wasm.wasm?url';
import * as tf from '@tensorflow/tfjs-core';
import type { Matrix } from '../../src/base/matrix.ts';
import type { Problem } from '../../src/analysis/benchmark.ts';
import { RULE, startingLayers, threadCount, type Entrant, type Layer } from './entrant.ts';
import type { Trial } from './trial.ts';

type Parameter = { value: tf.Variable; velocity: tf.Variable };

const tensorOf = ({ rows, cols, data }: Matrix): tf.Tensor =>
  tf.tensor(data, rows > 1 ? [rows, cols] : [cols]);

function parameterOf(matrix: Matrix): Parameter {
  return tf.tidy(() => {
    const value = tensorOf(matrix);
    return { value: tf.variable(value), velocity: tf.variable(tf.zerosLike(value)) };
  });
}

function update({ value, velocity }: Parameter, gradient: tf.Tensor, decays: boolean): void {
  velocity.assign(tf.add(tf.mul(velocity, RULE.momentum), gradient));
  const moved = tf.sub(value, tf.mul(velocity, RULE.step));
  value.assign(decays ? tf.mul(moved, 1 - RULE.decay) : moved);
}

/** Takes a step, and gives its summed loss. */
function advance(layers: Layer<Parameter>[], frames: tf.Tensor, targets: tf.Tensor): tf.Tensor {
  const values = [frames];
  for (const [i, { weights, bias }] of layers.entries()) {
    const activation = i < layers.length - 1 ? 'sigmoid' : 'linear';
    values.push(tf.fused.matMul({ a: values[i], b: weights.value, bias: bias.value, activation }));
  }
  const logPosteriors = tf.logSoftmax(values.pop()!);
  layers.reduceRight(
    (error, { weights, bias }, i) =>
      tf.tidy(() => {
        const input = values[i];
        const slope = (): tf.Tensor => tf.mul(input, tf.sub(1, input));
        const below = i > 0 ? tf.mul(tf.matMul(error, tf.transpose(weights.value)), slope()) : error;
        update(weights, tf.matMul(tf.transpose(input), error), true);
        update(bias, tf.sum(error, 0), false);
        return below;
      }),
    tf.sub(tf.exp(logPosteriors), targets),
  );
  return tf.neg(tf.sum(tf.mul(logPosteriors, targets)));
}

export async function start(device: Trial['device']): Promise<void> {
  tf.enableProdMode();
  if (device === 'webgpu') await import('@tensorflow/tfjs-backend-webgpu');
  else if (!import.meta.env.SSR) {
    wasm.setWasmPaths({
      'tfjs-backend-wasm.wasm': plain,
      'tfjs-backend-wasm-simd.wasm': simd,
      'tfjs-backend-wasm-threaded-simd.wasm': threaded,
    });
  }
  if (!(await tf.setBackend(device))) throw new Error(`TF.js could not start on ${device}.`);
}

export const threadsInUse = (): string => threadCount(wasm.getThreadsCount());

/** Takes steps, each of which gives its loss, and gives the last. */
export async function repeat(count: number, step: () => tf.Tensor): Promise<number> {
  const { numTensors } = tf.memory();
  for (let i = 1; i < count; i++) step().dispose();
  const loss = step();
  // The copy comes last in the queue, so reading it waits for the update too.
  const [sum] = await loss.data();
  loss.dispose();
  if (tf.memory().numTensors !== numTensors) throw new Error('The TF.js step leaks tensors.');
  return sum;
}

export async function enter(problem: Problem, { device }: Trial): Promise<Entrant> {
  await start(device);
  const layers = startingLayers(problem, parameterOf);
  const frames = tensorOf(problem.frames);
  // On wasm, `oneHot` writes integers whatever type it is asked for.
  const targets = tf.tidy(() =>
    tf.cast(tf.oneHot(problem.labels, layers.at(-1)!.bias.value.size), 'float32'),
  );
  const step = (): tf.Tensor => tf.tidy(() => advance(layers, frames, targets));
  return {
    detail: device === 'wasm' ? `fused ops, ${threadsInUse()}` : 'fused ops',
    step: async (count) => (await repeat(count, step)) / problem.frames.rows,
    dispose() {
      tf.disposeVariables();
      tf.dispose([frames, targets]);
    },
  };
}
