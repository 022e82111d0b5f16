// Applies an op's stages to a row of a tile while that is in the L1 cache.
import { StageCode } from './codes';
import * as each from './elements';
import { Op, Stage, Tile } from './records';
import { adam, sgd } from './updates';
import { vectorBytes } from './vector';

/** Passes a row of the tile from `values` through the op's stages to its output. `spare` may be overwritten. */
export function finishRow(op: Op, tile: Tile, row: i32, values: usize, spare: usize): void {
  const out = op.out.at(row, tile.col);
  const bytes = vectorBytes(tile.cols);
  let stage = op.stages;
  if (!stage) each.copy(values, out, bytes);
  while (stage) {
    const to = stage.next ? spare : out;
    apply(stage, values, to, bytes, row, tile.col, op.out.cols);
    values = to;
    stage = stage.next;
  }
}

/** An update is always the last stage, so its `to` is the parameter. */
function apply(stage: Stage, from: usize, to: usize, bytes: usize, row: i32, col: i32, cols: i32): void {
  const operand = stage.operand ? stage.operand.at(row, col) : 0;
  const constant = stage.constant;
  switch (stage.code) {
    case StageCode.add:
      return each.add(from, to, bytes, operand, constant);
    case StageCode.multiply:
      return each.multiply(from, to, bytes, operand);
    case StageCode.scale:
      return each.scale(from, to, bytes, constant);
    case StageCode.sigmoid:
      return each.sigmoid(from, to, bytes);
    case StageCode.sigmoidSlope:
      return each.sigmoidSlope(from, to, bytes, operand);
    case StageCode.tanh:
      return each.tanh(from, to, bytes);
    case StageCode.tanhSlope:
      return each.tanhSlope(from, to, bytes, operand);
    case StageCode.relu:
      return each.relu(from, to, bytes);
    case StageCode.reluSlope:
      return each.reluSlope(from, to, bytes, operand);
    case StageCode.log:
      return each.log(from, to, bytes);
    case StageCode.logSlope:
      return each.logSlope(from, to, bytes, operand);
    case StageCode.dropout:
      return each.dropout(from, to, bytes, row * cols + col, constant, <u32>stage.secondConstant);
    case StageCode.clip:
      return each.scale(from, to, bytes, constant / max(sqrt(load<f32>(stage.operand.data)), constant));
    case StageCode.sgd:
      return sgd(stage, from, to, bytes, operand);
    case StageCode.adam:
      return adam(stage, from, to, bytes, operand, stage.secondOperand.at(row, col));
  }
}
