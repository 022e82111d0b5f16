// What the edges of sounds are found by: cepstra and their deltas, less the mean of the speech.
import { type Matrix, zeros } from '../../base/matrix.ts';
import type { Span } from './viterbi.ts';

const CEPSTRA = 13;
/** What lies further below the loudest band than this is all alike, so that digital silence is no outlier. It is 70 dB. */
const RANGE = 16;

/** Log filterbanks are turned into cepstra. Any other features are taken to be such already. */
export function cepstraOf(stored: Matrix, areFilterbanks: boolean, speech: readonly Span[]): Matrix {
  const { rows } = stored;
  const width = Math.min(CEPSTRA, stored.cols);
  const cepstra = zeros(rows, 3 * width);
  const { cols, data } = cepstra;
  if (areFilterbanks) transform(stored, cepstra, width);
  else
    for (let t = 0; t < rows; t++)
      data.set(stored.data.subarray(t * stored.cols, t * stored.cols + width), t * cols);

  const sums = new Float64Array(width);
  let count = 0;
  for (const { first, end } of speech) {
    for (let t = first; t < Math.min(end, rows); t++, count++)
      for (let c = 0; c < width; c++) sums[c] += data[t * cols + c];
  }
  for (let t = 0; t < rows; t++) for (let c = 0; c < width; c++) data[t * cols + c] -= sums[c] / (count || 1);

  // Over three frames only: wider deltas blur the edges.
  for (let c = 0; c < 2 * width; c++) {
    const at = (t: number): number => data[Math.max(0, Math.min(rows - 1, t)) * cols + c];
    for (let t = 0; t < rows; t++) data[t * cols + width + c] = at(t + 1) - at(t - 1);
  }
  return cepstra;
}

/** A discrete cosine transform, into the first columns of `out`. */
function transform({ rows, cols, data }: Matrix, out: Matrix, width: number): void {
  const cosines = Float32Array.from({ length: width * cols }, (_, i) =>
    Math.cos((Math.PI * Math.floor(i / cols) * ((i % cols) + 0.5)) / cols),
  );
  const floor = data.reduce((most, value) => Math.max(most, value), -Infinity) - RANGE;
  for (let t = 0; t < rows; t++) {
    for (let band = 0; band < cols; band++) {
      const value = Math.max(floor, data[t * cols + band]) / cols;
      for (let c = 0; c < width; c++) out.data[t * out.cols + c] += value * cosines[c * cols + band];
    }
  }
}
