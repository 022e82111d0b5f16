// One level of a graph, as it is drawn. A signal is known by the id of the plain layer that gives it.
import { groupBy } from '../../../base/lists.ts';
import { counted } from '../../../base/units.ts';
import { LAYERS } from '../../../network/layers/index.ts';
import { copyFinder } from './blocks.ts';
import {
  areFrozen,
  hasOutput,
  memberFinder,
  type Part,
  type Parts,
  type Port,
  portNames,
  repeatOf,
} from './parts.ts';

export interface Inlet {
  readonly name: string;
  /** Empty if nothing is connected. */
  readonly signal: string;
  /** The ports that it stands for: on a nested graph there may be several. */
  readonly readers: readonly Port[];
}

export interface Box {
  readonly id: string;
  readonly title: string;
  readonly caption: string;
  /** Absent for the inputs and outputs of the open nested graph. */
  readonly part?: Part;
  /** The plain layers that it is or holds. */
  readonly layers: readonly string[];
  /** Whether all of them are that can be. Absent if none can. */
  readonly frozen?: boolean;
  readonly inlets: readonly Inlet[];
  readonly outlets: readonly string[];
  /** For each outlet, the layer of the analysis that gives it: out of a repeated graph, the last copy. */
  readonly sources: readonly string[];
}

export function boxesOf(parts: Parts, scope?: string): Box[] {
  const memberOf = memberFinder(parts);
  const plain = parts.filter(({ type }) => type !== 'graph');
  const contents = groupBy(plain, ({ id }) => memberOf(id, scope));
  const readers = groupBy(plain.flatMap(inletsOf), ({ signal }) => signal);

  const copyOf = copyFinder(parts, scope);

  const boxOf = (part: Part): Box => {
    const held = contents.get(part.id) ?? [];
    const layers = held.map(({ id }) => id);
    const common = { id: part.id, part, layers, frozen: areFrozen(held) };
    if (part.type !== 'graph') {
      const outlets = hasOutput(part) ? [part.id] : [];
      // A block's layers all begin with its name, which would leave no room for their own.
      const caption = scope && part.id.startsWith(`${scope}_`) ? `…${part.id.slice(scope.length)}` : part.id;
      return {
        ...common,
        title: LAYERS[part.type].title,
        caption,
        inlets: inletsOf(part),
        outlets,
        sources: outlets,
      };
    }
    const isOutside = (id: string): boolean => memberOf(id, scope) !== part.id;
    const leaves = ({ id }: Part): boolean =>
      readers.get(id)?.some((inlet) => isOutside(layerOf(inlet))) ?? true;
    const inlets = merged(held.flatMap(inletsOf).filter(({ signal }) => isOutside(signal)));
    const outlets = held.filter((layer) => hasOutput(layer) && leaves(layer)).map(({ id }) => id);
    const caption = counted(held.length, 'layer') + (repeatOf(part) > 1 ? ` × ${repeatOf(part)}` : '');
    return { ...common, title: part.id, caption, inlets, outlets, sources: outlets.map(copyOf) };
  };

  const members = parts.filter(({ owner }) => owner === scope).map(boxOf);
  const isWithin = (id: string): boolean => memberOf(id, scope) !== undefined;
  const imports = members.flatMap(({ inlets }) => inlets).filter(({ signal }) => signal && !isWithin(signal));
  const exports = (contents.get(undefined) ?? []).flatMap(inletsOf).filter(({ signal }) => isWithin(signal));
  return [
    ...merged(imports).map(({ signal }, i) => ({
      ...terminal(`Input ${i + 1}`, signal),
      outlets: [signal],
      sources: [copyOf(signal)],
    })),
    ...members,
    ...merged(exports).map((inlet, i) => ({
      ...terminal(`Output ${i + 1}`, layerOf(inlet)),
      inlets: [inlet],
    })),
  ];
}

export function frozenAmong(boxes: readonly Box[]): Box['frozen'] {
  const states = boxes.flatMap(({ frozen }) => frozen ?? []);
  return states.length > 0 ? states.every(Boolean) : undefined;
}

/** The space in its id keeps it apart from every layer's. */
function terminal(title: string, caption: string): Box {
  return { id: title, title, caption, layers: [], inlets: [], outlets: [], sources: [] };
}

function inletsOf(part: Part): Inlet[] {
  return portNames(part).map((name, index) => ({
    name,
    signal: part.inputs[index] ?? '',
    readers: [{ layer: part.id, index }],
  }));
}

/** One inlet for each signal, and one for each port that has none. */
function merged(inlets: readonly Inlet[]): Inlet[] {
  return Array.from(groupBy(inlets, (inlet) => inlet.signal || inlet).values(), (same) => ({
    name: `${same[0].name} of ${layerOf(same[0])}`,
    signal: same[0].signal,
    readers: same.flatMap(({ readers }) => readers),
  }));
}

function layerOf({ readers }: Inlet): string {
  return readers[0].layer;
}
