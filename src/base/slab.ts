import type { NumberArray } from './room.ts';

// In V8 a new buffer costs as much as reading a small lattice does, so small arrays share one.
const SLAB_BYTES = 1 << 18;
const ALIGNMENT = 8;

interface ArrayType<T> {
  readonly BYTES_PER_ELEMENT: number;
  new (buffer: ArrayBuffer, byteOffset: number, length: number): T;
}

let slab = new ArrayBuffer(0);
let used = 0;

/** Zeros for short-lived work. The array keeps its whole slab alive, and its `buffer` is not its own. */
export function carve<T>(type: ArrayType<T>, length: number): T {
  const bytes = ALIGNMENT * Math.ceil((length * type.BYTES_PER_ELEMENT) / ALIGNMENT);
  if (bytes > SLAB_BYTES / 8) return new type(new ArrayBuffer(bytes), 0, length);
  if (used + bytes > slab.byteLength) [slab, used] = [new ArrayBuffer(SLAB_BYTES), 0];
  used += bytes;
  return new type(slab, used - bytes, length);
}

/** A copy that is carved out in the same way. */
export function carved<T extends NumberArray | Int16Array>(type: ArrayType<T>, values: ArrayLike<number>): T {
  const copy = carve(type, values.length);
  copy.set(values);
  return copy;
}
