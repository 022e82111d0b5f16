import { LOG_FLOOR } from '../../constants';
import { scale } from './elements';
import { params, Op, Tile } from './records';
import { exp, multiplyAdd, pad, total, vectorBytes } from './vector';

export function softmax(op: Op, tile: Tile): void {
  const bytes = vectorBytes(op.out.cols);
  for (let row = tile.row; row < tile.row + tile.rows; row++) {
    const scores = op.first.at(row, 0);
    const out = op.out.at(row, 0);
    pad(scores, op.out.cols, -f32.MAX_VALUE);
    scale(out, out, bytes, 1 / exponentiate(scores, out, bytes, highest(scores, bytes)));
  }
}

export function softmaxCe(op: Op, tile: Tile): void {
  for (let row = tile.row; row < tile.row + tile.rows; row++) {
    const results = op.third.at(params.cursor + row, 0);
    scoreRow(op.first.at(row, 0), op.second.at(row, 0), op.out.at(row, 0), op.out.cols, results);
  }
}

function scoreRow(scores: usize, targets: usize, gradient: usize, cols: i32, results: usize): void {
  const bytes = vectorBytes(cols);
  pad(scores, cols, -f32.MAX_VALUE);
  pad(targets, cols, 0);

  const top = highest(scores, bytes);
  const sum = exponentiate(scores, gradient, bytes, top);
  let weights = f32x4.splat(0);
  for (let i: usize = 0; i < bytes; i += 16) weights = f32x4.add(weights, v128.load(targets + i));
  const weight = total(weights);
  const share = f32x4.splat(weight / sum);
  const logSum = f32x4.splat(Mathf.log(sum));

  let likelihood = f32x4.splat(0);
  for (let i: usize = 0; i < bytes; i += 16) {
    const t = v128.load(targets + i);
    const logP = f32x4.sub(f32x4.sub(v128.load(scores + i), top), logSum);
    // `pmax` gives its first argument if that is NaN.
    likelihood = multiplyAdd(t, f32x4.pmax(logP, f32x4.splat(<f32>LOG_FLOOR)), likelihood);
    v128.store(gradient + i, f32x4.sub(f32x4.mul(v128.load(gradient + i), share), t));
  }

  const right = find(scores, bytes, top) === find(targets, bytes, highest(targets, bytes));
  store<f32>(results, -total(likelihood));
  store<f32>(results, right ? weight : 0, 4);
  store<f32>(results, weight, 8);
}

/** Stores exp(score − top), and gives the sum. */
export function exponentiate(scores: usize, to: usize, bytes: usize, top: v128): f32 {
  let sums = f32x4.splat(0);
  for (let i: usize = 0; i < bytes; i += 16) {
    const e = inline.always(exp(f32x4.sub(v128.load(scores + i), top)));
    v128.store(to + i, e);
    sums = f32x4.add(sums, e);
  }
  return total(sums);
}

/** In every lane. */
export function highest(values: usize, bytes: usize): v128 {
  let top = v128.load(values);
  for (let i: usize = 16; i < bytes; i += 16) top = f32x4.pmax(top, v128.load(values + i));
  top = f32x4.pmax(top, v128.shuffle<f32>(top, top, 2, 3, 0, 1));
  return f32x4.pmax(top, v128.shuffle<f32>(top, top, 1, 0, 3, 2));
}

/** The first column that holds `wanted`. */
export function find(values: usize, bytes: usize, wanted: v128): i32 {
  for (let i: usize = 0; i < bytes; i += 16) {
    const found = i32x4.bitmask(f32x4.eq(v128.load(values + i), wanted));
    if (found) return <i32>(i / 4) + ctz(found);
  }
  return -1;
}
