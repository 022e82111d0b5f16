// The bare training step: a network on random frames that are already on the device.
import { MAX_STEPS_PER_RUN, type Backend, type Kernels } from '../backends/backend.ts';
import type { StepParams } from '../backends/ops.ts';
import { range, sum } from '../base/lists.ts';
import { zeros, type Matrix } from '../base/matrix.ts';
import { Random } from '../base/random.ts';
import { wholeUtterance } from '../data/buffer/planner.ts';
import { dataSchema, MAIN_STREAM } from '../data/config.ts';
import { BLANK } from '../data/text/vocabulary.ts';
import type { Precision } from '../engine/compute.ts';
import { Engine } from '../engine/engine.ts';
import { Totals } from '../engine/totals.ts';
import { contextOf, isTemporal, resolveNetwork, type Network } from '../network/analyse.ts';
import { initialise, type Parameters } from '../network/initialise.ts';
import { type Unit, unitOf } from '../train/needs.ts';
import { type PresetName, stackGraph, withPreset } from '../train/presets.ts';
import { coefficientsOf, optimiserOf, updateSchema, type Update } from '../train/update-rule.ts';

/** The standard networks: the input's width, the hidden layers', and the number of classes. */
export const NETS = {
  small: [429, 256, 256, 136],
  medium: [429, 1024, 1024, 1024, 3001],
  switchboard: [429, 2048, 2048, 2048, 2048, 2048, 2048, 2048, 3001],
};
export type Net = keyof typeof NETS;
export const BATCH_SIZE = 256;

/** Each weight is multiplied and added three times a frame, but the first layer passes no gradient down. */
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

/** What a preset's batch is like, by what its loss is counted in: the frames of an utterance, and from one label to the next. */
const UTTERANCES = { frames: [64, 8], utterances: [128, 128], tokens: [256, 12] } satisfies Record<
  Unit,
  number[]
>;
const PRESET_SHAPE = { streams: [{ name: MAIN_STREAM, width: 40 }], classes: 30 };

/** A preset's own step, on 40 random features and 30 classes. */
export function presetProblem(name: PresetName, batchSize?: number): Problem {
  const { graph, update, batching } = withPreset({ data: dataSchema.parse({}) }, name);
  const network = resolveNetwork(graph, PRESET_SHAPE);
  const unit = unitOf(graph);
  const [rows, [length, held]] = [batchSize ?? batching.batchSize, UTTERANCES[unit]];
  const random = new Random(1, 'benchmark');
  const frames = zeros(rows, PRESET_SHAPE.streams[0].width);
  random.fillUniform(frames.data, -1, 1);
  const runs = range(Math.ceil(rows / held)).map(() => 1 + random.below(PRESET_SHAPE.classes - 1));
  const labels = Int32Array.from(range(rows), (t) =>
    unit === 'tokens' && t % held ? BLANK : runs[Math.floor(t / held)],
  );
  const lengths = isTemporal(network)
    ? range(Math.ceil(rows / length)).map((i) => Math.min(length, rows - i * length))
    : undefined;
  // The same batch at the full rate would be learnt by heart, and its vanishing gradients are slow on a CPU.
  const gentle = { ...update, learningRate: update.learningRate / 1000 };
  return {
    network,
    update: gentle,
    frames,
    labels,
    lengths,
    parameters: () => initialise(network, new Map(), 1),
  };
}

export async function createStepper(
  { network, update = BENCH_UPDATE, frames, labels, lengths, parameters }: Problem,
  backend: Backend,
  precision: Precision = 'float32',
): Promise<Stepper> {
  const { rows } = frames;
  const { left, right } = contextOf(network);
  const engine = await Engine.load(
    backend,
    network,
    {
      batchSize: rows,
      examples: rows,
      rows: left + rows + right,
      targets: rows,
      segments: lengths?.length,
      batchSegments: lengths?.length,
    },
    optimiserOf(update, rows),
    { compute: { precision } },
  );
  engine.setParameters(parameters());
  const padded = zeros(left + rows + right, frames.cols);
  padded.data.set(frames.data, left * frames.cols);
  const fill = {
    count: rows,
    segments: lengths && [lengths.map((length, i) => wholeUtterance(i, length))],
    frames: new Map([[MAIN_STREAM, padded]]),
    examples: Int32Array.from([...labels.keys()].flatMap((row) => [left + row, row, 1, 0])),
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
