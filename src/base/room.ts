export type NumberArray = Uint8Array | Int32Array | Float32Array | Float64Array;

/** `array` itself if it holds `length` items, or else a longer copy of it. */
export function withRoom<T extends NumberArray>(array: T, length: number): T {
  if (length <= array.length) return array;
  const longer = new (array.constructor as new (length: number) => T)(Math.max(length, 2 * array.length));
  longer.set(array);
  return longer;
}
