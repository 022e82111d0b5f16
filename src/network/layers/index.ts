import type { LayerDefinition, LayerDescription } from '../definition.ts';
import { log, relu, sigmoid, tanh } from './activations.ts';
import { affine } from './affine.ts';
import { bias } from './bias.ts';
import { combiner } from './combiner.ts';
import { concat } from './concat.ts';
import { dropout } from './dropout.ts';
import { features } from './features.ts';
import { nestedGraph } from './graph.ts';
import { labels } from './labels.ts';
import { mse } from './mse.ts';
import { output } from './output.ts';
import { prelu } from './prelu.ts';
import { select } from './select.ts';
import { sharedAffine } from './shared-affine.ts';
import { softmaxCe } from './softmax-ce.ts';
import { softmax } from './softmax.ts';
import { windowLayer } from './window.ts';

const TABLE = {
  features,
  labels,
  affine,
  sharedAffine,
  sigmoid,
  tanh,
  relu,
  prelu,
  softmax,
  log,
  dropout,
  bias,
  window: windowLayer,
  concat,
  select,
  combiner,
  softmaxCe,
  mse,
  output,
};

/** Every type but the nested graph, which is opened before anything is computed. */
export type PlainType = keyof typeof TABLE;
export const PLAIN_LAYERS: Readonly<Record<PlainType, LayerDefinition>> = TABLE;

export type LayerType = PlainType | 'graph';
export const LAYERS: Readonly<Record<LayerType, LayerDescription>> = { ...TABLE, graph: nestedGraph };
export const LAYER_TYPES = Object.keys(LAYERS) as LayerType[];
