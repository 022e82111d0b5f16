// Our layers as the components of TNet and nnet1.
import { range, sum } from '../base/lists.ts';
import { type Matrix, rowOf, zeros } from '../base/matrix.ts';
import { type Body, cannotHold, type Chain, type LstmDirection, requireDense } from '../formats/chain.ts';
import { blockDiagonal } from '../formats/rearrange.ts';
import type { Model } from '../inference/model.ts';
import type { ResolvedLayer } from '../network/analyse.ts';
import { tapsOf } from '../network/layers/convolution.ts';
import type { PlainType } from '../network/layers/index.ts';
import { parseColumns } from '../network/layers/select.ts';
import { directionsOf, factorsOf, optionsOf, valuesOf } from './layer-values.ts';

export interface ChainTarget {
  /** What messages call it. */
  readonly name: string;
  /** The layers that the other format has, and this one lacks. */
  readonly lacks: readonly PlainType[];
}

export const NNET1: ChainTarget = { name: 'Kaldi’s nnet1', lacks: ['log'] };
/** It extends an utterance once for all its splices, and ours each treat the ends anew. */
export const TNET: ChainTarget = { name: 'TNet', lacks: ['relu', 'prelu', 'lstm', 'splice', 'convolution'] };

/** What computes a layer from the columns of all its sources together. Throws if the target lacks it. */
export function componentsOf(resolved: ResolvedLayer, model: Model, target: ChainTarget): Chain {
  const { layer, definition, parameters, shape, width: outputs } = resolved;
  const frame = { name: layer.id, inputs: sum(shape.inputWidths), outputs };
  const one = (body: Body): Chain => [{ ...body, ...frame }];
  const refuse = (reason: string): never => {
    throw cannotHold(target.name, layer.id, reason);
  };
  const lacking = `it has no ${definition.title} layers`;
  if (target.lacks.includes(layer.type)) return refuse(lacking);

  const values = valuesOf(resolved, model);
  const [rate = 0, biasRate = 0] = parameters.map((parameter) => parameter.rate);
  const affine = (): Body & { kind: 'affine' } => {
    const { ltp: weights, bp } = values;
    return { kind: 'affine', blocks: outputs / weights.cols, weights, bias: bp?.data, rate, biasRate };
  };
  switch (layer.type) {
    case 'affine':
    case 'sharedAffine':
      return one(affine());
    case 'splice':
    case 'convolution': {
      const { offsets, stride, edges } = tapsOf(optionsOf(resolved, 'splice'));
      if (stride > 1) return refuse('it has no stride');
      if (edges === 'zeros' && offsets.some((offset) => offset !== 0))
        return refuse('its splices repeat the end frames, and this layer’s “Edges” are zeros');
      const spliced = offsets.length * frame.inputs;
      const splice = { kind: 'splice', offsets, ...frame, outputs: spliced } as const;
      return layer.type === 'splice' ? [splice] : [splice, { ...affine(), ...frame, inputs: spliced }];
    }
    case 'lstm': {
      const { direction, cellLimit = 0 } = optionsOf(resolved, 'lstm');
      if (direction === 'backward') return refuse('it has no LSTM that runs only backward');
      const directions = directionsOf(values).map(projected);
      return one({ kind: 'lstm', directions, cellLimit, rate, biasRate });
    }
    case 'batchNorm': {
      const factors = factorsOf(values, optionsOf(resolved, 'batchNorm').epsilon);
      return [
        ...one({ kind: 'shift', values: values.mean.data.map((mean) => -mean) }),
        ...one({ kind: 'scale', values: factors }),
        ...one({ kind: 'shift', values: values.bp.data }),
      ];
    }
    case 'prelu':
      return one({ kind: 'prelu', alpha: values.alpha.data, beta: values.beta.data, rate, biasRate });
    case 'bias':
      return one({ kind: 'shift', values: values.bias.data });
    case 'window':
      return one({ kind: 'scale', values: values.window.data });
    case 'softmax': {
      const { blocks } = optionsOf(resolved, 'softmax');
      return one({ kind: 'softmax', sizes: blocks.length > 0 ? blocks : [outputs] });
    }
    case 'select':
      return one({ kind: 'select', columns: parseColumns(optionsOf(resolved, 'select').columns) });
    case 'combiner': {
      const { lambda } = optionsOf(resolved, 'combiner');
      if (lambda.length === 1)
        return one({ kind: 'scale', values: new Float32Array(outputs).fill(lambda[0]) });
      requireDense(frame);
      const weights = zeros(frame.inputs, outputs);
      for (const row of range(frame.inputs))
        weights.data[row * outputs + (row % outputs)] = lambda[Math.floor(row / outputs)];
      return one({ kind: 'affine', blocks: 1, weights, rate: 0, biasRate: 0 });
    }
    case 'sigmoid':
    case 'tanh':
    case 'relu':
    case 'log':
      return one({ kind: layer.type });
    case 'concat':
      return [];
    default:
      return refuse(lacking);
  }
}

/** Kaldi's LSTM always has a projection and peepholes, so one with none gets those that change nothing. */
function projected({ ltp, bp, recurrent, projection, peepholes }: Record<string, Matrix>): LstmDirection {
  const cells = bp.cols / 4;
  return {
    ltp,
    bp,
    recurrent,
    projection: projection ?? blockDiagonal(rowOf(Float32Array.of(1)), cells),
    peepholes: peepholes ?? zeros(1, 3 * cells),
  };
}
