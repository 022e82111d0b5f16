// Applies an op's epilogue to a row of a tile while that is in the L1 cache.
import { PointwiseCode } from './codes';
import * as each from './elements';
import { Op, Pointwise, Tile } from './records';
import { adam, sgd } from './updates';
import { vectorBytes } from './vector';

/** Passes a row of the tile from `values` through the op's epilogue to its output. `spare` may be overwritten. */
export function finishRow(op: Op, tile: Tile, row: i32, values: usize, spare: usize): void {
  const out = op.out.at(row, tile.col);
  const bytes = vectorBytes(tile.cols);
  let pointwise = op.epilogue;
  if (!pointwise) each.copy(values, out, bytes);
  while (pointwise) {
    const to = pointwise.next ? spare : out;
    apply(pointwise, values, to, bytes, row, tile.col, op.out.cols);
    values = to;
    pointwise = pointwise.next;
  }
}

/** An update is always the last pointwise function, so its `to` is the parameter. */
function apply(
  pointwise: Pointwise,
  from: usize,
  to: usize,
  bytes: usize,
  row: i32,
  col: i32,
  cols: i32,
): void {
  const operand = pointwise.operand ? pointwise.operand.at(row, col) : 0;
  const constant = pointwise.constant;
  switch (pointwise.code) {
    case PointwiseCode.add:
      return each.add(from, to, bytes, operand, constant);
    case PointwiseCode.multiply:
      return each.multiply(from, to, bytes, operand);
    case PointwiseCode.scale:
      return each.scale(from, to, bytes, constant);
    case PointwiseCode.sigmoid:
      return each.sigmoid(from, to, bytes);
    case PointwiseCode.sigmoidDerivative:
      return each.sigmoidDerivative(from, to, bytes, operand);
    case PointwiseCode.tanh:
      return each.tanh(from, to, bytes);
    case PointwiseCode.tanhDerivative:
      return each.tanhDerivative(from, to, bytes, operand);
    case PointwiseCode.relu:
      return each.relu(from, to, bytes);
    case PointwiseCode.reluDerivative:
      return each.reluDerivative(from, to, bytes, operand);
    case PointwiseCode.log:
      return each.log(from, to, bytes);
    case PointwiseCode.logDerivative:
      return each.logDerivative(from, to, bytes, operand);
    case PointwiseCode.dropout:
      return each.dropout(from, to, bytes, row * cols + col, constant, <u32>pointwise.secondConstant);
    case PointwiseCode.clip:
      return each.scale(from, to, bytes, constant / max(sqrt(load<f32>(pointwise.operand.data)), constant));
    case PointwiseCode.divide:
      return each.divide(from, to, bytes, operand);
    case PointwiseCode.equals:
      return each.equals(from, to, bytes, operand);
    case PointwiseCode.max:
      each.copy(from, to, bytes);
      return each.maximum(to, bytes, operand);
    case PointwiseCode.power:
      return each.power(from, to, bytes, constant, pointwise.secondConstant !== 0);
    case PointwiseCode.root:
      return each.root(from, to, bytes, constant);
    case PointwiseCode.gelu:
      return each.gelu(from, to, bytes);
    case PointwiseCode.geluDerivative:
      return each.geluDerivative(from, to, bytes, operand);
    case PointwiseCode.swish:
      return each.swish(from, to, bytes);
    case PointwiseCode.swishDerivative:
      return each.swishDerivative(from, to, bytes, operand);
    case PointwiseCode.track:
      return each.track(from, to, bytes, constant);
    case PointwiseCode.sgd:
      return sgd(pointwise, from, to, bytes, operand);
    case PointwiseCode.adam:
      return adam(pointwise, from, to, bytes, operand, pointwise.secondOperand.at(row, col));
  }
}
