import { type NumberArray, withRoom } from '../../base/room.ts';

type NumberArrayType = new (length: number) => NumberArray;

/** A growing table of numbers with a typed array for each field. A row that was never set is all zeros. */
export class Columns<Field extends string> {
  #arrays = {} as Record<Field, NumberArray>;
  #room = 0;

  constructor(types: Record<Field, NumberArrayType>) {
    for (const field in types) this.#arrays[field] = new types[field](0);
  }

  get(row: number, field: Field): number {
    return this.#arrays[field][row] ?? 0;
  }

  set(row: number, values: Partial<Record<Field, number>>): void {
    const arrays = this.#arrays;
    if (row >= this.#room) {
      this.#room = Math.max(row + 1, 2 * this.#room);
      for (const field in arrays) arrays[field] = withRoom(arrays[field], this.#room);
    }
    for (const field in values) arrays[field][row] = values[field]!;
  }
}
