// Which layer is which, from one run to the next. Names and parameter ids can be changed and used again, so a layer
// also has an identity that no other is ever given. Weights and figures follow that.
import type { Graph } from '../../../network/graph.ts';
import { copiesIn, copyNumbers } from '../../../network/repeat.ts';
import type { Lineage, Project } from '../../../train/project.ts';
import { newId } from '../../project/id.ts';
import { parameterIds } from './names.ts';
import { type Part, type Parts, partsOf, repeatsFinder } from './parts.ts';

export type Identity = Lineage[string];

/** A graph with the identities of its layers. */
export type KnownGraph = Pick<Project, 'graph' | 'lineage'>;

const found = new WeakMap<KnownGraph, ReadonlyMap<string, Identity>>();

/**
 * By layer name, with the copies that repeats make. A layer that the project does not list is known by its parameters'
 * ids, which outlast a change of name, and if it merely shares those of another, by its name.
 */
export function identitiesOf(project: KnownGraph): ReadonlyMap<string, Identity> {
  return found.get(project) ?? found.set(project, findIdentities(project)).get(project)!;
}

function findIdentities({ graph, lineage = {} }: KnownGraph): Map<string, Identity> {
  const parts = partsOf(graph);
  const stems = new Map(parts.map((part) => [part.id, idsOf(part)[0]?.replace(/_[a-z]+$/, '') ?? part.id]));
  const taken = new Set(parts.map(({ id }) => id).filter((id) => stems.get(id) === id));
  const implied = (id: string): Identity => {
    const stem = stems.get(id)!;
    if (stem !== id && taken.has(stem)) return { id, rank: 1 };
    taken.add(stem);
    return { id: stem };
  };
  const own = new Map(parts.map(({ id }) => [id, Object.hasOwn(lineage, id) ? lineage[id] : implied(id)]));
  const repeatsAround = repeatsFinder(parts);
  const copies = Array.from(copiesIn(graph), ([name, original]) => {
    const identity = own.get(original)!;
    // A name tells only the level of a repeat, and that changes when a graph around it is repeated too.
    const numbers = copyNumbers(name.slice(original.length)).map(
      ([level, n]) => ` ${own.get(repeatsAround(original)[level - 1]?.id)?.id} ${n}`,
    );
    return [name, { ...identity, id: identity.id + numbers.join('') }] as const;
  });
  return new Map([...own, ...copies]);
}

/** For a graph that comes whole, as a preset's or a model's does: none of its layers is one that was there before. */
export function newLineage(graph: Graph): Lineage {
  return Object.fromEntries(partsOf(graph).map(({ id }) => [id, { id: newId() }]));
}

/** What becomes of the identities when an edit turns the project's parts, `before`, into `after`. */
export function lineageAfter(project: KnownGraph, before: Parts, after: Parts): Project['lineage'] {
  const identities = identitiesOf(project);
  const [old, names] = [new Map(before.map((part) => [part.id, part])), new Set(after.map(({ id }) => id))];
  const oldIds = new Set(before.flatMap(idsOf));
  const nextRank = 1 + Math.max(0, ...Array.from(identities.values(), ({ rank = 0 }) => rank));
  const identityOf = (part: Part, place: number): Identity => {
    const was = old.get(part.id) ?? (isRenamed(before[place], part, names) ? before[place] : undefined);
    if (!was) return { id: newId(), added: true };
    const identity = identities.get(was.id)!;
    const [first] = idsOf(part);
    if (first === idsOf(was)[0]) return identity;
    return oldIds.has(first) ? { ...identity, rank: nextRank } : { ...identity, added: true };
  };
  const entries = after.map((part, place) => [part.id, identityOf(part, place)] as const);
  const unchanged = after.length === before.length && entries.every(([id, it]) => identities.get(id) === it);
  return unchanged ? project.lineage : Object.fromEntries(entries);
}

/** For each layer of `now` that is in `then` too, its name there. */
export function namesIn(then: KnownGraph, now: KnownGraph): Map<string, string> {
  const names = new Map(Array.from(identitiesOf(then), ([name, { id }]) => [id, name]));
  const known = [...identitiesOf(now)].filter(([, { id }]) => names.has(id));
  return new Map(known.map(([name, { id }]) => [name, names.get(id)!]));
}

function isRenamed(was: Part | undefined, part: Part, names: ReadonlySet<string>): boolean {
  return was?.type === part.type && !names.has(was.id) && String(idsOf(was)) === String(idsOf(part));
}

function idsOf(part: Part): string[] {
  return Object.values(parameterIds(part));
}
