// Copies part of a gemm's B into panels: for each place k along the summed dimension, PANEL values side by side.
import { PANEL } from './codes';
import { Tensor } from './records';

export const STEP_BYTES: usize = 4 * PANEL;

/** Panels are packed four deep at a time. */
export function panelBytesFor(depth: i32): usize {
  return STEP_BYTES * ((depth + 3) & ~3);
}

/** For a B with a row for each k: columns `first` to `first + count` of rows `k` to `k + depth`. */
export function packColumns(
  source: Tensor,
  first: i32,
  count: i32,
  k: i32,
  depth: i32,
  panels: usize,
  panelBytes: usize,
): void {
  const stride = source.stride;
  for (let i = 0; i < depth; i += 4) {
    let from = source.at(k + i, first);
    let to = panels + <usize>i * STEP_BYTES;
    for (let j = 0; j < count; j += PANEL, from += STEP_BYTES, to += panelBytes) {
      inline.always(copyStep(from, to));
      inline.always(copyStep(from + stride, to + STEP_BYTES));
      inline.always(copyStep(from + 2 * stride, to + 2 * STEP_BYTES));
      inline.always(copyStep(from + 3 * stride, to + 3 * STEP_BYTES));
    }
  }
}

/** For a B with a column for each k: rows `first` to `first + count` of columns `k` to `k + depth`. */
export function packRows(
  source: Tensor,
  first: i32,
  count: i32,
  k: i32,
  depth: i32,
  panels: usize,
  panelBytes: usize,
): void {
  const stride = source.stride;
  for (let j = 0; j < count; j += PANEL, panels += panelBytes) {
    let from = source.at(first + j, k);
    for (let i = 0, to = panels; i < depth; i += 4, from += 16, to += 4 * STEP_BYTES) {
      inline.always(transposeBlock(from, stride, to));
      inline.always(transposeBlock(from + 4 * stride, stride, to + 16));
    }
  }
}

function copyStep(from: usize, to: usize): void {
  v128.store(to, v128.load(from));
  v128.store(to, v128.load(from, 16), 16);
}

function transposeBlock(from: usize, stride: usize, to: usize): void {
  const a = v128.load(from);
  const b = v128.load(from + stride);
  const c = v128.load(from + 2 * stride);
  const d = v128.load(from + 3 * stride);
  const abLow = v128.shuffle<f32>(a, b, 0, 4, 1, 5);
  const abHigh = v128.shuffle<f32>(a, b, 2, 6, 3, 7);
  const cdLow = v128.shuffle<f32>(c, d, 0, 4, 1, 5);
  const cdHigh = v128.shuffle<f32>(c, d, 2, 6, 3, 7);
  v128.store(to, v128.shuffle<f64>(abLow, cdLow, 0, 2));
  v128.store(to, v128.shuffle<f64>(abLow, cdLow, 1, 3), STEP_BYTES);
  v128.store(to, v128.shuffle<f64>(abHigh, cdHigh, 0, 2), 2 * STEP_BYTES);
  v128.store(to, v128.shuffle<f64>(abHigh, cdHigh, 1, 3), 3 * STEP_BYTES);
}
