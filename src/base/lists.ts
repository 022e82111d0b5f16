export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** `length` whole numbers in a row. */
export function range(length: number, first = 0): number[] {
  return Array.from({ length }, (_, i) => first + i);
}

/** Groups items by a key, in the order that the keys first come. Node 20 has no `Map.groupBy`. */
export function groupBy<T, Key>(items: Iterable<T>, keyOf: (item: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** The groups alone. */
export function groupsOf<T>(items: Iterable<T>, keyOf: (item: T) => unknown): T[][] {
  return [...groupBy(items, keyOf).values()];
}

/** How many items come before the first that fails `test`, by bisection: none after it may pass. */
export function countWhile<T>(items: ArrayLike<T>, test: (item: T) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (test(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The value of a key, which `make` gives the first time that it is asked for. */
export function getOrInsert<Key, T>(map: Map<Key, T>, key: Key, make: () => NoInfer<T>): T {
  if (!map.has(key)) map.set(key, make());
  return map.get(key)!;
}

/** Up to `count` items, evenly spread. */
export function sampleEvenly<T>(items: readonly T[], count: number): T[] {
  const length = Math.min(count, items.length);
  return Array.from({ length }, (_, i) => items[Math.floor(((i + 0.5) * items.length) / length)]);
}
