import type { Graph, Layer } from '../../../network/graph.ts';
import { stackGraph } from '../../../train/presets.ts';
import { optionsOf } from './parts.ts';

/** Gives each stream an input, and joins them. A graph whose inputs are wired in another way is left alone. */
export function withStreams(graph: Graph, streams: readonly string[]): Graph {
  const front = frontOf(graph);
  if (!front) return graph;
  const inputs = front.filter(isFeatures);
  const inputFor = (stream: unknown): Layer | undefined => inputs.find((input) => streamOf(input) === stream);
  if (inputs.length === streams.length && streams.every(inputFor)) return graph;

  const wanted = frontOf(stackGraph([], streams))!.map((layer) => {
    if (!isFeatures(layer)) return layer;
    const { options } = inputFor(streamOf(layer)) ?? inputs[0];
    return { ...layer, options: { ...options, ...layer.options } };
  });
  const rest = graph.layers.filter((layer) => !front.includes(layer));
  return { layers: [...wanted, ...rewired(rest, new Map([[front.at(-1)!.id, wanted.at(-1)!.id]]))] };
}

/** The one input, or all the inputs and then the layer that joins them. */
function frontOf({ layers }: Graph): Layer[] | undefined {
  const inputs = layers.filter(isFeatures);
  if (inputs.length < 2) return inputs.length === 1 ? inputs : undefined;
  const ids = inputs.map(({ id }) => id);
  const [join, ...others] = layers.filter((layer) => layer.inputs.some((id) => ids.includes(id)));
  const plain = join?.type === 'concat' && others.length === 0 && join.inputs.length === ids.length;
  return plain ? [...inputs, join] : undefined;
}

function isFeatures(layer: Layer): boolean {
  return layer.type === 'features';
}

function streamOf(layer: Layer): unknown {
  return optionsOf(layer)?.stream;
}

function rewired(layers: readonly Layer[], names: ReadonlyMap<string, string>): Layer[] {
  return layers.map((layer) => ({ ...layer, inputs: layer.inputs.map((id) => names.get(id) ?? id) }));
}
