// The editor works on a flat list, in which a layer only notes the nested graph that it lies in. The ports of
// nested graphs follow from the connections that cross them, so no edit can leave a port wrong.
import { groupBy } from '../../../base/lists.ts';
import { flatten } from '../../../network/flatten.ts';
import type { Graph, Layer } from '../../../network/graph.ts';
import { GRAPH_INPUT } from '../../../network/layers/graph.ts';
import { LAYERS } from '../../../network/layers/index.ts';

/** Its inputs name plain layers at any depth, or are empty. A nested graph has no inputs, and no option but `repeat`. */
export interface Part extends Layer {
  readonly owner?: string;
}
export type Parts = readonly Part[];

/** An input of a plain layer. */
export interface Port {
  readonly layer: string;
  readonly index: number;
}

export function partsOf(graph: Graph): Part[] {
  const { layers, owners, repeats } = flatten(graph);
  return Array.from(owners, ([id, owner]) => {
    const layer = layers.get(id) ?? {
      id,
      type: 'graph',
      inputs: [],
      options: repeats.has(id) ? { repeat: repeats.get(id) } : {},
    };
    return { ...layer, owner, inputs: layer.inputs.map((input) => (layers.has(input) ? input : '')) };
  });
}

/** Nested graphs with nothing in them are left out. */
export function graphOf(parts: Parts): Graph {
  const members = groupBy(parts, ({ owner }) => owner);
  const memberOf = memberFinder(parts);
  const outputs = new Map<string, string[]>();
  const outputsOf = (id: string): string[] => outputs.get(id) ?? outputs.set(id, []).get(id)!;
  const port = (name: string, ports: string[], signal: string): string =>
    `${name}[${ports.indexOf(signal) + 1 || ports.push(signal)}]`;
  const nameWithin = (scope: string | undefined, source: string): string | undefined => {
    const member = memberOf(source, scope);
    if (member === undefined || member === source) return member;
    return port(member, outputsOf(member), nameWithin(member, source)!);
  };

  const nest = (scope: string | undefined, imports: string[]): Layer[] =>
    (members.get(scope) ?? []).flatMap((part) => {
      const { owner: _, ...layer } = part;
      const name = (source: string): string =>
        source && (nameWithin(scope, source) ?? port(GRAPH_INPUT, imports, source));
      if (layer.type !== 'graph') return { ...layer, inputs: layer.inputs.map(name) };
      const read: string[] = [];
      const options = { ...layer.options, layers: nest(layer.id, read), outputs: outputsOf(layer.id) };
      return options.layers.length > 0 ? { ...layer, inputs: read.map(name), options } : [];
    });
  return { layers: nest(undefined, []) };
}

/** The function gives the member of `scope` that is or holds the part `id`; nothing if that lies outside. */
export function memberFinder(parts: Parts): (id: string, scope?: string) => string | undefined {
  const owners = new Map(parts.map(({ id, owner }) => [id, owner]));
  return (id, scope) => {
    let member = owners.has(id) ? id : undefined;
    while (member !== undefined && owners.get(member) !== scope) member = owners.get(member);
    return member;
  };
}

/** These parts, and all that lies in them. */
export function withContents(parts: Parts, ids: readonly string[]): Part[] {
  const members = groupBy(parts, ({ owner }) => owner);
  const found = new Set(ids);
  for (const id of found) members.get(id)?.forEach((member) => found.add(member.id));
  return parts.filter(({ id }) => found.has(id));
}

export function partNamed(parts: Parts, id: string | undefined): Part | undefined {
  return parts.find((part) => part.id === id);
}

/** With their defaults, if they are sound. */
export function optionsOf({ type, options }: Layer): Layer['options'] | undefined {
  return LAYERS[type].options.safeParse(options).data as Layer['options'] | undefined;
}

/** The ports' names. A connection to a port that is not there gets one too, so that it can be removed. */
export function portNames(layer: Layer): string[] {
  const options = optionsOf(layer);
  const names = options ? LAYERS[layer.type].ports(options) : [];
  return [...names, ...layer.inputs.slice(names.length).map((_, i) => `input ${names.length + i + 1}`)];
}

export function hasOutput({ type }: Pick<Layer, 'type'>): boolean {
  return type !== 'graph' && LAYERS[type].group !== 'criterion' && LAYERS[type].group !== 'output';
}

/** The nearest layer with a width of its own, at or before `id` in a plain chain. */
export function sizedBefore(parts: Parts, id: string): Part | undefined {
  const chain = new Set([partNamed(parts, id)]);
  for (const part of chain) {
    if (part && optionsOf(part)?.width !== undefined) return part;
    if (part?.inputs.length === 1) chain.add(partNamed(parts, part.inputs[0]));
  }
  return undefined;
}

/** The options that the layer's place calls for, whatever its type's defaults: scores are as many as the classes. */
export function calledFor(parts: Parts, id: string): Layer['options'] {
  const scores = parts.some(
    ({ type, inputs }) => LAYERS[type].criterion?.softmax && sizedBefore(parts, inputs[0])?.id === id,
  );
  const options = { width: 'classes' };
  return scores && optionsOf({ ...partNamed(parts, id)!, options }) ? options : {};
}

/** Whether all are frozen, of those that can be. Nothing if none can. */
export function areFrozen(parts: Parts): boolean | undefined {
  const states = parts.map((part) => optionsOf(part)?.frozen).filter((frozen) => frozen !== undefined);
  return states.length > 0 ? states.every(Boolean) : undefined;
}

/** These layers, and all that their outputs reach. */
export function downstream(parts: Parts, ids: readonly string[]): Set<string> {
  const links = parts.flatMap(({ id, inputs }) => inputs.map((input) => ({ id, input })));
  const readers = groupBy(links, ({ input }) => input);
  const reached = new Set(ids);
  for (const id of reached) readers.get(id)?.forEach((reader) => reached.add(reader.id));
  return reached;
}

/** These layers, and all whose outputs reach them. */
export function upstream(parts: Parts, ids: readonly string[]): Set<string> {
  const inputs = new Map(parts.map((part) => [part.id, part.inputs.filter(Boolean)]));
  const reached = new Set(ids);
  for (const id of reached) inputs.get(id)?.forEach((input) => reached.add(input));
  return reached;
}

/** The nested graphs that the part lies in, the outermost first. */
export function ownersOf(parts: Parts, id: string): string[] {
  const owner = partNamed(parts, id)?.owner;
  return owner === undefined ? [] : [...ownersOf(parts, owner), owner];
}

export function repeatOf({ type, options }: Part): number {
  return type === 'graph' ? Number(options.repeat ?? 1) : 1;
}

/** The function gives the repeated graphs that a part lies in, the outermost first. */
export function repeatsFinder(parts: Parts): (id: string) => Part[] {
  const named = new Map(parts.map((part) => [part.id, part]));
  const around = (id: string): Part[] => {
    const owner = named.get(named.get(id)?.owner ?? '');
    return owner ? [...around(owner.id), ...(repeatOf(owner) > 1 ? [owner] : [])] : [];
  };
  return around;
}
