import { LOG_FLOOR } from '../../constants';
import { knobs, Op, Tile } from './records';
import { exp, multiplyAdd, total, vectorBytes } from './vector';

export function softmaxCe(op: Op, tile: Tile): void {
  for (let row = tile.row; row < tile.row + tile.rows; row++) {
    const results = op.third.at(knobs.cursor + row, 0);
    scoreRow(op.first.at(row, 0), op.second.at(row, 0), op.out.at(row, 0), op.out.cols, results);
  }
}

function scoreRow(scores: usize, targets: usize, error: usize, cols: i32, results: usize): void {
  const bytes = vectorBytes(cols);
  // The row is this thread's alone, so its padding can be set to values that count for nothing.
  for (let i = <usize>cols * 4; i < bytes; i += 4) {
    store<f32>(scores + i, -f32.MAX_VALUE);
    store<f32>(targets + i, 0);
  }

  const top = highest(scores, bytes);
  let sums = f32x4.splat(0);
  let weights = sums;
  for (let i: usize = 0; i < bytes; i += 16) {
    const e = inline.always(exp(f32x4.sub(v128.load(scores + i), top)));
    v128.store(error + i, e);
    sums = f32x4.add(sums, e);
    weights = f32x4.add(weights, v128.load(targets + i));
  }
  const weight = total(weights);
  const scale = f32x4.splat(weight / total(sums));
  const logSum = f32x4.splat(Mathf.log(total(sums)));

  let likelihood = f32x4.splat(0);
  for (let i: usize = 0; i < bytes; i += 16) {
    const t = v128.load(targets + i);
    const logP = f32x4.sub(f32x4.sub(v128.load(scores + i), top), logSum);
    // `pmax` gives its first argument if that is NaN.
    likelihood = multiplyAdd(t, f32x4.pmax(logP, f32x4.splat(<f32>LOG_FLOOR)), likelihood);
    v128.store(error + i, f32x4.sub(f32x4.mul(v128.load(error + i), scale), t));
  }

  const right = find(scores, bytes, top) === find(targets, bytes, highest(targets, bytes));
  store<f32>(results, -total(likelihood));
  store<f32>(results, right ? weight : 0, 4);
  store<f32>(results, weight, 8);
}

/** In every lane. */
function highest(values: usize, bytes: usize): v128 {
  let top = v128.load(values);
  for (let i: usize = 16; i < bytes; i += 16) top = f32x4.pmax(top, v128.load(values + i));
  top = f32x4.pmax(top, v128.shuffle<f32>(top, top, 2, 3, 0, 1));
  return f32x4.pmax(top, v128.shuffle<f32>(top, top, 1, 0, 3, 2));
}

/** The first column that holds `wanted`. */
function find(values: usize, bytes: usize, wanted: v128): i32 {
  for (let i: usize = 0; i < bytes; i += 16) {
    const lanes = i32x4.bitmask(f32x4.eq(v128.load(values + i), wanted));
    if (lanes) return <i32>(i / 4) + ctz(lanes);
  }
  return -1;
}
