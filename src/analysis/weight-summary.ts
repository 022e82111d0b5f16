import { zeros, type Matrix } from '../base/matrix.ts';

const BINS = 41;
const MAX_PICTURE_SIDE = 256;

/** Enough of a parameter to draw it, however large it is. */
export interface WeightSummary {
  readonly rows: number;
  readonly cols: number;
  readonly least: number;
  readonly most: number;
  readonly mean: number;
  readonly rms: number;
  /** In equal bins from `least` to `most`. */
  readonly counts: readonly number[];
  /** Evenly spaced rows and columns. Means of blocks would not do: signs cancel, and all turns pale. */
  readonly picture: Matrix;
}

export function summariseWeights(matrix: Matrix): WeightSummary {
  const { rows, cols, data } = matrix;
  let [least, most, total, squares] = [Infinity, -Infinity, 0, 0];
  for (let i = 0; i < data.length; i++) {
    const value = data[i];
    if (value < least) least = value;
    if (value > most) most = value;
    total += value;
    squares += value * value;
  }
  const [mean, rms] = [total / data.length, Math.sqrt(squares / data.length)];
  return {
    rows,
    cols,
    least,
    most,
    mean,
    rms,
    counts: histogram(data, least, most),
    picture: thinned(matrix),
  };
}

function histogram(values: Float32Array, least: number, most: number): number[] {
  const counts = Array<number>(BINS).fill(0);
  if (least === most) return counts.with(BINS >> 1, values.length);
  const scale = BINS / (most - least);
  for (let i = 0; i < values.length; i++)
    counts[Math.min(Math.floor((values[i] - least) * scale), BINS - 1)]++;
  return counts;
}

function thinned({ rows, cols, data }: Matrix): Matrix {
  const picture = zeros(Math.min(rows, MAX_PICTURE_SIDE), Math.min(cols, MAX_PICTURE_SIDE));
  for (let row = 0; row < picture.rows; row++) {
    const start = Math.floor((row * rows) / picture.rows) * cols;
    for (let col = 0; col < picture.cols; col++)
      picture.data[row * picture.cols + col] = data[start + Math.floor((col * cols) / picture.cols)];
  }
  return picture;
}
