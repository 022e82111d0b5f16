// The ops that move rows about, with little arithmetic.
import { NO_PICK } from '../../constants';
import { exampleOf, Op, Tile } from './records';
import { add, clear, finishRow } from './stages';
import { vectorBytes } from './vector';

export function map(op: Op, tile: Tile): void {
  for (let row = tile.row; row < tile.row + tile.rows; row++) {
    finishRow(op, tile, row, op.first.at(row, tile.col), tile.scratch);
  }
}

export function columnSum(op: Op, tile: Tile): void {
  const sums = tile.scratch;
  const bytes = vectorBytes(tile.cols);
  clear(sums, bytes);
  for (let row = 0; row < op.first.rows; row++) add(sums, op.first.at(row, tile.col), sums, bytes);
  finishRow(op, tile, 0, sums, sums);
}

/** `third` holds each column's distance from the start of the centre row, or `NO_PICK`. */
export function gather(op: Op, tile: Tile): void {
  const picks = op.third.at(0, tile.col);
  const values = tile.scratch;
  const bytes = <usize>tile.cols * 4;
  for (let row = tile.row; row < tile.row + tile.rows; row++) {
    const centre = op.first.at(op.second ? exampleOf(op.second, row).centre : row, 0);
    for (let i: usize = 0; i < bytes; i += 4) {
      const pick = load<i32>(picks + i);
      store<i32>(values + i, pick === NO_PICK ? 0 : load<i32>(centre + 4 * pick));
    }
    finishRow(op, tile, row, values, values);
  }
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
