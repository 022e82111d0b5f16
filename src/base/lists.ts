export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** `length` whole numbers in a row. */
export function range(length: number, first = 0): number[] {
  return Array.from({ length }, (_, i) => first + i);
}
