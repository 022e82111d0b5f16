import type { LayerDefinition } from '../definition.ts';
import { affine } from './affine.ts';
import { bias } from './bias.ts';
import { concat } from './concat.ts';
import { features } from './features.ts';
import { labels } from './labels.ts';
import { sigmoid } from './sigmoid.ts';
import { softmaxCe } from './softmax-ce.ts';
import { windowLayer } from './window.ts';

const TABLE = { features, labels, bias, window: windowLayer, concat, affine, sigmoid, softmaxCe };

export type LayerType = keyof typeof TABLE;
export const LAYERS: Readonly<Record<LayerType, LayerDefinition>> = TABLE;
export const LAYER_TYPES = Object.keys(TABLE) as LayerType[];
