import type { LayerDefinition, LayerDescription } from '../definition.ts';
import { gelu, glu, log, power, relu, sigmoid, swish, tanh } from './activations.ts';
import { affine } from './affine.ts';
import { attention } from './attention.ts';
import { bias } from './bias.ts';
import { combiner } from './combiner.ts';
import { concat } from './concat.ts';
import { convolution, depthwise, splice } from './convolution.ts';
import { ctc } from './ctc.ts';
import { convolution2d } from './convolution-2d.ts';
import { dropout } from './dropout.ts';
import { features } from './features.ts';
import { nestedGraph } from './graph.ts';
import { maxout, pnorm, sumGroup } from './groups.ts';
import { labels } from './labels.ts';
import { margin } from './margin.ts';
import { mse } from './mse.ts';
import { batchNorm, layerNorm, rmsNorm } from './norms.ts';
import { output } from './output.ts';
import { pooling, slidingMax, upsample } from './pooling.ts';
import { prelu } from './prelu.ts';
import { gru, lstm } from './recurrent.ts';
import { select } from './select.ts';
import { sharedAffine } from './shared-affine.ts';
import { softmax } from './softmax.ts';
import { softmaxCe } from './softmax-ce.ts';
import { windowLayer } from './window.ts';

const TABLE = {
  features,
  labels,
  affine,
  sharedAffine,
  convolution,
  convolution2d,
  depthwise,
  splice,
  lstm,
  gru,
  attention,
  pooling,
  slidingMax,
  upsample,
  layerNorm,
  rmsNorm,
  batchNorm,
  sigmoid,
  tanh,
  relu,
  prelu,
  gelu,
  swish,
  glu,
  pnorm,
  maxout,
  power,
  softmax,
  log,
  dropout,
  bias,
  window: windowLayer,
  concat,
  select,
  sumGroup,
  combiner,
  margin,
  softmaxCe,
  ctc,
  mse,
  output,
};

export type Definitions = typeof TABLE;
/** Every type but the nested graph, which is opened before anything is computed. */
export type PlainType = keyof typeof TABLE;
export const PLAIN_LAYERS: Readonly<Record<PlainType, LayerDefinition>> = TABLE;

export type LayerType = PlainType | 'graph';
export const LAYERS: Readonly<Record<LayerType, LayerDescription>> = { ...TABLE, graph: nestedGraph };
export const LAYER_TYPES = Object.keys(LAYERS) as LayerType[];
