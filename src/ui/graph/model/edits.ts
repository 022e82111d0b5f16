// Each edit gives a new list of parts, and leaves the rest of the graph as it was.
import { UserError } from '../../../base/errors.ts';
import type { Layer } from '../../../network/graph.ts';
import type { PlainType } from '../../../network/layers/index.ts';
import { namer, ownIds, parameterIds, tiedTo, withParameterIds } from './names.ts';
import {
  areFrozen,
  calledFor,
  downstream,
  hasOutput,
  type Part,
  partNamed,
  type Parts,
  type Port,
  portNames,
  repeatOf,
  withContents,
} from './parts.ts';

/** Where a new layer goes: into a nested graph, fed by a layer, and feeding some ports. */
export interface Site {
  readonly owner?: string;
  readonly source?: string;
  readonly readers?: readonly Port[];
}

/** The parts after an edit, and the ones to select. */
export interface Edited {
  readonly parts: Parts;
  readonly ids: readonly string[];
}

export function add(parts: Parts, type: PlainType, site: Site, options: Layer['options'] = {}): Edited {
  const { owner, source = '', readers = [] } = site;
  const id = namer(parts)(type);
  const bare: Part = { id, type, inputs: [], options, owner };
  const labels = type === 'softmaxCe' ? parts.find((part) => part.type === 'labels')?.id : undefined;
  const inputs = portNames(bare).map((_, i) => [source, labels][i] ?? '');
  const place = parts.findIndex((part) => part.id === source) + 1 || parts.length;
  const grown = parts.toSpliced(place, 0, { ...bare, inputs });
  const passesOn = hasOutput(bare) && (inputs.length > 0 || source === '');
  const wired = passesOn ? connect(grown, id, readers) : grown;
  const suited = { ...wired[place], options: { ...calledFor(wired, id), ...options } };
  return { parts: wired.with(place, suited), ids: [id] };
}

/** An empty source disconnects the ports. */
export function connect(parts: Parts, source: string, ports: readonly Port[]): Parts {
  if (wouldLoop(parts, source, ports)) {
    const { layer } = ports.find((port) => wouldLoop(parts, source, [port]))!;
    throw new UserError(`That connection would make a loop: "${layer}" already leads to "${source}".`);
  }
  return parts.map((part) => {
    const own = ports.filter(({ layer }) => layer === part.id).map(({ index }) => index);
    if (own.length === 0) return part;
    const inputs = portNames(part).map((_, i) => (own.includes(i) ? source : (part.inputs[i] ?? '')));
    return { ...part, inputs: inputs.slice(0, inputs.findLastIndex(Boolean) + 1) };
  });
}

export function wouldLoop(parts: Parts, source: string, ports: readonly Port[]): boolean {
  const layers = ports.map(({ layer }) => layer);
  return downstream(parts, layers).has(source);
}

/** The gap is closed: what a removed layer fed is fed by its first input. */
export function remove(parts: Parts, ids: readonly string[]): Parts {
  const gone = new Map(withContents(parts, ids).map((part) => [part.id, part.inputs[0] ?? '']));
  const bridge = (input: string): string => {
    const path = new Set([input]);
    for (const id of path) {
      if (!gone.has(id)) return id;
      path.add(gone.get(id)!);
    }
    return '';
  };
  return parts
    .filter(({ id }) => !gone.has(id))
    .map((part) => ({ ...part, inputs: part.inputs.map(bridge) }));
}

/** The copies form a new branch: they read what the originals read, and have weights of their own. */
export function duplicate(parts: Parts, ids: readonly string[]): Edited {
  const originals = withContents(parts, ids);
  const nameLike = namer(parts);
  const names = new Map(originals.map(({ id }) => [id, nameLike(id)]));
  const swap = (id: string): string => names.get(id) ?? id;
  const copies = originals.map(({ id, type, inputs, options, owner }) => ({
    id: swap(id),
    type,
    inputs: inputs.map(swap),
    options,
    owner: owner && swap(owner),
  }));
  return { parts: [...parts, ...copies], ids: ids.map(swap) };
}

/** `ids` are members of one graph. */
export function group(parts: Parts, ids: readonly string[]): Edited {
  const inside = withContents(parts, ids).map(({ id }) => id);
  const after = downstream(parts, inside);
  for (const id of inside) after.delete(id);
  const between = inside.flatMap((id) => partNamed(parts, id)!.inputs).find((input) => after.has(input));
  if (between) throw new UserError(`"${between}" lies between the selected layers. Select it too.`);

  const id = namer(parts)('group');
  const first = parts.findIndex((part) => ids.includes(part.id));
  const nested: Part = { id, type: 'graph', inputs: [], options: {}, owner: parts[first].owner };
  const moved = parts.map((part) => (ids.includes(part.id) ? { ...part, owner: id } : part));
  return { parts: moved.toSpliced(first, 0, nested), ids: [id] };
}

export function ungroup(parts: Parts, id: string): Edited {
  const nested = partNamed(parts, id)!;
  if (repeatOf(nested) > 1)
    throw new UserError(`"${id}" is repeated, and its other copies would be lost. Set “Repeat” to 1 first.`);
  const { owner } = nested;
  return {
    parts: parts
      .filter((part) => part.id !== id)
      .map((part) => (part.owner === id ? { ...part, owner } : part)),
    ids: parts.filter((part) => part.owner === id).map((part) => part.id),
  };
}

/** Layers that are tied to it follow. Ports and parameters that the options do away with are let go. */
export function withOptions(parts: Parts, id: string, options: Layer['options']): Parts {
  const old = partNamed(parts, id)!;
  const changed = { ...old, options };
  const [before, fresh] = [parameterIds(old), ownIds(parts, changed)];
  const ids = Object.fromEntries(Object.keys(fresh).map((key) => [key, before[key] ?? fresh[key]]));
  const ports = portNames({ ...changed, inputs: [] }).length;
  const all = [old, ...tiedTo(parts, old)];
  return parts.map((part) =>
    all.includes(part)
      ? withParameterIds({ ...part, options, inputs: part.inputs.slice(0, ports) }, ids)
      : part,
  );
}

/** Of these parts and all that lies in them, those that have weights. Layers that are tied to them follow. */
export function withFrozen(parts: Parts, ids: readonly string[], frozen: boolean): Parts {
  const idsOf = (part: Part): string[] => Object.values(parameterIds(part));
  const meant = new Set(withContents(parts, ids).flatMap(idsOf));
  return parts.map((part) =>
    areFrozen([part]) === !frozen && idsOf(part).some((id) => meant.has(id))
      ? { ...part, options: { ...part.options, frozen } }
      : part,
  );
}
