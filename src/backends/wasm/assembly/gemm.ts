// One tile of a matrix product. Each result is summed in the order of k, however the output is tiled.
import { fourRows, sixRows } from './block';
import { DEPTH, MAX_TILE_COLS, MAX_TILE_ROWS, OpCode, PANEL } from './codes';
import { packColumns, packRows, STEP_BYTES } from './pack';
import { Op, Tile } from './records';
import { finishRow } from './epilogue';

/** Rows of A that meet a panel of B while that is in the L1 cache: two blocks of 6, or three of 4. */
const BAND = 12;
const SUM_STRIDE: usize = 4 * MAX_TILE_COLS;
const PANEL_BYTES: usize = STEP_BYTES * DEPTH;

export function gemm(op: Op, tile: Tile): void {
  const transposed = op.code === OpCode.GemmTN;
  const inner = transposed ? op.first.rows : op.first.cols;
  const down: usize = transposed ? 4 : op.first.stride;
  const along: usize = transposed ? op.first.stride : 4;
  const panels = tile.scratch + SUM_STRIDE * MAX_TILE_ROWS;
  for (let k = 0; k < inner; k += DEPTH) {
    const depth = min(DEPTH, inner - k);
    if (op.code === OpCode.GemmNT) packRows(op.second, tile.col, tile.cols, k, depth, panels, PANEL_BYTES);
    else packColumns(op.second, tile.col, tile.cols, k, depth, panels, PANEL_BYTES);

    for (let i = 0; i < tile.rows; i += BAND) {
      const rows = min(BAND, tile.rows - i);
      // With a single round of k no sums are kept, and the same few rows serve throughout.
      const sums = tile.scratch + (inner > DEPTH ? <usize>i * SUM_STRIDE : 0);
      const a = transposed ? op.first.at(k, tile.row + i) : op.first.at(tile.row + i, k);
      multiplyRows(op, a, down, along, rows, panels, PANEL_BYTES, depth, tile.cols, sums, SUM_STRIDE, k > 0);
      if (k + depth < inner) continue;
      for (let r = 0; r < rows; r++) {
        const values = sums + <usize>r * SUM_STRIDE;
        finishRow(op, tile, tile.row + i + r, values, values);
      }
    }
  }
}

/**
 * Rows of A times every panel of B, a band at a time, into rows of `sums` that are `stride` apart; with `resume`, added
 * to them. A's next row is `down` bytes on, and its next k `along`. It runs on up to a multiple of 4 rows.
 */
export function multiplyRows(
  op: Op,
  a: usize,
  down: usize,
  along: usize,
  rows: i32,
  panels: usize,
  panelBytes: usize,
  depth: i32,
  cols: i32,
  sums: usize,
  stride: usize,
  resume: bool,
): void {
  for (; rows > 0; rows -= BAND, a += BAND * down, sums += BAND * stride) {
    // In a loop over the blocks they would be inlined here, which is 3 % slower.
    for (let j = 0, b = panels, to = sums; j < cols; j += PANEL, b += panelBytes, to += STEP_BYTES) {
      if (rows >= BAND && op.blockRows === 6) {
        sixRows(a, down, along, b, depth, to, stride, resume);
        sixRows(a + 6 * down, down, along, b, depth, to + 6 * stride, stride, resume);
      } else {
        fourRows(a, down, along, b, depth, to, stride, resume);
        if (rows > 4) fourRows(a + 4 * down, down, along, b, depth, to + 4 * stride, stride, resume);
        if (rows > 8) fourRows(a + 8 * down, down, along, b, depth, to + 8 * stride, stride, resume);
      }
    }
  }
}
