// Reduces a curve of any length to what a chart can show.

export type Span = readonly [from: number, to: number];
export type Points = [positions: number[], values: number[]];

/** About as many as a chart has pixels. */
const BUCKETS = 600;

/**
 * The points within `span` and the nearest on either side, after smoothing. Where they crowd, only the lowest and
 * the highest of a bucket are kept, so that no spike is lost. `keep` is the weight of the past in a running mean.
 */
export function thin(
  positions: readonly number[],
  values: readonly (number | null)[],
  [from, to]: Span,
  keep = 0,
): Points {
  const points: Points = [[], []];
  const add = (row: number, value: number): void => {
    if (row < 0 || points[0].at(-1) === positions[row]) return;
    points[0].push(positions[row]);
    points[1].push(value);
  };
  const bucket = { index: -1, lowRow: -1, low: 0, highRow: -1, high: 0 };
  const flush = (): void => {
    if (bucket.lowRow < bucket.highRow) add(bucket.lowRow, bucket.low);
    add(bucket.highRow, bucket.high);
    if (bucket.lowRow > bucket.highRow) add(bucket.lowRow, bucket.low);
  };

  const scale = BUCKETS / (to - from);
  let [total, weight, mean, last] = [0, 0, 0, -1];
  for (let row = 0; row < positions.length && !(last >= 0 && positions[last] > to); row++) {
    const value = values[row];
    if (value === null) continue;
    // Dividing by the weight keeps the first points from being drawn towards zero.
    total = keep * total + value;
    weight = keep * weight + 1;
    mean = total / weight;
    last = row;
    const index = Math.floor((positions[row] - from) * scale);
    if (index < 0 || index !== bucket.index) {
      if (index >= 0) flush();
      bucket.index = index;
      bucket.lowRow = bucket.highRow = row;
      bucket.low = bucket.high = mean;
    } else if (mean < bucket.low) {
      bucket.lowRow = row;
      bucket.low = mean;
    } else if (mean > bucket.high) {
      bucket.highRow = row;
      bucket.high = mean;
    }
  }
  flush();
  add(last, mean);
  return points;
}
