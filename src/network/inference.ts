import { UserError } from '../base/errors.ts';
import { sinksOf } from './analyse.ts';
import { flatten, type PlainLayer } from './flatten.ts';
import { sortLayers, type Graph } from './graph.ts';
import { PLAIN_LAYERS } from './layers/index.ts';
import { unroll } from './repeat.ts';

/**
 * The flat graph, without dropout unless that is kept, of just what computes one signal. It ends in an `output` layer.
 *
 * `posterior` is what the graph's own output layer is fed, or else the softmax of its first Softmax CE's scores.
 * `scores` is the same before a last softmax. Anything else is a layer's id.
 */
export function inferenceGraph(graph: Graph, output: string, keepsDropout = false): Graph {
  const { layers, faults } = flatten(unroll(graph));
  if (faults.length > 0) throw new UserError(faults.map(({ message }) => message).join('\n'));
  const all = new Map(layers);
  const append = (type: PlainLayer['type'], input: string): PlainLayer => {
    let id: string = type;
    while (all.has(id)) id += '_';
    const layer = { id, type, inputs: [input], options: {} };
    all.set(id, layer);
    return layer;
  };
  const skipDropout = (id: string): string => {
    const layer = all.get(id);
    return layer?.type === 'dropout' && !keepsDropout ? skipDropout(layer.inputs[0]) : id;
  };

  const { id, softmax } = signalOf(layers, output);
  const sink = append('output', softmax ? append('softmax', id).id : id);
  const plain = new Map(
    [...all].map(([key, layer]) => [key, { ...layer, inputs: layer.inputs.map(skipDropout) }]),
  );
  return { layers: sortLayers(plain, [sink.id]).sorted };
}

function signalOf(layers: ReadonlyMap<string, PlainLayer>, output: string): { id: string; softmax: boolean } {
  if (output !== 'posterior' && output !== 'scores') {
    if (layers.has(output)) return { id: output, softmax: false };
    throw new UserError(
      `The model has no layer "${output}". Its layers are: ${[...layers.keys()].join(', ')}.`,
    );
  }
  const sinks = sinksOf(layers.values());
  const sink = sinks.find(({ type }) => type === 'output') ?? sinks.at(0);
  if (!sink)
    throw new UserError('The graph has neither a criterion nor an Output layer. Name a layer to output.');
  const source = layers.get(sink.inputs[0]);
  if (output === 'scores' && sink.type === 'output' && source?.type === 'softmax') {
    return { id: source.inputs[0], softmax: false };
  }
  return {
    id: sink.inputs[0],
    softmax: output === 'posterior' && PLAIN_LAYERS[sink.type].criterion?.softmax === true,
  };
}
