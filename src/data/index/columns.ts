type NumberArray = Uint8Array | Int32Array | Float32Array | Float64Array;
type NumberArrayType = new (length: number) => NumberArray;

/** `array` itself if it holds `length` items, or else a longer copy of it. */
export function withRoom<T extends NumberArray>(array: T, length: number): T {
  if (length <= array.length) return array;
  const longer = new (array.constructor as new (length: number) => T)(Math.max(length, 2 * array.length));
  longer.set(array);
  return longer;
}

/** A growing table of numbers with a typed array for each field. A row that was never set is all zeros. */
export class Columns<Field extends string> {
  #arrays = {} as Record<Field, NumberArray>;

  constructor(types: Record<Field, NumberArrayType>) {
    for (const field in types) this.#arrays[field] = new types[field](0);
  }

  get(row: number, field: Field): number {
    return this.#arrays[field][row] ?? 0;
  }

  set(row: number, values: Partial<Record<Field, number>>): void {
    for (const field in values) {
      (this.#arrays[field] = withRoom(this.#arrays[field], row + 1))[row] = values[field]!;
    }
  }
}
