// LSTM and GRU. A task packs the weights once, and takes its share of the segments through time together, so that each
// step is a small gemm and no thread waits for another. A row's values do not depend on the company that it keeps.
import { RECURRING_ROWS } from './codes';
import { add, addProduct, clear, copy, sigmoid, tanh } from './elements';
import { multiplyRows } from './gemm';
import { packColumns, packRows, panelBytesFor } from './pack';
import { Op, segmentCount, segmentOf, Tensor, Tile } from './records';
import { lanes, multiplyAdd, ONE, sigmoidOf, tanhOf } from './vector';

/** The gradient's own tensors are null in the forward pass. */
@unmanaged
class Recurring {
  weights: Tensor;
  vector: Tensor | null;
  segments: Tensor;
  gates: Tensor;
  cells: Tensor;
  /** Or the gradient at the output. */
  source: Tensor;
  carried: Tensor;
  productGradient: Tensor | null;
  isGru: i32;
  reversed: i32;
  cellLimit: f32;
}

/** Both passes. The gradient's runs against time. */
export function recur(op: Op, task: i32, tasks: i32, tile: Tile, isGradient: bool): void {
  const args = changetype<Recurring>(op.args);
  const weights = args.weights;
  const depth = isGradient ? weights.cols : weights.rows;
  const cols = isGradient ? weights.rows : weights.cols;
  const passed = args.productGradient ? args.productGradient! : op.out;
  const direction = <bool>args.reversed !== isGradient ? -1 : 1;

  const stride = <usize>(4 * ((weights.cols + 15) & ~15) + 64);
  const rows = tile.scratch;
  const states = rows + 8 * RECURRING_ROWS;
  const sums = states + RECURRING_ROWS * stride;
  const panels = sums + RECURRING_ROWS * stride;
  const panelBytes = panelBytesFor(depth);
  if (isGradient) packRows(weights, 0, cols, 0, depth, panels, panelBytes);
  else packColumns(weights, 0, cols, 0, depth, panels, panelBytes);

  for (let first = task; first < segmentCount(); first += tasks * RECURRING_ROWS) {
    for (let t = 0, count = 1; count > 0; t++) {
      count = listRows(args.segments, first, tasks, t, direction, rows);
      if (t === 0) clear(sums, count * stride);
      else {
        for (let i = 0; i < count; i++)
          copy(passed.at(load<i32>(rows + 8 * i) - direction, 0), states + i * stride, 4 * depth);
        multiplyRows(states, stride, 4, count, panels, panelBytes, depth, cols, sums, stride, false);
      }
      for (let i = 0; i < count; i++) {
        const row = load<i32>(rows + 8 * i);
        const before = t > 0 ? row - direction : -1;
        const after = load<i32>(rows + 8 * i, 4) > 0 ? row + direction : -1;
        const product = sums + i * stride;
        if (isGradient && args.isGru) gruGradient(args, op.out, row, before, product);
        else if (isGradient) lstmGradient(args, op.out, row, before, after, product);
        else if (args.isGru) gru(args, op.out, row, before, product);
        else lstm(args, op.out, row, before, product);
      }
    }
  }
}

/** For each of a task's segments that has a step t, stores its row and how many steps follow. Gives their number. */
function listRows(segments: Tensor, first: i32, tasks: i32, t: i32, direction: i32, to: usize): i32 {
  let count = 0;
  for (let s = first; s < min(segmentCount(), first + tasks * RECURRING_ROWS); s += tasks) {
    const segment = segmentOf(segments, s);
    const left = segment.length - 1 - t;
    if (left < 0) continue;
    store<i32>(to + 8 * count, segment.first + (direction > 0 ? t : left));
    store<i32>(to + 8 * count++, left, 4);
  }
  return count;
}

/** The address of a row, or 0 for the row −1, which `optional` reads as zeros. */
function rowOf(tensor: Tensor | null, row: i32): usize {
  return tensor && row >= 0 ? tensor.at(row, 0) : 0;
}

function optional(row: usize, at: usize): v128 {
  return row ? v128.load(row + at) : f32x4.splat(0);
}

function both(x: usize, y: usize, at: usize): v128 {
  return f32x4.add(v128.load(x + at), v128.load(y + at));
}

function throughSigmoid(gradient: v128, y: v128): v128 {
  return f32x4.mul(f32x4.mul(gradient, y), f32x4.sub(lanes(ONE), y));
}

function throughTanh(gradient: v128, y: v128): v128 {
  return f32x4.mul(gradient, f32x4.sub(lanes(ONE), f32x4.mul(y, y)));
}

function lstm(args: Recurring, out: Tensor, row: i32, earlier: i32, product: usize): void {
  const h = <usize>(4 * out.cols);
  const gates = args.gates.at(row, 0);
  const cells = args.cells.at(row, 0);
  const to = out.at(row, 0);
  const oldCells = rowOf(args.cells, earlier);
  const peepholes = rowOf(args.vector, 0);
  const limit = f32x4.splat(args.cellLimit);
  add(product, product, 4 * h, args.source.at(row, 0), 1);
  if (peepholes && oldCells) {
    addProduct(product, h, peepholes, oldCells);
    addProduct(product + h, h, peepholes + h, oldCells);
  }
  sigmoid(product, gates, 2 * h);
  tanh(product + 2 * h, gates + 2 * h, h);
  for (let i: usize = 0; i < h; i += 16) {
    const fresh = f32x4.mul(v128.load(gates + i), v128.load(gates + 2 * h + i));
    const cell = multiplyAdd(v128.load(gates + h + i), optional(oldCells, i), fresh);
    v128.store(cells + i, f32x4.pmin(f32x4.pmax(cell, f32x4.neg(limit)), limit));
  }
  if (peepholes) addProduct(product + 3 * h, h, peepholes + 2 * h, cells);
  // These two may run on, so they must not write at the end of a tensor's row.
  sigmoid(product + 3 * h, product, h);
  tanh(cells, product + h, h);
  for (let i: usize = 0; i < h; i += 16) {
    const output = v128.load(product + i);
    v128.store(gates + 3 * h + i, output);
    v128.store(to + i, f32x4.mul(output, v128.load(product + h + i)));
  }
}

function lstmGradient(
  args: Recurring,
  out: Tensor,
  row: i32,
  later: i32,
  earlier: i32,
  product: usize,
): void {
  const h = <usize>(4 * args.cells.cols);
  const gradient = args.source.at(row, 0);
  const gates = args.gates.at(row, 0);
  const cells = args.cells.at(row, 0);
  const carried = args.carried.at(row, 0);
  const to = out.at(row, 0);
  const oldCells = rowOf(args.cells, earlier);
  const fromLater = rowOf(args.carried, later);
  const peepholes = rowOf(args.vector, 0);
  const limit = f32x4.splat(args.cellLimit);
  // The row of the product has room for all the gates.
  tanh(cells, product + h, h);
  for (let i: usize = 0; i < h; i += 16) {
    const cell = v128.load(cells + i);
    const squashed = v128.load(product + h + i);
    const output = v128.load(gates + 3 * h + i);
    const atHidden = both(gradient, product, i);
    const atOutput = throughSigmoid(f32x4.mul(atHidden, squashed), output);
    const direct = f32x4.add(throughTanh(f32x4.mul(atHidden, output), squashed), optional(fromLater, i));
    const atCell = v128.andnot(
      multiplyAdd(atOutput, optional(peepholes, 2 * h + i), direct),
      f32x4.ge(f32x4.abs(cell), limit),
    );
    const input = v128.load(gates + i);
    const forget = v128.load(gates + h + i);
    const candidate = v128.load(gates + 2 * h + i);
    const atInput = throughSigmoid(f32x4.mul(atCell, candidate), input);
    const atForget = throughSigmoid(f32x4.mul(atCell, optional(oldCells, i)), forget);
    v128.store(to + i, atInput);
    v128.store(to + h + i, atForget);
    v128.store(to + 2 * h + i, throughTanh(f32x4.mul(atCell, input), candidate));
    v128.store(to + 3 * h + i, atOutput);
    const kept = multiplyAdd(atInput, optional(peepholes, i), f32x4.mul(atCell, forget));
    v128.store(carried + i, multiplyAdd(atForget, optional(peepholes, h + i), kept));
  }
}

function gru(args: Recurring, out: Tensor, row: i32, earlier: i32, product: usize): void {
  const h = <usize>(4 * out.cols);
  const source = args.source.at(row, 0);
  const gates = args.gates.at(row, 0);
  const cells = args.cells.at(row, 0);
  const to = out.at(row, 0);
  const old = rowOf(out, earlier);
  const bias = rowOf(args.vector, 0);
  for (let i: usize = 0; i < 2 * h; i += 16)
    v128.store(gates + i, inline.always(sigmoidOf(both(source, product, i))));
  for (let i: usize = 0; i < h; i += 16) {
    const inner = f32x4.add(v128.load(product + 2 * h + i), v128.load(bias + i));
    const candidate = inline.always(
      tanhOf(multiplyAdd(v128.load(gates + i), inner, v128.load(source + 2 * h + i))),
    );
    const change = f32x4.sub(optional(old, i), candidate);
    v128.store(gates + 2 * h + i, candidate);
    v128.store(cells + i, inner);
    v128.store(cells + h + i, change);
    v128.store(to + i, multiplyAdd(v128.load(gates + h + i), change, candidate));
  }
}

function gruGradient(args: Recurring, out: Tensor, row: i32, later: i32, product: usize): void {
  const h = <usize>(4 * args.carried.cols);
  const gradient = args.source.at(row, 0);
  const gates = args.gates.at(row, 0);
  const cells = args.cells.at(row, 0);
  const carried = args.carried.at(row, 0);
  const to = out.at(row, 0);
  const atProduct = rowOf(args.productGradient, row);
  const fromLater = rowOf(args.carried, later);
  for (let i: usize = 0; i < h; i += 16) {
    const reset = v128.load(gates + i);
    const update = v128.load(gates + h + i);
    const atHidden = f32x4.add(both(gradient, product, i), optional(fromLater, i));
    const kept = f32x4.mul(atHidden, update);
    const atCandidate = throughTanh(f32x4.sub(atHidden, kept), v128.load(gates + 2 * h + i));
    v128.store(to + i, throughSigmoid(f32x4.mul(atCandidate, v128.load(cells + i)), reset));
    v128.store(to + h + i, throughSigmoid(f32x4.mul(atHidden, v128.load(cells + h + i)), update));
    v128.store(to + 2 * h + i, atCandidate);
    v128.store(atProduct + 2 * h + i, f32x4.mul(atCandidate, reset));
    v128.store(carried + i, kept);
  }
  copy(to, atProduct, 2 * h);
}
