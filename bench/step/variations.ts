// Changes to the plain step, one at a time: another batch size, odd widths, a type of layer or an update rule.
import { MAIN_STREAM } from '../../src/data/config.ts';
import { resolveNetwork } from '../../src/network/analyse.ts';
import type { Layer } from '../../src/network/graph.ts';
import { initialise } from '../../src/network/initialise.ts';
import type { PlainType } from '../../src/network/layers/index.ts';
import { BATCH_SIZE, BENCH_UPDATE, randomProblem, type Problem } from '../../src/analysis/benchmark.ts';
import { stackGraph } from '../../src/train/presets.ts';
import type { Update } from '../../src/train/update-rule.ts';
import { RACE_NETS, type RaceNet } from '../nets.ts';

/** A layer within a piece of network. An input is the piece's own, at 0, or an earlier layer's place in it, from 1. */
type Part = [type: PlainType, options?: Layer['options'], inputs?: number[]];

export interface Variation {
  readonly name: string;
  readonly batchSize?: number;
  readonly dims?: readonly number[];
  /** What stands in the place of each sigmoid. */
  readonly activation?: readonly Part[];
  readonly update?: Partial<Update>;
}

const SIGMOID: Part = ['sigmoid'];
/** The plain net has these already, but for `output`, which computes nothing. */
type Untimed = 'features' | 'labels' | 'affine' | 'sigmoid' | 'softmaxCe' | 'ctc' | 'output' | AlongTime;
/** These need utterances, and the plain net's batch is single frames. */
type AlongTime =
  | 'convolution'
  | 'convolution2d'
  | 'slidingMax'
  | 'depthwise'
  | 'splice'
  | 'lstm'
  | 'gru'
  | 'attention'
  | 'pooling'
  | 'upsample';

/** For hidden layers of 256. */
const LAYERS: Record<Exclude<PlainType, Untimed>, Part[]> = {
  tanh: [['tanh']],
  relu: [['relu']],
  prelu: [['prelu']],
  gelu: [['gelu']],
  swish: [['swish']],
  glu: [['concat', {}, [0, 0]], ['glu']],
  pnorm: [['concat', {}, [0, 0]], ['pnorm'], ['rmsNorm']],
  maxout: [['concat', {}, [0, 0]], ['maxout'], SIGMOID],
  sumGroup: [['concat', {}, [0, 0]], ['sumGroup'], SIGMOID],
  power: [SIGMOID, ['power']],
  rmsNorm: [['relu'], ['rmsNorm']],
  layerNorm: [SIGMOID, ['layerNorm']],
  batchNorm: [SIGMOID, ['batchNorm']],
  softmax: [['softmax']],
  log: [SIGMOID, ['log'], ['combiner', { lambda: [0.1] }]],
  dropout: [SIGMOID, ['dropout']],
  bias: [SIGMOID, ['bias']],
  window: [SIGMOID, ['window']],
  sharedAffine: [SIGMOID, ['sharedAffine', { blocks: 16, width: 256 }]],
  select: [SIGMOID, ['select', { columns: '128-255,0-127' }]],
  concat: [
    SIGMOID,
    ['select', { columns: '0-127' }],
    ['select', { columns: '128-255' }, [1]],
    ['concat', {}, [3, 2]],
  ],
  margin: [['margin']],
  combiner: [SIGMOID, ['combiner', { lambda: [1, 0.5] }, [1, 0]]],
  mse: [SIGMOID, ['mse', {}, [0, 1]], ['combiner', { lambda: [1] }, [1]]],
};

const RULES: Record<string, Partial<Update>> = {
  kaldi: { rule: 'kaldi', learningRate: 0.0003 },
  tnet: { rule: 'tnet', learningRate: 0.0003 },
  adamw: { rule: 'adamw', learningRate: 0.0003 },
  'nerv, clipped': { clipNorm: 0.1 },
  'adamw, clipped': { rule: 'adamw', learningRate: 0.0003, clipNorm: 0.1 },
};

const ODD_NETS = [
  [429, 257, 257, 137],
  [429, 33, 33, 136],
  [429, 1001, 33, 1001],
  [33, 1001, 257, 3],
];

/** Changes to the small net. The first is none. */
export const VARIATIONS: readonly Variation[] = [
  { name: 'none' },
  ...[32, 64, 1024, 4096].map((batchSize) => ({ name: `batches of ${batchSize}`, batchSize })),
  ...ODD_NETS.map((dims) => ({ name: `widths ${dims.join('-')}`, dims })),
  ...Object.entries(LAYERS).map(([type, activation]) => ({ name: `layer ${type}`, activation })),
  ...Object.entries(RULES).map(([name, update]) => ({ name: `rule ${name}`, update })),
];

export function problemOf(net: RaceNet, variation: Partial<Variation> = {}): Problem {
  const { batchSize = BATCH_SIZE, dims = RACE_NETS[net], activation = [SIGMOID], update } = variation;
  const style = { activation: 'sigmoid', splice: { left: 0, right: 0 } } as const;
  const layers = stackGraph(dims.slice(1, -1), [MAIN_STREAM], style).layers.flatMap((layer) =>
    layer.type === 'sigmoid' ? inPlaceOf(layer, activation) : layer,
  );
  const network = resolveNetwork(
    { layers },
    { streams: [{ name: MAIN_STREAM, width: dims[0] }], classes: dims.at(-1)! },
  );
  const parameters: Problem['parameters'] = () => initialise(network, new Map(), 1);
  return { ...randomProblem(dims, batchSize), network, parameters, update: { ...BENCH_UPDATE, ...update } };
}

function inPlaceOf({ id, inputs: [input] }: Layer, parts: readonly Part[]): Layer[] {
  const ids = [input, ...parts.slice(1).map((_, i) => `${id}_${i}`), id];
  return parts.map(([type, options = {}, inputs], i) => ({
    id: ids[i + 1],
    type,
    options,
    inputs: (inputs ?? [i]).map((place) => ids[place]),
  }));
}
