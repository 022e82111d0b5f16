const INTERVAL_MS = 100;

/** Drops the calls that follow another too soon. For progress, which can come far faster than a page draws. */
export function throttled<Values extends unknown[]>(
  tell: (...values: Values) => void,
): (...values: Values) => void {
  let last = -Infinity;
  return (...values) => {
    if (performance.now() - last < INTERVAL_MS) return;
    last = performance.now();
    tell(...values);
  };
}
