// The bare training step: a sigmoid network on random frames that are already on the device.
import { MAX_STEPS_PER_RUN, type Backend, type Kernels } from '../backends/backend.ts';
import type { StepParams } from '../backends/ops.ts';
import { sum } from '../base/lists.ts';
import { zeros, type Matrix } from '../base/matrix.ts';
import { Random } from '../base/random.ts';
import { wholeUtterance } from '../data/buffer/planner.ts';
import { MAIN_STREAM } from '../data/config.ts';
import type { Precision } from '../engine/compute.ts';
import { Engine } from '../engine/engine.ts';
import { Totals } from '../engine/totals.ts';
import { resolveNetwork, type Network } from '../network/analyse.ts';
import { initialise, type Parameters } from '../network/initialise.ts';
import { stackGraph } from '../train/presets.ts';
import { coefficientsOf, optimiserOf, updateSchema, type Update } from '../train/update-rule.ts';

/** The standard networks: the input's width, the hidden layers', and the number of classes. */
export const NETS = {
  small: [429, 256, 256, 136],
  medium: [429, 1024, 1024, 1024, 3001],
  switchboard: [429, 2048, 2048, 2048, 2048, 2048, 2048, 2048, 3001],
};
export type Net = keyof typeof NETS;
export const BATCH_SIZE = 256;

/** Each weight is multiplied and added three times a frame, but the first layer passes no error down. */
export function flopsPerFrame(dims: readonly number[]): number {
  return 2 * sum(dims.slice(1).map((width, i) => (i === 0 ? 2 : 3) * dims[i] * width));
}

/** NERV's own settings. */
export const BENCH_UPDATE = updateSchema.parse({
  rule: 'nerv',
  learningRate: 0.8,
  momentum: 0.9,
  weightDecay: 1e-6,
});

/** One batch, which every step trains on. */
export interface Problem {
  readonly network: Network;
  readonly update?: Update;
  readonly frames: Matrix;
  readonly labels: Int32Array;
  /** For a network that looks along time: the utterances that the frames make up. */
  readonly lengths?: readonly number[];
  parameters(): Parameters;
}

export interface Stepper {
  readonly kernels?: Kernels;
  /** Takes this many steps, waits for them, and gives the last one's cross entropy per frame. */
  step(count: number): Promise<number>;
  dispose(): void;
}

/** `dims` is the input's width, the hidden layers', and the number of classes. */
export function randomProblem(dims: readonly number[], batchSize: number): Problem {
  const [width, classes] = [dims[0], dims[dims.length - 1]];
  const graph = stackGraph(dims.slice(1, -1), [MAIN_STREAM], {
    activation: 'sigmoid',
    splice: { left: 0, right: 0 },
  });
  const network = resolveNetwork(graph, { streams: [{ name: MAIN_STREAM, width }], classes });
  const random = new Random(1, 'benchmark');
  const frames = zeros(batchSize, width);
  random.fillUniform(frames.data, -1, 1);
  const labels = Int32Array.from({ length: batchSize }, () => random.below(classes));
  return { network, frames, labels, parameters: () => initialise(network, new Map(), 1) };
}

export async function createStepper(
  { network, update = BENCH_UPDATE, frames, labels, lengths, parameters }: Problem,
  backend: Backend,
  precision: Precision = 'float32',
): Promise<Stepper> {
  const { rows } = frames;
  const engine = await Engine.load(
    backend,
    network,
    {
      batchSize: rows,
      examples: rows,
      rows,
      targets: rows,
      segments: lengths?.length,
      batchSegments: lengths?.length,
    },
    optimiserOf(update, rows),
    { compute: { precision } },
  );
  engine.setParameters(parameters());
  const fill = {
    count: rows,
    segments: lengths && [lengths.map((length, i) => wholeUtterance(i, length))],
    frames: new Map([[MAIN_STREAM, frames]]),
    examples: Int32Array.from([...labels.keys()].flatMap((row) => [row, row, 1, 0])),
    targets: { rows, cols: 2, data: Float32Array.from([...labels].flatMap((label) => [label, 1])) },
  };
  engine.setFill(fill);
  const batches = engine.batchesOf(fill);
  const facts = { rate: update.learningRate, batchSize: rows, frames: rows };
  let age = 0;
  const nextStep = (): StepParams =>
    engine.stepOf(batches[0], () => ({ ...coefficientsOf(update, { ...facts, age: ++age }), random: 0 }));
  return {
    kernels: engine.kernels,
    async step(count) {
      for (let left = count; left > 0; left -= MAX_STEPS_PER_RUN)
        await engine.run('train', Array.from({ length: Math.min(left, MAX_STEPS_PER_RUN) }, nextStep));
      return new Totals().add(await engine.results(batches)).crossEntropy;
    },
    dispose: () => engine.dispose(),
  };
}

/** The median over rounds of a quarter of a second or more, for about `seconds` and at least three rounds. */
export async function stepsPerSecond(stepper: Stepper, seconds: number): Promise<number> {
  const rates: number[] = [];
  const end = performance.now() + 1000 * seconds;
  for (let count = 1; rates.length < 3 || performance.now() < end;) {
    const started = performance.now();
    await stepper.step(count);
    const elapsed = (performance.now() - started) / 1000;
    if (elapsed < 0.25) count *= 2;
    else rates.push(count / elapsed);
  }
  return rates.sort((a, b) => a - b)[rates.length >> 1];
}
