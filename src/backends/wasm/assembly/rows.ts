// The ops that move rows about, with little arithmetic.
import { NO_PICK } from '../../constants';
import { add, clear, copy, scale } from './elements';
import { exampleOf, params, Op, Tile } from './records';
import { finishRow } from './epilogue';
import { sumOf, vectorBytes } from './vector';

export function map(op: Op, tile: Tile): void {
  for (let row = tile.row; row < tile.row + tile.rows; row++) {
    finishRow(op, tile, row, op.first.at(row, tile.col), tile.scratch);
  }
}

/** Its setting is `lessRows`, or −1 for a plain sum. */
export function columnSum(op: Op, tile: Tile): void {
  const sums = tile.scratch;
  const bytes = vectorBytes(tile.cols);
  clear(sums, bytes);
  for (let row = 0; row < op.first.rows; row++) add(sums, sums, bytes, op.first.at(row, tile.col), 1);
  const lessRows = load<i32>(op.args, 4);
  if (lessRows >= 0) scale(sums, sums, bytes, 1 / <f32>max(op.first.rows - lessRows, 1));
  finishRow(op, tile, 0, sums, sums);
}

export function rowSum(op: Op, tile: Tile): void {
  for (let row = tile.row; row < tile.row + tile.rows; row++) {
    v128.store(tile.scratch, f32x4.splat(sumOf(op.first.at(row, 0), op.first.cols)));
    finishRow(op, tile, row, tile.scratch, tile.scratch);
  }
}

export function reshape(op: Op, tile: Tile): void {
  const length = <u32>op.first.cols;
  for (let row = tile.row; row < tile.row + tile.rows; row++) {
    const index = <u32>(row * op.out.cols + tile.col);
    // Each piece is copied in whole vectors, and the next overwrites what ran over.
    for (let i = 0, from = index / length, col = index % length; i < tile.cols; from++, col = 0) {
      const count = min(<i32>(length - col), tile.cols - i);
      copy(op.first.at(from, col), tile.scratch + 4 * i, vectorBytes(count));
      i += count;
    }
    finishRow(op, tile, row, tile.scratch, tile.scratch);
  }
}

export function concat(op: Op, tile: Tile): void {
  const fromFirst = max(0, min(op.first.cols - tile.col, tile.cols));
  const col = max(tile.col - op.first.cols, 0);
  for (let row = tile.row; row < tile.row + tile.rows; row++) {
    copy(op.first.at(row, tile.col), tile.scratch, vectorBytes(fromFirst));
    copy(op.second.at(row, col), tile.scratch + 4 * fromFirst, vectorBytes(tile.cols - fromFirst));
    finishRow(op, tile, row, tile.scratch, tile.scratch);
  }
}

/** Always one task. */
export function recordLoss(op: Op): void {
  for (let row = 0; row < op.first.rows; row++) {
    const results = op.out.at(params.cursor + row, 0);
    store<f32>(results, load<f32>(op.first.at(row, 0)));
    store<f32>(results, 0, 4);
    store<f32>(results, load<f32>(op.first.at(row, 1)), 8);
  }
}

/** Its setting is the address of each column's distance from the start of the centre row, or `NO_PICK`. */
export function gather(op: Op, tile: Tile): void {
  const picks = load<usize>(op.args, 8) + 4 * tile.col;
  const values = tile.scratch;
  const bytes = <usize>tile.cols * 4;
  const first = load<i32>(picks);
  const run = isRun(picks, tile.cols);
  for (let row = tile.row; row < tile.row + tile.rows; row++) {
    const centre = op.first.at(op.second ? exampleOf(op.second, row).centre : row, 0);
    finishRow(op, tile, row, run ? centre + 4 * first : pick(centre, picks, values, bytes), values);
  }
}

/** Whether the picks are neighbours in order, as they are in a part of a row or a block of columns. */
function isRun(picks: usize, count: i32): bool {
  for (let i = 1; i < count; i++) if (load<i32>(picks + 4 * i) !== load<i32>(picks) + i) return false;
  return load<i32>(picks) !== NO_PICK;
}

function pick(centre: usize, picks: usize, to: usize, bytes: usize): usize {
  for (let i: usize = 0; i < bytes; i += 4) {
    const distance = load<i32>(picks + i);
    store<i32>(to + i, distance === NO_PICK ? 0 : load<i32>(centre + 4 * distance));
  }
  return to;
}

export function scatter(op: Op, tile: Tile): void {
  for (let row = tile.row; row < tile.row + tile.rows; row++) {
    clear(op.out.at(row, 0), vectorBytes(op.out.cols));
    const example = exampleOf(op.second, row);
    for (let i = 0; i < example.targets; i++) {
      const pair = op.first.at(example.firstTarget + i, 0);
      const column = <u32>load<f32>(pair);
      if (column >= <u32>op.out.cols) continue;
      const to = op.out.at(row, column);
      store<f32>(to, load<f32>(to) + load<f32>(pair, 4));
    }
  }
}

/** Always one task. */
export function collect(op: Op): void {
  for (let row = 0; row < op.first.rows; row++) {
    const example = exampleOf(op.second, row);
    for (let i = example.firstTarget; i < example.firstTarget + example.targets; i++) {
      store<f32>(op.out.at(i, 0), load<f32>(op.first.at(row, <i32>load<f32>(op.third.at(i, 0)))));
    }
  }
}
