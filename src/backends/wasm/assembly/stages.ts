// The element-wise stages. They run on a row of a tile while it is in the L1 cache.
import { StageCode } from './codes';
import { knobs, Op, Tile } from './records';
import { exp, multiplyAdd, vectorBytes } from './vector';

/** Passes a row of the tile from `values` through the op's stages to its output. `spare` may be overwritten. */
export function finishRow(op: Op, tile: Tile, row: i32, values: usize, spare: usize): void {
  const out = op.out.at(row, tile.col);
  const bytes = vectorBytes(tile.cols);
  if (!op.stages) copy(values, out, bytes);
  let stage = op.stages;
  while (stage) {
    const to = stage.next ? spare : out;
    const operand = stage.operand.at(row, tile.col);
    switch (stage.code) {
      case StageCode.Add:
        add(values, operand, to, bytes);
        break;
      case StageCode.Multiply:
        multiply(values, operand, to, bytes);
        break;
      case StageCode.Sigmoid:
        sigmoid(values, to, bytes);
        break;
      case StageCode.SigmoidSlope:
        sigmoidSlope(values, operand, to, bytes);
        break;
      case StageCode.Sgd:
      case StageCode.SgdWithDecay:
        sgd(values, operand, out, bytes, stage.code === StageCode.Sgd ? 0 : knobs.decay);
        break;
    }
    values = to;
    stage = stage.next;
  }
}

// `memory.copy` leaves wasm, and on shared memory moves a word at a time.
function copy(from: usize, to: usize, bytes: usize): void {
  for (let i: usize = 0; i < bytes; i += 16) v128.store(to + i, v128.load(from + i));
}

export function clear(to: usize, bytes: usize): void {
  for (let i: usize = 0; i < bytes; i += 16) v128.store(to + i, f32x4.splat(0));
}

export function add(x: usize, y: usize, to: usize, bytes: usize): void {
  for (let i: usize = 0; i < bytes; i += 16)
    v128.store(to + i, f32x4.add(v128.load(x + i), v128.load(y + i)));
}

function multiply(x: usize, y: usize, to: usize, bytes: usize): void {
  for (let i: usize = 0; i < bytes; i += 16)
    v128.store(to + i, f32x4.mul(v128.load(x + i), v128.load(y + i)));
}

function sigmoid(from: usize, to: usize, bytes: usize): void {
  const one = f32x4.splat(1);
  for (let i: usize = 0; i < bytes; i += 16) {
    const x = v128.load(from + i);
    const e = inline.always(exp(v128.or(x, f32x4.splat(-0.0))));
    v128.store(to + i, f32x4.div(v128.bitselect(e, one, i32x4.shr_s(x, 31)), f32x4.add(one, e)));
  }
}

function sigmoidSlope(error: usize, output: usize, to: usize, bytes: usize): void {
  for (let i: usize = 0; i < bytes; i += 16) {
    const y = v128.load(output + i);
    v128.store(to + i, f32x4.mul(f32x4.mul(v128.load(error + i), y), f32x4.sub(f32x4.splat(1), y)));
  }
}

function sgd(gradient: usize, velocity: usize, parameter: usize, bytes: usize, decay: f32): void {
  const momentum = f32x4.splat(knobs.momentum);
  const step = f32x4.splat(-knobs.step);
  const shrink = f32x4.splat(-decay);
  for (let i: usize = 0; i < bytes; i += 16) {
    const v = multiplyAdd(momentum, v128.load(velocity + i), v128.load(gradient + i));
    const moved = multiplyAdd(step, v, v128.load(parameter + i));
    v128.store(velocity + i, v);
    v128.store(parameter + i, multiplyAdd(shrink, moved, moved));
  }
}
