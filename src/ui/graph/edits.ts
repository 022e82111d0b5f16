// Changes to a graph that keep the rest of it as the user left it. They go by the layers' groups, not types.
import type { Graph, Layer } from '../../network/graph.ts';
import { LAYERS } from '../../network/layers/index.ts';
import { DEFAULT_HIDDEN, stackGraph } from '../../train/presets.ts';

/** A trained layer, and then its activation and whatever goes with that, such as dropout. */
type HiddenLayer = readonly Layer[];

export function withOptions(graph: Graph, id: string, options: Layer['options']): Graph {
  return { layers: graph.layers.map((layer) => (layer.id === id ? { ...layer, options } : layer)) };
}

export function hiddenLayers({ layers }: Graph): HiddenLayer[] {
  const activations = layers.filter((layer) => groupOf(layer) === 'activation');
  const after = new Map(activations.map((layer) => [layer.inputs[0], layer]));
  const chainFrom = (first: Layer): Layer[] => {
    const chain = new Set([first]);
    for (const { id } of chain) if (after.has(id)) chain.add(after.get(id)!);
    return [...chain];
  };
  return layers.filter((layer) => groupOf(layer) === 'trained' && after.has(layer.id)).map(chainFrom);
}

/** The layer that gives the first criterion its scores. */
export function outputLayer({ layers }: Graph): Layer | undefined {
  const scores = layers.find((layer) => groupOf(layer) === 'criterion')?.inputs[0];
  return layers.find((layer) => layer.id === scores && layer.inputs.length > 0);
}

/** Puts a copy of the last hidden layer before `output`. */
export function addHiddenLayer(graph: Graph, output: Layer): Graph {
  const like = hiddenLayers(graph).at(-1) ?? hiddenLayers(stackGraph(DEFAULT_HIDDEN))[0];
  const added: Layer[] = [];
  const top = (): string => added.at(-1)?.id ?? output.inputs[0];
  for (const { type, options } of like) {
    added.push({ id: freeId([...graph.layers, ...added], type), type, inputs: [top()], options });
  }
  added.push({ ...output, inputs: output.inputs.with(0, top()) });
  return renumbered(graph.layers.flatMap((layer) => (layer === output ? added : layer)));
}

export function removeHiddenLayer({ layers }: Graph, hidden: HiddenLayer): Graph {
  const kept = layers.filter((layer) => !hidden.includes(layer));
  return renumbered(rewired(kept, new Map(hidden.map(({ id }) => [id, hidden[0].inputs[0]]))));
}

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
  return optionsOf(layer).stream;
}

/** With their defaults, if they are sound. */
function optionsOf({ type, options }: Layer): Layer['options'] {
  return (LAYERS[type].options.safeParse(options).data as Layer['options'] | undefined) ?? options;
}

function groupOf(layer: Layer): string {
  return LAYERS[layer.type].group;
}

function freeId(layers: readonly Layer[], type: string): string {
  const taken = new Set(layers.map(({ id }) => id));
  let number = 0;
  while (taken.has(type + number)) number++;
  return type + number;
}

/** Numbers in order the layers that are named by their type, such as `affine0`. Other names stay. */
function renumbered(layers: readonly Layer[]): Graph {
  const counts = new Map<string, number>();
  const names = new Map<string, string>();
  for (const { id, type } of layers.filter((layer) => new RegExp(`^${layer.type}\\d+$`).test(layer.id))) {
    const number = counts.get(type) ?? 0;
    counts.set(type, number + 1);
    names.set(id, type + number);
  }
  return {
    layers: rewired(layers, names).map((layer) => ({ ...layer, id: names.get(layer.id) ?? layer.id })),
  };
}

function rewired(layers: readonly Layer[], names: ReadonlyMap<string, string>): Layer[] {
  return layers.map((layer) => ({ ...layer, inputs: layer.inputs.map((id) => names.get(id) ?? id) }));
}
