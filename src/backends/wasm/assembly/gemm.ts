// One tile of a matrix product. Each result is summed in the order of k, however the output is tiled.
import { fourRows, sixRows, SUM_STRIDE } from './block';
import { DEPTH, MAX_TILE_ROWS, OpCode, PANEL } from './codes';
import { packColumns, packRows, PANEL_BYTES, STEP_BYTES } from './pack';
import { Op, Tile } from './records';
import { finishRow } from './epilogue';

/** Rows of A that meet a panel of B while that is in the L1 cache: two blocks of 6, or three of 4. */
const BAND = 12;

export function gemm(op: Op, tile: Tile): void {
  const inner = op.code === OpCode.GemmTN ? op.first.rows : op.first.cols;
  const panels = tile.scratch + SUM_STRIDE * MAX_TILE_ROWS;
  for (let k = 0; k < inner; k += DEPTH) {
    const depth = min(DEPTH, inner - k);
    if (op.code === OpCode.GemmNT) packRows(op.second, tile.col, tile.cols, k, depth, panels);
    else packColumns(op.second, tile.col, tile.cols, k, depth, panels);

    for (let i = 0; i < tile.rows; i += BAND) {
      const rows = min(BAND, tile.rows - i);
      // With a single round of k no sums are kept, and the same few rows serve throughout.
      const sums = tile.scratch + (inner > DEPTH ? <usize>i * SUM_STRIDE : 0);
      multiplyBand(op, tile.row + i, rows, k, depth, panels, tile.cols, sums);
      if (k + depth < inner) continue;
      for (let r = 0; r < rows; r++) {
        const values = sums + <usize>r * SUM_STRIDE;
        finishRow(op, tile, tile.row + i + r, values, values);
      }
    }
  }
}

/** A band of A times every panel of B. A last part band runs on into the padding, up to a multiple of 4 rows. */
function multiplyBand(
  op: Op,
  row: i32,
  rows: i32,
  k: i32,
  depth: i32,
  b: usize,
  cols: i32,
  sums: usize,
): void {
  const transposed = op.code === OpCode.GemmTN;
  const a = transposed ? op.first.at(k, row) : op.first.at(row, k);
  const down: usize = transposed ? 4 : op.first.stride;
  const along: usize = transposed ? op.first.stride : 4;
  // In a loop over the blocks they would be inlined here, which is 3 % slower.
  for (let j = 0; j < cols; j += PANEL, b += PANEL_BYTES, sums += STEP_BYTES) {
    if (rows === BAND && op.blockRows === 6) {
      sixRows(a, down, along, b, depth, sums, k > 0);
      sixRows(a + 6 * down, down, along, b, depth, sums + 6 * SUM_STRIDE, k > 0);
    } else {
      fourRows(a, down, along, b, depth, sums, k > 0);
      if (rows > 4) fourRows(a + 4 * down, down, along, b, depth, sums + 4 * SUM_STRIDE, k > 0);
      if (rows > 8) fourRows(a + 8 * down, down, along, b, depth, sums + 8 * SUM_STRIDE, k > 0);
    }
  }
}
