// What an export reads of a layer: its options and its parameters.
import type { z } from 'zod';
import type { Matrix } from '../base/matrix.ts';
import { type Model, shapeOf } from '../inference/model.ts';
import { modelFor } from '../inference/output.ts';
import { type ResolvedLayer, resolveNetwork } from '../network/analyse.ts';
import { splicePicks } from '../network/layers/features.ts';
import type { Definitions, PlainType } from '../network/layers/index.ts';
import type { SplicePick } from './hoist.ts';

/** A layer's parameters, by key. */
export type Values = Readonly<Record<string, Matrix>>;
export type OptionsOf<Type extends PlainType> = z.infer<Definitions[Type]['options']>;

const REVERSE = 'reverse_';

/** The layers that compute an output, each after its sources, and the model that has their values. The last gives it. */
export function layersFor(
  whole: Model,
  output: 'posterior' | 'loglike',
): { model: Model; layers: ResolvedLayer[] } {
  const model = modelFor(whole, output);
  return { model, layers: resolveNetwork(model.graph, shapeOf(model)).slice(0, -1) };
}

/** With their defaults filled in. The caller knows that the layer has the options of this type. */
export function optionsOf<Type extends PlainType>({ shape }: ResolvedLayer, _type: Type): OptionsOf<Type> {
  return shape.options as OptionsOf<Type>;
}

/** What a Features layer reads. */
export function inputOf(resolved: ResolvedLayer): {
  name: string;
  stream: string;
  streamWidth: number;
  picks: SplicePick[];
} {
  const options = optionsOf(resolved, 'features');
  const { stream } = options;
  const streamWidth = resolved.shape.data.streams.find(({ name }) => name === stream)!.width;
  return { name: resolved.layer.id, stream, streamWidth, picks: splicePicks(options, streamWidth) };
}

export function valuesOf({ parameters }: ResolvedLayer, model: Model): Values {
  return Object.fromEntries(parameters.map(({ key, id }) => [key, model.parameters.get(id)!]));
}

/** Those of a recurrent layer's first direction, and of its second if it has one. */
export function directionsOf(values: Values): Values[] {
  const second = Object.entries(values).flatMap(([key, matrix]) =>
    key.startsWith(REVERSE) ? [[key.slice(REVERSE.length), matrix]] : [],
  );
  return second.length > 0 ? [values, Object.fromEntries(second)] : [values];
}

/** The inverse of `directionsOf`. */
export function joinDirections([first, second = {}]: readonly Values[]): Values {
  return { ...first, ...Object.fromEntries(Object.entries(second).map(([key, m]) => [REVERSE + key, m])) };
}

/** What a trained batch norm multiplies by, once it has taken the mean away. */
export function factorsOf({ gain, variance }: Values, epsilon: number): Float32Array {
  return gain.data.map((value, i) => value / Math.sqrt(variance.data[i] + epsilon));
}
