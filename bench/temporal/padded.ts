// A problem as the peers take it: the network's own layers and weights, and the batch padded to its longest utterance.
import type { Problem } from '../../src/analysis/benchmark.ts';
import { UserError } from '../../src/base/errors.ts';
import { sum } from '../../src/base/lists.ts';
import type { Matrix } from '../../src/base/matrix.ts';
import { parametersOf, type ResolvedLayer } from '../../src/network/analyse.ts';
import { offsetsOf } from '../../src/network/layers/convolution.ts';
import type { Update } from '../../src/train/update-rule.ts';

/** A convolution in the terms of the peers' own. */
export interface Geometry {
  readonly taps: number;
  readonly dilation: number;
  readonly stride: number;
  readonly padding: [before: number, after: number];
}

/** Of each layer's options, those that the peers follow. */
interface Options extends Geometry {
  readonly lambda: number[];
  readonly rate: number;
  readonly epsilon: number;
  readonly direction: 'forward' | 'backward' | 'both';
  readonly heads: number;
  readonly left: number | 'all';
  readonly right: number | 'all';
  readonly smoothing: number;
}

export interface PeerLayer {
  readonly id: string;
  readonly type: string;
  readonly inputs: readonly string[];
  readonly options: Options;
  readonly width: number;
  /** The frames to a row of its output. */
  readonly stride: number;
  /** By key, places in `PaddedProblem.parameters`. */
  readonly parameters: Readonly<Record<string, number>>;
}

export interface PaddedProblem {
  /** From the features to the scores. */
  readonly layers: readonly PeerLayer[];
  readonly parameters: readonly (Matrix & { trained: boolean; decays: boolean })[];
  readonly update: Update;
  readonly smoothing: number;
  /** In frames, longest first. */
  readonly lengths: readonly number[];
  /** Utterances × frames × features. */
  readonly features: Float32Array;
  /** Utterances × rows of scores, with −1 in the padding. */
  readonly labels: Int32Array;
  /** The rows of scores that count. */
  readonly rows: number;
}

export function padded({
  network,
  update,
  frames,
  labels,
  lengths,
  parameters,
}: Required<Problem>): PaddedProblem {
  const specs = parametersOf(network);
  const values = parameters();
  const loss = network.find(({ layer }) => layer.type === 'softmaxCe')!;
  const ofTargets = new Set([loss.layer.id, loss.layer.inputs[1], 'labels']);
  const layers = network
    .filter(({ layer }) => !ofTargets.has(layer.id))
    .map((resolved) => ({
      ...resolved.layer,
      options: optionsOf(resolved),
      width: resolved.width,
      stride: resolved.span.stride,
      parameters: Object.fromEntries(
        resolved.parameters.map(({ key, id }) => [key, specs.findIndex((spec) => spec.id === id)]),
      ),
    }));

  const { stride } = layers.at(-1)!;
  const [longest, { cols, data }] = [lengths[0], frames];
  const rowsOf = (length: number): number => Math.ceil(length / stride);
  const features = new Float32Array(lengths.length * longest * cols);
  const paddedLabels = new Int32Array(lengths.length * rowsOf(longest)).fill(-1);
  lengths.forEach((length, i) => {
    const first = sum(lengths.slice(0, i));
    features.set(data.subarray(first * cols, (first + length) * cols), i * longest * cols);
    const kept = labels.subarray(first, first + length).filter((_, time) => time % stride === 0);
    paddedLabels.set(kept, i * rowsOf(longest));
  });
  return {
    layers,
    parameters: specs.map(({ id, rate, role }) => ({
      ...values.get(id)!,
      trained: rate > 0,
      decays: role === 'weights',
    })),
    update,
    smoothing: optionsOf(loss).smoothing,
    lengths,
    features,
    labels: paddedLabels,
    rows: sum(lengths.map(rowsOf)),
  };
}

function optionsOf({ layer, shape }: ResolvedLayer): Options {
  const options = shape.options as Options & Parameters<typeof offsetsOf>[0];
  if (layer.type !== 'convolution' && layer.type !== 'depthwise') return options;
  const offsets = offsetsOf(options);
  const [first, second = first + 1] = offsets;
  const dilation = second - first;
  if (offsets.some((offset, i) => offset !== first + i * dilation))
    throw new UserError(`the peers' convolutions cannot take the offsets ${offsets.join(', ')}`);
  const { stride = 1 } = options;
  return { ...options, taps: offsets.length, dilation, stride, padding: [0 - first, offsets.at(-1)!] };
}
