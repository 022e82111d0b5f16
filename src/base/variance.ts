/** A column that varies by less than this share of its mean is constant but for rounding. */
const LEAST_VARIATION = 1e-6;
/** Below this, one over the deviation comes near the end of float32's range, and a GPU may read the values as 0. */
const LEAST_DEVIATION = 1e-30;

/** Whether a column of features varies enough to be scaled to unit variance. */
export function isScalable(mean: number, variance: number): boolean {
  return Math.sqrt(variance) > Math.max(LEAST_VARIATION * Math.abs(mean), LEAST_DEVIATION);
}
