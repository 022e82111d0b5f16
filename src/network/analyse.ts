// Checks a graph against the data, and works out its order, widths and parameters.
import { UserError } from '../base/errors.ts';
import { describeIssues } from '../base/schema.ts';
import {
  LayerFault,
  MAX_WIDTH,
  type DataShape,
  type LayerDefinition,
  type ParameterSpec,
  type ShapeContext,
} from './definition.ts';
import type { Graph, Layer } from './graph.ts';
import { LAYERS } from './layers/index.ts';
import { sortLayers } from './order.ts';

export interface Parameter extends ParameterSpec {
  readonly id: string;
}

export interface ResolvedLayer {
  readonly layer: Layer;
  readonly definition: LayerDefinition;
  readonly shape: ShapeContext<unknown>;
  readonly width: number;
  readonly parameters: readonly Parameter[];
}

export interface GraphFault {
  /** Absent if the fault is the whole graph's. */
  readonly layer?: string;
  readonly message: string;
}

export interface Analysis {
  /** By id, each after those that feed it. Layers at or after a fault are missing. */
  readonly layers: ReadonlyMap<string, ResolvedLayer>;
  readonly faults: readonly GraphFault[];
}

/** A graph with no faults. */
export type Network = readonly ResolvedLayer[];

export function analyse(graph: Graph, data: DataShape): Analysis {
  const faults: GraphFault[] = [];
  const report = ({ id }: Layer, fault: string): void =>
    void faults.push({ layer: id, message: `Layer "${id}": ${fault}` });

  const byId = new Map<string, Layer>();
  for (const layer of graph.layers) {
    if (byId.has(layer.id)) report(layer, 'two layers have this name. Rename one.');
    else byId.set(layer.id, layer);
  }

  const { sorted, looped } = sortLayers(byId);
  const read = new Set(sorted.flatMap((layer) => layer.inputs));
  const layers = new Map<string, ResolvedLayer>();
  for (const layer of sorted) {
    try {
      if (looped.has(layer.id)) throw new LayerFault('it feeds itself through a loop. Remove a connection.');
      const resolved = resolveLayer(layer, byId, layers, data);
      if (resolved) layers.set(layer.id, resolved);
    } catch (error) {
      if (!(error instanceof LayerFault)) throw error;
      report(layer, error.message);
    }
    if (!read.has(layer.id) && !isCriterion(layer)) {
      report(layer, 'its output is not connected. Connect it, or remove the layer.');
    }
  }
  if (!sorted.some(isCriterion))
    faults.push({ message: 'The graph has no criterion. Add a Softmax CE layer.' });
  return { layers, faults };
}

/** Like `analyse`, but any fault is an error. */
export function resolveNetwork(graph: Graph, data: DataShape): Network {
  const { layers, faults } = analyse(graph, data);
  if (faults.length > 0) throw new UserError(faults.map((fault) => fault.message).join('\n'));
  return [...layers.values()];
}

export function parametersOf(network: Network): Parameter[] {
  return network.flatMap((layer) => layer.parameters);
}

/** The frames on either side of an example that the network reads. */
export function contextOf(network: Network): { left: number; right: number } {
  const contexts = network.flatMap(({ definition, shape }) => definition.context?.(shape.options) ?? []);
  return {
    left: Math.max(0, ...contexts.map(({ left }) => left)),
    right: Math.max(0, ...contexts.map(({ right }) => right)),
  };
}

function isCriterion(layer: Layer): boolean {
  return LAYERS[layer.type].group === 'criterion';
}

/** Undefined if the fault lies with an earlier layer. */
function resolveLayer(
  layer: Layer,
  byId: ReadonlyMap<string, Layer>,
  resolved: ReadonlyMap<string, ResolvedLayer>,
  data: DataShape,
): ResolvedLayer | undefined {
  const definition = LAYERS[layer.type];
  const options = definition.options.safeParse(layer.options);
  if (!options.success) throw new LayerFault(describeIssues(options.error));
  checkPorts(layer, definition.ports(options.data), byId);

  const inputWidths = layer.inputs.map((id) => resolved.get(id)?.width);
  if (!inputWidths.every((width) => width !== undefined)) return undefined;
  const shape = { options: options.data, inputWidths, data };
  const width = definition.width(shape);
  if (width > MAX_WIDTH) throw new LayerFault(`it is ${width} wide, and the limit is ${MAX_WIDTH}.`);
  const specs = definition.parameters?.(shape) ?? [];
  const parameters = specs.map((spec) => ({ ...spec, id: `${layer.id}_${spec.key}` }));
  return { layer, definition, shape, width, parameters };
}

function checkPorts({ inputs }: Layer, ports: readonly string[], byId: ReadonlyMap<string, Layer>): void {
  if (inputs.length > ports.length) {
    throw new LayerFault(
      `it has ${ports.length} input ports, but ${inputs.length} connections. Remove some.`,
    );
  }
  ports.forEach((name, i) => {
    const port = `port ${i + 1} (${name})`;
    if (!inputs[i]) throw new LayerFault(`${port} is not connected. Connect a layer to it.`);
    const source = byId.get(inputs[i]);
    if (!source) throw new LayerFault(`${port} is fed by "${inputs[i]}", but no layer has that name.`);
    if (isCriterion(source)) throw new LayerFault(`${port} is fed by "${source.id}", which has no output.`);
  });
}
