// The difference between two versions of a document, as the values that were replaced.

/** An undefined value stands for a key that is absent. */
export interface Change {
  readonly path: readonly string[];
  readonly value: unknown;
}

type Group = Record<string, unknown>;

/** What leads from `from` to `to`. A list counts as one value. */
export function changesBetween(from: unknown, to: unknown, path: readonly string[] = []): Change[] {
  if (from === to) return [];
  if (!isGroup(from) || !isGroup(to)) return same(from, to) ? [] : [{ path, value: to }];
  const keys = Object.keys({ ...from, ...to });
  return keys.flatMap((key) => changesBetween(own(from, key), own(to, key), [...path, key]));
}

export function withChanges<Document>(document: Document, changes: readonly Change[]): Document {
  const put = (within: unknown, [key, ...rest]: readonly string[], value: unknown): unknown => {
    if (key === undefined) return value;
    const changed = { ...(within as Group), [key]: put(own(within as Group, key), rest, value) };
    if (changed[key] === undefined) delete changed[key];
    return changed;
  };
  return changes.reduce((whole, { path, value }) => put(whole, path, value) as Document, document);
}

/** Whether one replaces the other's value, or a part of it. */
export function overlap(a: Change, b: Change): boolean {
  return a.path.every((key, depth) => depth >= b.path.length || key === b.path[depth]);
}

/** A document that has been through its schema again is equal, though its keys may be in another order. */
export function same(a: unknown, b: unknown): boolean {
  const sorted = (_: string, value: unknown): unknown =>
    isGroup(value) ? Object.fromEntries(Object.entries(value).sort(([x], [y]) => (x < y ? -1 : 1))) : value;
  return a === b || JSON.stringify(a, sorted) === JSON.stringify(b, sorted);
}

function isGroup(value: unknown): value is Group {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function own(group: Group, key: string): unknown {
  return Object.hasOwn(group, key) ? group[key] : undefined;
}
