// The whole step, update included, is one `jit` function, so that jax-js may fuse all that it can.
import * as jax from '@jax-js/jax';
import { jit, nn, numpy as np, tree, valueAndGrad } from '@jax-js/jax';
import type { Matrix } from '../../src/base/matrix.ts';
import type { Problem } from '../../src/analysis/benchmark.ts';
import { RULE, startingLayers, threadCount, type Entrant, type Layer } from './entrant.ts';
import type { Trial } from './trial.ts';

type Layers = Layer<np.Array>[];
type State = { layers: Layers; velocities: Layers; loss: np.Array };

function summedLoss(layers: Layers, frames: np.Array, targets: np.Array): np.Array {
  const scores = layers.reduce(
    (below, { weights, bias }, i) => np.dot(i === 0 ? below : nn.sigmoid(below), weights).add(bias),
    frames,
  );
  return nn.logSoftmax(scores).mul(targets).sum().neg();
}

function advance(before: Layers, momenta: Layers, frames: np.Array, targets: np.Array): State {
  const [loss, gradients] = valueAndGrad(summedLoss)(tree.ref(before), frames, targets);
  const velocities = tree.map((v: np.Array, g: np.Array) => v.mul(RULE.momentum).add(g), momenta, gradients);
  const layers = before.map(({ weights, bias }, i) => ({
    weights: weights.sub(velocities[i].weights.ref.mul(RULE.step)).mul(1 - RULE.decay),
    bias: bias.sub(velocities[i].bias.ref.mul(RULE.step)),
  }));
  return { layers, velocities, loss };
}

const arrayOf = ({ rows, cols, data }: Matrix): np.Array => np.array(data.slice(), { shape: [rows, cols] });

export function detailOf(device: Trial['device']): string {
  if (device === 'webgpu') return 'jit';
  // Its pool is made of Web Workers, which Node lacks.
  return `jit, ${threadCount(typeof Worker === 'undefined' ? 1 : navigator.hardwareConcurrency)}`;
}

export async function start(device: Trial['device']): Promise<void> {
  if (!(await jax.init(device)).includes(device)) throw new Error(`jax-js could not start on ${device}.`);
  jax.defaultDevice(device);
}

/** Takes steps, each of which gives its loss, and gives the last. */
export async function repeat(count: number, step: () => np.Array): Promise<number> {
  let loss: np.Array | undefined;
  let running: Promise<unknown> | undefined;
  for (let i = 0; i < count; i++) {
    loss?.dispose();
    loss = step();
    // Nothing runs until it is waited for. Waiting one step behind keeps the device busy and memory bounded.
    const earlier = running;
    running = loss.ref.blockUntilReady().then((ready) => ready.dispose());
    await earlier;
  }
  await running;
  return (await loss!.data())[0];
}

export async function enter(problem: Problem, { device }: Trial): Promise<Entrant> {
  await start(device);
  let layers = startingLayers(problem, arrayOf);
  let velocities = startingLayers(problem, ({ rows, cols }) => np.zeros([rows, cols]));
  const frames = arrayOf(problem.frames);
  const targets = nn.oneHot(np.array(problem.labels.slice()), layers.at(-1)!.bias.size);
  const compiled = jit(advance);
  const step = (): np.Array => {
    const next = compiled(layers, velocities, frames.ref, targets.ref);
    ({ layers, velocities } = next);
    return next.loss;
  };
  return {
    detail: detailOf(device),
    step: async (count) => (await repeat(count, step)) / problem.frames.rows,
    dispose() {
      tree.dispose([layers, velocities, frames, targets]);
      compiled.dispose();
    },
  };
}
