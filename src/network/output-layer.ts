// For a network that ends in hidden units, such as a pretrained stack or a bottleneck extractor.
import { resolveNetwork, sinksOf } from './analyse.ts';
import type { DataShape } from './definition.ts';
import { flatten } from './flatten.ts';
import type { Graph, Layer } from './graph.ts';

/** What a network that classifies already may end in. */
const CLASSIFYING = ['softmax', 'log'];

/**
 * The graph with a score for each class, labels and a criterion in the place of its Output layer. Nothing if it has a
 * criterion, or gives posteriors.
 */
export function withOutputLayer(graph: Graph, data: DataShape): Graph | undefined {
  const network = resolveNetwork(graph, data);
  const [sink] = sinksOf(network.map(({ layer }) => layer));
  const end = graph.layers.find(({ id, type }) => id === sink.id && type === 'output');
  const top = network.find(({ layer }) => layer.id === sink.inputs[0])!;
  if (!end || CLASSIFYING.includes(top.layer.type)) return undefined;

  const layers = graph.layers.filter((layer) => layer !== end);
  const taken = flatten(graph).owners;
  const add = (stem: string, type: Layer['type'], inputs: string[], options = {}): string => {
    let id = stem;
    while (taken.has(id)) id += '_';
    layers.push({ id, type, inputs, options });
    return id;
  };
  const scores = add('output_affine', 'affine', end.inputs, { width: 'classes' });
  const labels = add('labels', 'labels', []);
  const { stride } = top.span;
  const window = stride === Infinity ? 'utterance' : stride;
  add('loss', 'softmaxCe', [scores, stride === 1 ? labels : add('targets', 'pooling', [labels], { window })]);
  return { layers };
}
