// Turns NERV's layers into ours. A nested graph stays one.
import { MAX_LAYERS, type Layer } from '../../network/graph.ts';
import { GRAPH_INPUT } from '../../network/layers/graph.ts';
import type { RecipeLayer } from './repos.ts';
import { portText } from './wiring.ts';

/** What a connection carries. Our criteria have no output, so a loss is only followed, to find their weights. */
export type Signal =
  | { readonly kind: 'values' | 'classes'; readonly source: string }
  | { readonly kind: 'loss'; readonly shares: ReadonlyMap<Layer, number> };

/** One use of a layer that has parameters, or that is a criterion. */
export interface Use {
  readonly layer: RecipeLayer;
  /** True in a global transform. */
  readonly frozen: boolean;
}

export function isTrained({ layer, frozen }: Use): boolean {
  return !frozen && 'ltp' in layer.parameterIds;
}

interface Place {
  /** Receives the layers that are made. */
  readonly layers: Layer[];
  readonly frozen: boolean;
}

/** Leaves room for a number that makes the id unique. */
const MAX_ID = 58;

export class GraphBuilder {
  readonly uses: Use[] = [];
  /** Where each of our layers comes from. */
  readonly origins = new Map<string, RecipeLayer | undefined>();
  #visits = 0;

  /** Adds a layer under `name`, or under a name like it if that is taken, and gives it. */
  add(layers: Layer[], name: string, rest: Omit<Layer, 'id'>, origin?: RecipeLayer): Layer {
    const stem = name.replace(/\W/g, '_').slice(0, MAX_ID);
    let id = stem;
    for (let copy = 2; this.origins.has(id); copy++) id = `${stem}_${copy}`;
    this.origins.set(id, origin);
    layers.push({ id, ...rest });
    return layers.at(-1)!;
  }

  /** Puts the members of a graph straight into `place`, and gives what its outputs carry. */
  spread(graph: RecipeLayer, inputs: readonly Signal[], place: Place): Signal[] {
    const { wiring } = graph;
    if (!wiring) return this.apply(graph, inputs, place);
    const outputs = new Map<RecipeLayer | undefined, readonly Signal[]>([[undefined, inputs]]);
    const signalsInto = (layer: RecipeLayer | undefined, widths: readonly number[]): Signal[] =>
      widths.map((_, port) => {
        const { from } = wiring.into(layer, port);
        return outputs.get(from.layer)![from.port];
      });
    for (const layer of wiring.order())
      outputs.set(layer, this.apply(layer, signalsInto(layer, layer.dimIn), place));
    return signalsInto(undefined, graph.dimOut);
  }

  apply(layer: RecipeLayer, inputs: readonly Signal[], place: Place): Signal[] {
    this.#visits += 1 + layer.dimOut.length / 64;
    if (this.#visits > MAX_LAYERS)
      throw layer.fault(
        `with its nested graphs unfolded, the network is over the limit of ${MAX_LAYERS} layers.`,
      );
    const { type } = layer.checkedClass();
    if (type === 'graph') return this.#nest(layer, inputs, place);
    if (type === 'combiner') {
      const sum = this.#combine(layer, inputs, place);
      return layer.dimOut.map(() => sum);
    }
    const isCriterion = type === 'softmaxCe' || type === 'mse';
    const wantsClasses = (port: number): boolean => type === 'softmaxCe' && layer.compressed && port === 1;
    const sources = inputs.map((signal, port) =>
      sourceOf(layer, port, signal, wantsClasses(port) ? 'classes' : 'values'),
    );
    const options =
      type === 'affine' ? { width: layer.dimOut[0], ...(place.frozen && { frozen: true }) } : {};
    const made = this.add(place.layers, layer.id, { type, inputs: sources, options }, layer);
    const renamed = Object.entries(layer.parameterIds).filter(([key, id]) => id !== `${made.id}_${key}`);
    if (renamed.length > 0) made.parameters = Object.fromEntries(renamed);
    if (isCriterion || Object.keys(layer.parameterIds).length > 0)
      this.uses.push({ layer, frozen: place.frozen });
    if (!isCriterion) return [{ kind: 'values', source: made.id }];
    return layer.dimOut.map(() => ({ kind: 'loss', shares: new Map([[made, 1]]) }));
  }

  #combine(layer: RecipeLayer, inputs: readonly Signal[], { layers }: Place): Signal {
    const lambda = layer.lambda!;
    // Fan-out needs no layer here.
    if (lambda.length === 1 && lambda[0] === 1) return inputs[0];
    if (inputs.every((signal) => signal.kind === 'loss'))
      return { kind: 'loss', shares: sharesOf(inputs, lambda) };
    const sources = inputs.map((signal, port) => sourceOf(layer, port, signal, 'values'));
    const { id } = this.add(
      layers,
      layer.id,
      { type: 'combiner', inputs: sources, options: { lambda: [...lambda] } },
      layer,
    );
    return { kind: 'values', source: id };
  }

  /** A nested graph gets ports only for what its layers read and give: losses and what passes through need none. */
  #nest(graph: RecipeLayer, inputs: readonly Signal[], place: Place): Signal[] {
    const layers: Layer[] = [];
    const results = this.spread(graph, inputs, { ...place, layers });
    if (layers.length === 0) return results;
    const outer = new Set(inputs.flatMap((signal) => (signal.kind === 'loss' ? [] : signal.source)));
    const [read, outputs]: string[][] = [[], []];
    for (const layer of layers) {
      layer.inputs = layer.inputs.map((source) =>
        outer.has(source) ? portFor(GRAPH_INPUT, read, source) : source,
      );
    }
    const { id } = this.add(
      place.layers,
      graph.id,
      { type: 'graph', inputs: read, options: { layers, outputs } },
      graph,
    );
    return results.map((signal) =>
      signal.kind === 'loss' || outer.has(signal.source)
        ? signal
        : { ...signal, source: portFor(id, outputs, signal.source) },
    );
  }
}

/** Names the port of `owner` that carries `source`, and adds it to `ports` if it is new. */
function portFor(owner: string, ports: string[], source: string): string {
  if (!ports.includes(source)) ports.push(source);
  return portText(owner, ports.indexOf(source));
}

/** The share of each criterion in a weighted sum of losses. */
export function sharesOf(
  losses: readonly Extract<Signal, { kind: 'loss' }>[],
  weights: readonly number[],
): Map<Layer, number> {
  const sum = new Map<Layer, number>();
  losses.forEach(({ shares }, i) => {
    for (const [criterion, share] of shares)
      sum.set(criterion, (sum.get(criterion) ?? 0) + weights[i] * share);
  });
  return sum;
}

const CARRIED = { values: 'frames', classes: 'class numbers', loss: "a criterion's output" };
const ADVICE = {
  values: 'Feed it a slot of an MLF.',
  classes: 'They can feed only port 2 of a SoftmaxCE with compressed = true.',
  loss: 'That can feed only <output>, or a Combiner of such outputs.',
};

function sourceOf(layer: RecipeLayer, port: number, signal: Signal, wanted: 'values' | 'classes'): string {
  if (signal.kind === wanted) return signal.source;
  throw layer.fault(
    `${portText(layer.id, port)} takes ${CARRIED[wanted]}, but is fed ${CARRIED[signal.kind]}. ${ADVICE[signal.kind]}`,
  );
}
