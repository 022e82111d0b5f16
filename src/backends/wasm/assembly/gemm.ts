// One tile of a matrix product. Each result is summed in the order of k, however the output is tiled.
import { block4x16, block4x8, block6x16, block6x8 } from './block';
import { Block, BLOCK_ADDRESS, DEPTH, MAX_TILE_COLS, MAX_TILE_ROWS, OpCode, PANEL } from './codes';
import { clear } from './elements';
import { packColumns, packRows, STEP_BYTES } from './pack';
import { Op, Tile } from './records';
import { finishRow } from './epilogue';

/** Rows of A that meet a panel of B while that is in the L1 cache: two blocks of 6, or three of 4. */
const BAND = 12;
/** 10 MFLOP: a few ticks of the coarsest clock, and enough for V8 to optimise the block. */
const REHEARSALS = 100;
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

    if (!op.epilogue) {
      const a = transposed ? op.first.at(k, tile.row) : op.first.at(tile.row, k);
      const out = op.out.at(tile.row, tile.col);
      multiplyRows(
        a,
        down,
        along,
        tile.rows,
        panels,
        PANEL_BYTES,
        depth,
        tile.cols,
        out,
        op.out.stride,
        k > 0,
      );
      continue;
    }
    for (let i = 0; i < tile.rows; i += BAND) {
      const rows = min(BAND, tile.rows - i);
      // With a single round of k no sums are kept, and the same few rows serve throughout.
      const sums = tile.scratch + (inner > DEPTH ? <usize>i * SUM_STRIDE : 0);
      const a = transposed ? op.first.at(k, tile.row + i) : op.first.at(tile.row + i, k);
      multiplyRows(a, down, along, rows, panels, PANEL_BYTES, depth, tile.cols, sums, SUM_STRIDE, k > 0);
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
  const block = load<Block>(BLOCK_ADDRESS);
  for (; rows > 0; rows -= BAND, a += BAND * down, sums += BAND * stride) {
    const band = min(rows, BAND);
    // As many sixes as leave no more rows over than fours would.
    const sixes =
      block === Block.FourByEight ? 0 : band > 10 ? 12 : band > 8 || band === 5 || band === 6 ? 6 : 0;
    let b = panels;
    for (let j = 0; j < cols;) {
      const wide = block === Block.SixBySixteen && cols - j > PANEL;
      for (let i = 0; i < band; i += i < sixes ? 6 : 4) {
        const from = a + i * down;
        const to = sums + i * stride + 4 * j;
        if (wide && i < sixes) block6x16(from, down, along, b, b + panelBytes, depth, to, stride, resume);
        else if (wide) block4x16(from, down, along, b, b + panelBytes, depth, to, stride, resume);
        else if (i < sixes) block6x8(from, down, along, b, 0, depth, to, stride, resume);
        else block4x8(from, down, along, b, 0, depth, to, stride, resume);
      }
      j += wide ? 2 * PANEL : PANEL;
      b += wide ? 2 * panelBytes : panelBytes;
    }
  }
}

/** A fixed piece of work in the tile's scratch memory, by which the host times the blocks. */
export function rehearse(tile: Tile): void {
  const panels = tile.scratch + BAND * SUM_STRIDE;
  const sums = panels + 2 * PANEL_BYTES;
  // Whatever lies there may be subnormal, and so slow.
  clear(tile.scratch, sums - tile.scratch);
  for (let i = 0; i < REHEARSALS; i++)
    multiplyRows(
      tile.scratch,
      SUM_STRIDE,
      4,
      BAND,
      panels,
      PANEL_BYTES,
      DEPTH,
      2 * PANEL,
      sums,
      SUM_STRIDE,
      false,
    );
}
