// The layers that compute a model's output, each with its values, in the terms of other formats.
import { UserError } from '../base/errors.ts';
import { sum } from '../base/lists.ts';
import type { Body, Widths } from '../formats/chain.ts';
import { resolveNetwork, type ResolvedLayer } from '../network/analyse.ts';
import { combiner } from '../network/layers/combiner.ts';
import { features, splicePicks } from '../network/layers/features.ts';
import { parseColumns, select } from '../network/layers/select.ts';
import { softmax } from '../network/layers/softmax.ts';
import { type Model, shapeOf } from '../inference/model.ts';
import { modelFor } from '../inference/output.ts';
import type { SplicePick } from './hoist.ts';

type StepBody =
  | Exclude<Body, { kind: 'splice' | 'parallel' | 'dropout' }>
  | { kind: 'features'; stream: string; streamWidth: number; picks: readonly SplicePick[] }
  | { kind: 'concat' }
  | { kind: 'combiner'; lambda: readonly number[] };

/** Its `inputs` are the columns of all its sources together. */
export type Step = Readonly<StepBody> &
  Widths & { readonly name: string; readonly sources: readonly string[] };

/** Each step comes after its sources, and the last gives the output. */
export function stepsOf(whole: Model, output: 'posterior' | 'loglike'): Step[] {
  const model = modelFor(whole, output);
  return resolveNetwork(model.graph, shapeOf(model))
    .slice(0, -1)
    .map((resolved) => ({
      ...bodyOf(resolved, model),
      name: resolved.layer.id,
      sources: resolved.layer.inputs,
      inputs: sum(resolved.shape.inputWidths),
      outputs: resolved.width,
    }));
}

function bodyOf({ layer, definition, parameters, width }: ResolvedLayer, model: Model): StepBody {
  const [first, second] = parameters.map(({ id }) => model.parameters.get(id)!);
  const [rate = 0, biasRate = 0] = parameters.map((parameter) => parameter.rate);
  switch (layer.type) {
    case 'features': {
      const options = features.options.parse(layer.options);
      const streamWidth = model.streams.find(({ name }) => name === options.stream)!.width;
      return {
        kind: 'features',
        stream: options.stream,
        streamWidth,
        picks: splicePicks(options, streamWidth),
      };
    }
    case 'affine':
    case 'sharedAffine':
      return {
        kind: 'affine',
        blocks: width / first.cols,
        weights: first,
        bias: second?.data,
        rate,
        biasRate,
      };
    case 'prelu':
      return { kind: 'prelu', alpha: first.data, beta: second.data, rate, biasRate };
    case 'bias':
    case 'window':
      return { kind: layer.type === 'bias' ? 'shift' : 'scale', values: first.data };
    case 'softmax': {
      const { blocks } = softmax.options.parse(layer.options);
      return { kind: 'softmax', sizes: blocks.length > 0 ? blocks : [width] };
    }
    case 'select':
      return { kind: 'select', columns: parseColumns(select.options.parse(layer.options).columns) };
    case 'combiner':
      return { kind: 'combiner', ...combiner.options.parse(layer.options) };
    case 'sigmoid':
    case 'tanh':
    case 'relu':
    case 'log':
    case 'concat':
      return { kind: layer.type };
    default:
      throw new UserError(
        `Layer "${layer.id}": this format has no ${definition.title} layers. Use .nerv or safetensors.`,
      );
  }
}
