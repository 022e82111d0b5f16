// Shares each op's output out among the threads, a tile to a task. A tile's values do not depend on who takes it.
import { attention, attentionGradient, headsOf } from './attention';
import { OpCode, TEAM_ADDRESS } from './codes';
import { ctc } from './ctc';
import { gemm } from './gemm';
import { layerNorm, layerNormGradient } from './layer-norm';
import { Op, segmentCount, Tile } from './records';
import { recur } from './recurrence';
import { collect, columnSum, concat, gather, map, recordLoss, reshape, rowSum, scatter } from './rows';
import { softmax, softmaxCe } from './softmax';
import { depthwise, depthwiseGradient, fold, locate, pool, rotate, spread, unfold } from './time';

export { rehearse } from './gemm';

// Tasks are numbered from the program's start, and three counters chase each other: done ≤ claimed ≤ offered.
const OFFERED: usize = TEAM_ADDRESS;
const CLAIMED: usize = TEAM_ADDRESS + 64;
const DONE: usize = TEAM_ADDRESS + 128;
/** The op on offer, or none once the threads are dismissed, and the number of its first task. */
const OP: usize = TEAM_ADDRESS + 192;
const FIRST_TASK: usize = OP + 4;

/** About 100 µs. That bridges the gap between two ops, which is shorter than a sleeper takes to wake. */
const SPINS = 200000;

/** Runs an op, and gives the next. The caller works too, in its own `tile`. */
export function run(tile: Tile, op: Op): Op | null {
  offer(op, tasksOf(op, op.out.rows));
  work(tile);
  for (let done = atomic.load<i32>(DONE); done !== atomic.load<i32>(OFFERED); done = atomic.load<i32>(DONE)) {
    awaitChange(DONE, done);
  }
  return load<Op>(OP).next;
}

/** The whole life of every other thread. */
export function serve(tile: Tile): void {
  while (true) {
    const seen = atomic.load<i32>(OFFERED);
    if (!work(tile)) return;
    awaitChange(OFFERED, seen);
  }
}

/** Ends `serve` in every thread: each takes one empty task. */
export function dismiss(threads: i32): void {
  offer(null, threads);
}

function offer(op: Op | null, tasks: i32): void {
  const first = atomic.load<i32>(OFFERED);
  store<Op | null>(OP, op);
  store<i32>(FIRST_TASK, first);
  atomic.store<i32>(OFFERED, first + tasks);
  atomic.notify(OFFERED, tasks);
}

/** Takes tasks until none is on offer. False if the thread is dismissed. */
function work(tile: Tile): bool {
  while (true) {
    const task = atomic.load<i32>(CLAIMED);
    const end = atomic.load<i32>(OFFERED);
    if (task === end) return true;
    if (atomic.cmpxchg<i32>(CLAIMED, task, task + 1) !== task) continue;
    // The offer cannot change while one of its tasks is held.
    const op = load<Op | null>(OP);
    if (!op) return false;
    runTask(op, task - load<i32>(FIRST_TASK), tile, 0, op.out.rows);
    if (atomic.add<i32>(DONE, 1) + 1 === end) atomic.notify(DONE, 1);
  }
}

/**
 * Callers may keep nothing across this but their first parameter: on a wait, Node 20's baseline compiler
 * overwrites the last local variable of the function that this is inlined into.
 */
function awaitChange(address: usize, value: i32): void {
  for (let i = 0; i < SPINS; i++) if (atomic.load<i32>(address) !== value) return;
  atomic.wait<i32>(address, value, -1);
}

function parts(size: i32, part: i32): i32 {
  return (size + part - 1) / part;
}

export function tasksOf(op: Op, rows: i32): i32 {
  switch (op.code) {
    case OpCode.Attention:
    case OpCode.AttentionGradient:
      return segmentCount() * headsOf(op);
    case OpCode.Recurrence:
    case OpCode.RecurrenceGradient:
      return min(op.tileRows, segmentCount());
    case OpCode.Ctc:
      return segmentCount();
    default:
      return parts(rows, op.tileRows) * parts(op.out.cols, op.tileCols);
  }
}

/** One of the tasks of the rows from `first` to before `end`. An op whose tasks are segments takes all its rows. */
export function runTask(op: Op, task: i32, tile: Tile, first: i32, end: i32): void {
  const across = parts(op.out.cols, op.tileCols);
  tile.row = first + (task / across) * op.tileRows;
  tile.col = (task % across) * op.tileCols;
  tile.rows = min(op.tileRows, end - tile.row);
  tile.cols = min(op.tileCols, op.out.cols - tile.col);
  switch (op.code) {
    case OpCode.GemmNN:
    case OpCode.GemmNT:
    case OpCode.GemmTN:
      return gemm(op, tile);
    case OpCode.Map:
      return map(op, tile);
    case OpCode.ColumnSum:
      return columnSum(op, tile);
    case OpCode.RowSum:
      return rowSum(op, tile);
    case OpCode.Reshape:
      return reshape(op, tile);
    case OpCode.Gather:
      return gather(op, tile);
    case OpCode.Scatter:
      return scatter(op, tile);
    case OpCode.Collect:
      return collect(op);
    case OpCode.RecordLoss:
      return recordLoss(op);
    case OpCode.Softmax:
      return softmax(op, tile);
    case OpCode.SoftmaxCe:
      return softmaxCe(op, tile);
    case OpCode.Concat:
      return concat(op, tile);
    case OpCode.LayerNorm:
      return layerNorm(op, tile);
    case OpCode.LayerNormGradient:
      return layerNormGradient(op, tile);
    case OpCode.Unfold:
      return unfold(op, tile);
    case OpCode.Fold:
      return fold(op, tile);
    case OpCode.Pool:
      return pool(op, tile);
    case OpCode.Spread:
      return spread(op, tile);
    case OpCode.Depthwise:
      return depthwise(op, tile);
    case OpCode.DepthwiseGradient:
      return depthwiseGradient(op, tile);
    case OpCode.Rotate:
      return rotate(op, tile);
    case OpCode.Locate:
      return locate(op);
    case OpCode.Ctc:
      return ctc(op, task, tile);
    case OpCode.Attention:
      return attention(op, task, tile);
    case OpCode.AttentionGradient:
      return attentionGradient(op, task, tile);
    case OpCode.Recurrence:
    case OpCode.RecurrenceGradient:
      return recur(op, task, tasksOf(op, 0), tile, op.code === OpCode.RecurrenceGradient);
  }
}
