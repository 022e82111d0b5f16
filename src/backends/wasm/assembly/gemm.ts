// One tile of a matrix product. Each result is summed in the order of k, however the output is tiled.
import { DEPTH, MAX_TILE_COLS, MAX_TILE_ROWS, OpCode, PANEL } from './codes';
import { packColumns, packRows, PANEL_BYTES, STEP_BYTES } from './pack';
import { Op, Tile } from './records';
import { finishRow } from './stages';
import { multiplyAdd } from './vector';

const SUM_STRIDE: usize = 4 * MAX_TILE_COLS;
/** Rows of A that are packed at a time. */
const BAND = 64;

export function gemm(op: Op, tile: Tile): void {
  const inner = op.code === OpCode.GemmTN ? op.first.rows : op.first.cols;
  const packedB = tile.scratch + SUM_STRIDE * MAX_TILE_ROWS;
  const packedA = packedB + PANEL_BYTES * (MAX_TILE_COLS / PANEL);

  for (let k = 0; k < inner; k += DEPTH) {
    const depth = min(DEPTH, inner - k);
    if (op.code === OpCode.GemmNT) packRows(op.second, tile.col, tile.cols, k, depth, packedB);
    else packColumns(op.second, tile.col, tile.cols, k, depth, packedB);

    for (let band = 0; band < tile.rows; band += BAND) {
      const rows = min(BAND, tile.rows - band);
      if (op.code === OpCode.GemmTN) packColumns(op.first, tile.row + band, rows, k, depth, packedA);
      else packRows(op.first, tile.row + band, rows, k, depth, packedA);

      for (let i = 0; i < rows; i += PANEL) {
        // With a single round of k no sums are kept, and the same few rows serve throughout.
        const sums = tile.scratch + (inner > DEPTH ? <usize>(band + i) * SUM_STRIDE : 0);
        multiplyPanel(packedA + <usize>(i / PANEL) * PANEL_BYTES, packedB, tile.cols, depth, sums, k > 0);
        if (k + depth < inner) continue;
        for (let r = 0; r < min(PANEL, rows - i); r++) {
          const values = sums + <usize>r * SUM_STRIDE;
          finishRow(op, tile, tile.row + band + i + r, values, values);
        }
      }
    }
  }
}

/** One panel of A times every panel of B. */
function multiplyPanel(a: usize, b: usize, cols: i32, depth: i32, sums: usize, resume: bool): void {
  for (let j = 0; j < cols; j += PANEL, b += PANEL_BYTES, sums += STEP_BYTES) {
    multiplyBlock(a, b, depth, sums, resume);
    multiplyBlock(a + 16, b, depth, sums + 4 * SUM_STRIDE, resume);
  }
}

/** 4×8 results in eight registers. A larger block spills: x86-64 gives wasm fifteen. */
function multiplyBlock(a: usize, b: usize, depth: i32, sums: usize, resume: bool): void {
  const zero = f32x4.splat(0);
  let c00 = zero,
    c01 = zero,
    c10 = zero,
    c11 = zero,
    c20 = zero,
    c21 = zero,
    c30 = zero,
    c31 = zero;
  if (resume) {
    c00 = v128.load(sums);
    c01 = v128.load(sums, 16);
    c10 = v128.load(sums, SUM_STRIDE);
    c11 = v128.load(sums, SUM_STRIDE + 16);
    c20 = v128.load(sums, 2 * SUM_STRIDE);
    c21 = v128.load(sums, 2 * SUM_STRIDE + 16);
    c30 = v128.load(sums, 3 * SUM_STRIDE);
    c31 = v128.load(sums, 3 * SUM_STRIDE + 16);
  }
  const end = b + <usize>depth * STEP_BYTES;
  do {
    const left = v128.load(b);
    const right = v128.load(b, 16);
    let x = v128.load32_splat(a);
    c00 = multiplyAdd(x, left, c00);
    c01 = multiplyAdd(x, right, c01);
    x = v128.load32_splat(a, 4);
    c10 = multiplyAdd(x, left, c10);
    c11 = multiplyAdd(x, right, c11);
    x = v128.load32_splat(a, 8);
    c20 = multiplyAdd(x, left, c20);
    c21 = multiplyAdd(x, right, c21);
    x = v128.load32_splat(a, 12);
    c30 = multiplyAdd(x, left, c30);
    c31 = multiplyAdd(x, right, c31);
    a += STEP_BYTES;
    b += STEP_BYTES;
  } while (b !== end);
  v128.store(sums, c00);
  v128.store(sums, c01, 16);
  v128.store(sums, c10, SUM_STRIDE);
  v128.store(sums, c11, SUM_STRIDE + 16);
  v128.store(sums, c20, 2 * SUM_STRIDE);
  v128.store(sums, c21, 2 * SUM_STRIDE + 16);
  v128.store(sums, c30, 3 * SUM_STRIDE);
  v128.store(sums, c31, 3 * SUM_STRIDE + 16);
}
