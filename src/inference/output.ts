// What a model gives when it is applied.
import { UserError } from '../base/errors.ts';
import { rowOf } from '../base/matrix.ts';
import { parametersOf, resolveNetwork } from '../network/analyse.ts';
import type { Graph, Layer } from '../network/graph.ts';
import { inferenceGraph } from '../network/inference.ts';
import { LAYERS } from '../network/layers/index.ts';
import { type Model, shapeOf } from './model.ts';

/** Kaldi adds this to a posterior before it takes the logarithm. */
const POSTERIOR_FLOOR = 1e-20;
/** A class with a smaller share of the frames was never learnt. Kaldi's huge log-prior keeps it from being chosen. */
const LEAST_SHARE = 1e-10;
const DISABLING = 1.8446743e19;

/** The model cut down to what computes `loglike`, or any output that `inferenceGraph` knows. */
export function modelFor(model: Model, output: string): Model {
  const graph = inferenceGraph(model.graph, output === 'loglike' ? 'posterior' : output);
  requireNoLabels(graph, output);
  return output === 'loglike' ? withLikelihoods({ ...model, graph }) : { ...model, graph };
}

/** A model of its own, that ends at this layer. It has no classes or priors, and can be given another output layer. */
export function cutAt(model: Model, layer: string): Model {
  const kept = inferenceGraph(model.graph, layer, true);
  requireNoLabels(kept, layer);
  // Trained anew, it will have other classes, which its layers must not follow.
  const layers = kept.layers.map((each) =>
    each.options.width === 'classes'
      ? { ...each, options: { ...each.options, width: model.classes.count } }
      : each,
  );
  const network = resolveNetwork({ layers }, shapeOf(model));
  return {
    ...model,
    graph: { layers },
    classes: { count: network.at(-2)!.width },
    classCounts: undefined,
    parameters: new Map(parametersOf(network).map(({ id }) => [id, model.parameters.get(id)!])),
  };
}

function requireNoLabels(graph: Graph, output: string): void {
  const needsLabels = graph.layers.find(({ type }) => type === 'labels' || LAYERS[type].criterion);
  if (needsLabels) {
    throw new UserError(
      `The output "${output}" needs layer "${needsLabels.id}", which only training has. Ask for another.`,
    );
  }
}

function withLikelihoods(model: Model): Model {
  const network = resolveNetwork(model.graph, shapeOf(model));
  const [posterior, sink] = network.slice(-2);
  if (posterior.layer.type !== 'softmax') {
    throw new UserError(
      `Log-likelihoods need a softmax, but the model ends in layer "${posterior.layer.id}". Ask for another output.`,
    );
  }
  if (!model.classCounts) {
    throw new UserError(
      'Log-likelihoods need priors, and the model has none. Give the counts of its training labels, as “class-counts”.',
    );
  }
  const layers: Layer[] = network.slice(0, -1).map(({ layer }) => layer);
  const parameters = new Map(model.parameters);
  // No stored id has a space in it, so these cannot be taken.
  const append = (id: string, type: Layer['type'], data?: Float32Array): void => {
    layers.push({ id, type, inputs: [layers.at(-1)!.id], options: {} });
    if (data) parameters.set(`${id}_bias`, rowOf(data));
  };
  append('floored posterior', 'bias', new Float32Array(posterior.width).fill(POSTERIOR_FLOOR));
  append('log posterior', 'log');
  append(
    'log likelihood',
    'bias',
    logPriors(model.classCounts, posterior.width).map((value) => -value),
  );
  append(sink.layer.id, 'output');
  return { ...model, graph: { layers }, parameters };
}

/** For a network with `width` outputs, which may be more than the classes that were counted. */
export function logPriors(counts: Float32Array, width: number): Float32Array {
  const total = counts.reduce((sum, count) => sum + count, 0);
  return new Float32Array(width).map((_, i) => {
    const share = (counts[i] ?? 0) / total;
    return share < LEAST_SHARE ? DISABLING : Math.log(share);
  });
}
