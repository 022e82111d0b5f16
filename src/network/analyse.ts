// Checks a graph against the data, and works out its order, widths and parameters.
import { MAX_AXES } from '../backends/constants.ts';
import { UserError } from '../base/errors.ts';
import { describeIssues } from '../base/schema.ts';
import {
  faultIn,
  LayerFault,
  MAX_WIDTH,
  rateName,
  type DataShape,
  type GraphFault,
  type LayerDefinition,
  type ParameterSpec,
  type ShapeContext,
  type Span,
} from './definition.ts';
import { flatten, type PlainLayer } from './flatten.ts';
import { sortLayers, type Graph } from './graph.ts';
import { PLAIN_LAYERS } from './layers/index.ts';
import { unroll } from './repeat.ts';

const MAX_STRIDE = 4096;

export interface Parameter extends ParameterSpec {
  readonly id: string;
}

export interface ResolvedLayer {
  readonly layer: PlainLayer;
  readonly definition: LayerDefinition;
  readonly shape: ShapeContext<unknown>;
  readonly width: number;
  /** Of its output, with the reach of all that feeds it added up. */
  readonly span: Span;
  readonly parameters: readonly Parameter[];
}

export interface Analysis {
  /** The plain layers by id, each after those that feed it. Layers at or after a fault are missing. */
  readonly layers: ReadonlyMap<string, ResolvedLayer>;
  readonly faults: readonly GraphFault[];
}

/** A flat graph with no faults. */
export type Network = readonly ResolvedLayer[];

export function analyse(graph: Graph, data: DataShape): Analysis {
  const flat = flatten(unroll(graph));
  const faults = [...flat.faults];
  const { sorted, looped } = sortLayers(flat.layers);
  const read = new Set(sorted.flatMap((layer) => layer.inputs));
  const layers = new Map<string, ResolvedLayer>();
  const parameters = new Map<string, Parameter>();
  for (const layer of sorted) {
    try {
      if (looped.has(layer.id))
        throw new LayerFault('its output returns to its input in a loop. Remove a connection.');
      const resolved = resolveLayer(layer, flat.layers, layers, data);
      resolved?.parameters.forEach((parameter) => checkTie(parameter, parameters));
      if (resolved) layers.set(layer.id, resolved);
    } catch (error) {
      if (!(error instanceof LayerFault)) throw error;
      faults.push(faultIn(layer.id, error.message));
    }
    if (!read.has(layer.id) && !isSink(layer) && flat.faults.length === 0) {
      faults.push(faultIn(layer.id, 'its output is not connected. Connect it, or remove the layer.'));
    }
  }
  if (!sorted.some(isSink)) faults.push({ message: 'The graph has no criterion. Add a Softmax CE layer.' });
  return { layers, faults };
}

/** Like `analyse`, but any fault is an error. */
export function resolveNetwork(graph: Graph, data: DataShape): Network {
  const { layers, faults } = analyse(graph, data);
  if (faults.length > 0) throw new UserError(faults.map((fault) => fault.message).join('\n'));
  return [...layers.values()];
}

/** Each once, however many layers are tied to it. */
export function parametersOf(network: Network): Parameter[] {
  const all = network.flatMap((layer) => layer.parameters);
  return [...new Map(all.map((parameter) => [parameter.id, parameter])).values()];
}

/** How far the network looks before and after a frame: its context and its look-ahead. */
export function reachOf(network: Network): Pick<Span, 'left' | 'right'> {
  return {
    left: Math.max(...network.map(({ span }) => span.left)),
    right: Math.max(...network.map(({ span }) => span.right)),
  };
}

/** Whether it needs frames in their order, and cannot take them shuffled. */
export function isTemporal(network: Network): boolean {
  return network.some(({ definition }) => definition.span || definition.criterion?.wholeUtterances);
}

/** The criteria, and then the output layers. The first is the run's own: one that gives posteriors, if any does. */
export function sinksOf<Item extends Pick<PlainLayer, 'type'>>(layers: Iterable<Item>): Item[] {
  const rank = ({ type }: Item): number => {
    const { criterion } = PLAIN_LAYERS[type];
    return criterion ? Number(!criterion.softmax) : 2;
  };
  return [...layers].filter(isSink).sort((a, b) => rank(a) - rank(b));
}

/** The frames on either side of an example that the network splices. */
export function contextOf(network: Network): { left: number; right: number } {
  const contexts = network.flatMap(({ definition, shape }) => definition.context?.(shape.options) ?? []);
  return {
    left: Math.max(0, ...contexts.map(({ left }) => left)),
    right: Math.max(0, ...contexts.map(({ right }) => right)),
  };
}

function isSink({ type }: Pick<PlainLayer, 'type'>): boolean {
  return PLAIN_LAYERS[type].group === 'criterion' || PLAIN_LAYERS[type].group === 'output';
}

/** Undefined if the fault lies with an earlier layer. */
function resolveLayer(
  layer: PlainLayer,
  all: ReadonlyMap<string, PlainLayer>,
  resolved: ReadonlyMap<string, ResolvedLayer>,
  data: DataShape,
): ResolvedLayer | undefined {
  const definition = PLAIN_LAYERS[layer.type];
  const options = definition.options.safeParse(layer.options);
  if (!options.success) throw new LayerFault(describeIssues(options.error));
  checkPorts(layer, definition.ports(options.data), all);

  const inputWidths = layer.inputs.map((id) => resolved.get(id)?.width);
  if (!inputWidths.every((width) => width !== undefined)) return undefined;
  const shape = { options: options.data, inputWidths, data };
  const width = definition.width(shape);
  if (width > MAX_WIDTH) throw new LayerFault(`it is ${width} wide, and the limit is ${MAX_WIDTH}.`);

  const specs = definition.parameters?.(shape) ?? [];
  const stray = Object.keys(layer.parameters ?? {}).find((name) => !specs.some(({ key }) => key === name));
  if (stray) throw new LayerFault(`it has no parameter "${stray}" to name.`);
  const parameters = specs.map((spec) => ({
    ...spec,
    id: layer.parameters?.[spec.key] ?? `${layer.id}_${spec.key}`,
  }));
  const span = spanOf(
    definition,
    options.data,
    layer.inputs.map((id) => resolved.get(id)!.span),
  );
  if (definition.span) checkStride(span.stride, resolved);
  return { layer, definition, shape, width, span, parameters };
}

function spanOf(definition: LayerDefinition, options: unknown, inputs: readonly Span[]): Span {
  const stride = inputs[0]?.stride ?? 1;
  const odd = inputs.findIndex((input) => input.stride !== stride);
  if (odd >= 0) {
    throw new LayerFault(
      `port ${odd + 1} has ${rateName(inputs[odd].stride)}, but port 1 has ${rateName(stride)}. ` +
        'Bring them to one rate, with Pooling or Upsampling.',
    );
  }
  if (definition.span && stride === Infinity && !definition.takesPooled)
    throw new LayerFault(`it works along time, but port 1 has ${rateName(stride)}.`);
  const own = definition.span?.(options, stride) ?? {
    stride,
    left: 0,
    right: 0,
    ...definition.context?.(options),
  };
  const reach = (side: 'left' | 'right'): number =>
    own[side] + Math.max(0, ...inputs.map((input) => input[side]));
  return { stride: own.stride, left: reach('left'), right: reach('right') };
}

function checkStride(stride: number, earlier: ReadonlyMap<string, ResolvedLayer>): void {
  if (stride > MAX_STRIDE && stride < Infinity)
    throw new LayerFault(`it has ${rateName(stride)}, and the limit is ${MAX_STRIDE}.`);
  const strides = new Set([1, Infinity, stride, ...Array.from(earlier.values(), ({ span }) => span.stride)]);
  if (strides.size > MAX_AXES) throw new LayerFault(`a graph may have at most ${MAX_AXES - 1} frame rates.`);
}

function checkPorts(
  { inputs }: PlainLayer,
  ports: readonly string[],
  all: ReadonlyMap<string, PlainLayer>,
): void {
  if (inputs.length > ports.length) {
    throw new LayerFault(
      `it has no port ${inputs.length}, but something is connected there. Remove that connection.`,
    );
  }
  ports.forEach((name, i) => {
    const port = `port ${i + 1} (${name})`;
    if (!inputs[i]) throw new LayerFault(`${port} is not connected. Connect a layer to it.`);
    const source = all.get(inputs[i]);
    if (source && isSink(source))
      throw new LayerFault(`${port} is fed by "${source.id}", which has no output.`);
  });
}

/** Layers that share a parameter must agree on it. */
function checkTie(parameter: Parameter, seen: Map<string, Parameter>): void {
  const { id, rows, cols } = parameter;
  const first = seen.get(id) ?? parameter;
  seen.set(id, first);
  if (first.rows !== rows || first.cols !== cols) {
    throw new LayerFault(
      `it needs "${id}" to be ${rows} × ${cols}, but another layer has it ${first.rows} × ${first.cols}.`,
    );
  }
  if (first.role !== parameter.role || first.rate !== parameter.rate || first.blocks !== parameter.blocks) {
    throw new LayerFault(
      `it shares "${id}" with a layer that trains it differently. Give both the same settings.`,
    );
  }
}
