// Layers' names and their parameters' ids. Files hold weights by those ids, so they outlast every edit of a name.
import { UserError } from '../../../base/errors.ts';
import { type Layer, layerSchema } from '../../../network/graph.ts';
import { PLAIN_LAYERS } from '../../../network/layers/index.ts';
import { optionsOf, type Part, partNamed, type Parts } from './parts.ts';

type ParameterIds = Record<string, string>;

/** Which parameters a layer has does not depend on the widths. */
const ANY_SHAPE = { inputWidths: [1], data: { streams: [{ name: '', width: 1 }], classes: 1 } };

/** By key. */
export function parameterIds(layer: Layer): ParameterIds {
  const options = optionsOf(layer);
  if (layer.type === 'graph' || !options) return { ...layer.parameters };
  const specs = PLAIN_LAYERS[layer.type].parameters?.({ ...ANY_SHAPE, options }) ?? [];
  return Object.fromEntries(specs.map(({ key }) => [key, layer.parameters?.[key] ?? `${layer.id}_${key}`]));
}

/** Only the ids that differ from the defaults are written down. */
export function withParameterIds(part: Part, ids: ParameterIds): Part {
  const { parameters: _, ...bare } = part;
  const named = Object.entries(ids).filter(([key, id]) => id !== `${part.id}_${key}`);
  return named.length > 0 ? { ...part, parameters: Object.fromEntries(named) } : bare;
}

/** The function gives a new name at each call. None would tie a layer to a renamed one's parameters. */
export function namer(parts: Parts): (like: string) => string {
  const stems = parts.flatMap((part) =>
    Object.values(parameterIds(part)).map((id) => id.replace(/_[a-z]+$/, '')),
  );
  const taken = new Set([...parts.map(({ id }) => id), ...stems]);
  return (like) => {
    const stem = like.replace(/\d+$/, '').slice(0, 58);
    let number = 0;
    while (taken.has(stem + number)) number++;
    taken.add(stem + number);
    return stem + number;
  };
}

export function rename(parts: Parts, from: string, to: string): Parts {
  if (from === to) return parts;
  const issue = layerSchema.shape.id.safeParse(to).error?.issues[0];
  if (issue) throw new UserError(`For a name, ${issue.message}.`);
  if (partNamed(parts, to)) throw new UserError('Another layer has this name.');
  const swap = <Id>(id: Id): Id | string => (id === from ? to : id);
  return parts.map((part) => {
    const moved = { ...part, id: swap(part.id), owner: swap(part.owner), inputs: part.inputs.map(swap) };
    return part.id === from ? withParameterIds(moved, parameterIds(part)) : moved;
  });
}

/** The other layers that have any of its parameters. */
export function sharersOf(parts: Parts, part: Part): Part[] {
  const own = Object.values(parameterIds(part));
  return parts.filter(
    (other) => other.id !== part.id && Object.values(parameterIds(other)).some((id) => own.includes(id)),
  );
}

/** The other layers of its type that have all its parameters, and no more. */
export function tiedTo(parts: Parts, part: Part): Part[] {
  const key = (layer: Part): string => Object.values(parameterIds(layer)).join();
  const own = key(part);
  return parts.filter(
    (other) => own && other.id !== part.id && other.type === part.type && key(other) === own,
  );
}

/** Gives the layer the options and parameters of `other`, or with none, parameters of its own. */
export function tie(parts: Parts, part: Part, other?: Part): Parts {
  // Of a pair, the one whose name the parameters bear keeps them, whichever is untied.
  const [sharer, ...more] = sharersOf(parts, part);
  const moving = !other && !part.parameters && sharer && more.length === 0 ? sharer : part;
  const tied = other
    ? withParameterIds({ ...part, options: other.options }, parameterIds(other))
    : withParameterIds(moving, ownIds(parts, moving));
  return parts.map((each) => (each.id === moving.id ? tied : each));
}

/** Ids for the part's parameters that no other layer has. */
export function ownIds(parts: Parts, part: Part): ParameterIds {
  const others = parts.filter(({ id }) => id !== part.id);
  const taken = new Set(others.flatMap((other) => Object.values(parameterIds(other))));
  const keys = Object.keys(parameterIds(part));
  const stem = keys.some((key) => taken.has(`${part.id}_${key}`)) ? namer(parts)(part.id) : part.id;
  return Object.fromEntries(keys.map((key) => [key, `${stem}_${key}`]));
}
