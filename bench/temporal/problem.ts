// The networks that look along time, each with a ragged batch of random utterances.
import type { Problem } from '../../src/analysis/benchmark.ts';
import { range, sum } from '../../src/base/lists.ts';
import { zeros } from '../../src/base/matrix.ts';
import { Random } from '../../src/base/random.ts';
import { MAIN_STREAM } from '../../src/data/config.ts';
import { resolveNetwork } from '../../src/network/analyse.ts';
import type { Graph } from '../../src/network/graph.ts';
import { initialise } from '../../src/network/initialise.ts';
import { PRESETS, type PresetName } from '../../src/train/presets.ts';
import { Stack } from '../../src/train/stack.ts';
import { updateSchema, type Update } from '../../src/train/update-rule.ts';

interface TemporalNetSpec {
  readonly graph: Graph;
  readonly update: Partial<Update>;
  /** The frames in its own batches. */
  readonly batchSize: number;
  readonly features: number;
  readonly classes: number;
  /** The mean length of an utterance. */
  readonly length: number;
}

/** On data shaped like the spoken digits. */
function preset(name: PresetName): TemporalNetSpec {
  const { graph, hidden, update, batching } = PRESETS[name];
  const batchSize = batching!.batchSize!;
  return { graph: graph(hidden, [MAIN_STREAM]), update, batchSize, features: 39, classes: 136, length: 42 };
}

/** A recogniser of letters for AN4. In place of CTC it has cross entropy on each row of its output. */
function an4(): TemporalNetSpec {
  const stride = 3;
  const { layers } = new Stack([MAIN_STREAM], { activation: 'gelu', splice: { left: 0, right: 0 } })
    .append('convolution', 'convolution', { width: 144, kernel: 7, stride })
    .blocks('residual', Array<number>(5).fill(144), { kernel: 11 })
    .classify();
  const loss = layers.at(-1)!;
  const graph: Graph = {
    layers: [
      ...layers.slice(0, -1),
      { id: 'targets', type: 'pooling', inputs: [loss.inputs[1]], options: { window: stride } },
      { ...loss, inputs: [loss.inputs[0], 'targets'] },
    ],
  };
  const update = { rule: 'adamw', learningRate: 0.003, weightDecay: 0.01 } as const;
  return { graph, update, batchSize: 2048, features: 40, classes: 29, length: 256 };
}

export const TEMPORAL_NETS = {
  tdnn: preset('tdnn'),
  lstm: preset('lstm'),
  conformer: preset('conformer'),
  an4: an4(),
};
export type TemporalNet = keyof typeof TEMPORAL_NETS;

/** Each library draws masks in its own way. At this rate they do all the work, drop nothing, and so agree. */
const DROPOUT_RATE = 1e-9;
/** As in a warm-up. At the peak rate, Adam's first steps magnify rounding errors until no two libraries agree. */
const RATE_FACTOR = 0.1;
/** A batch comes from one bucket, whose lengths lie within this share of their mean. */
const SPREAD = 0.1;
/** A label lasts this many frames, so that each row of a strided network has just one. */
const LABEL_FRAMES = 6;

function withoutDrops({ layers }: Graph): Graph {
  return {
    layers: layers.map((layer) => {
      const { type, options } = layer;
      if (type === 'graph') return { ...layer, options: { ...options, ...withoutDrops(options as Graph) } };
      return type === 'dropout' ? { ...layer, options: { rate: DROPOUT_RATE } } : layer;
    }),
  };
}

/** Longest first. They add up to `frames`. */
function lengthsOf(frames: number, mean: number): number[] {
  const count = Math.max(Math.round(frames / mean), 1);
  const shares = range(count).map((i) => 1 + SPREAD * (1 - (2 * i + 1) / count));
  const ends = range(count + 1).map((i) => Math.round((frames * sum(shares.slice(0, i))) / count));
  return ends
    .slice(1)
    .map((end, i) => end - ends[i])
    .toSorted((x, y) => y - x);
}

export function temporalProblem(net: TemporalNet, batchSize: number): Required<Problem> {
  const { graph, update: given, features, classes, length } = TEMPORAL_NETS[net];
  const shape = { streams: [{ name: MAIN_STREAM, width: features }], classes };
  const network = resolveNetwork(withoutDrops(graph), shape);
  const update = updateSchema.parse({ ...given, learningRate: RATE_FACTOR * given.learningRate! });
  const random = new Random(1, 'benchmark');
  const frames = zeros(batchSize, features);
  random.fillUniform(frames.data, -1, 1);
  const lengths = lengthsOf(batchSize, length);
  const labels = lengths.flatMap((count) => {
    const runs = range(Math.ceil(count / LABEL_FRAMES)).map(() => random.below(classes));
    return range(count).map((time) => runs[Math.floor(time / LABEL_FRAMES)]);
  });
  const parameters: Problem['parameters'] = () => initialise(network, new Map(), 1);
  return { network, update, frames, labels: Int32Array.from(labels), lengths, parameters };
}
