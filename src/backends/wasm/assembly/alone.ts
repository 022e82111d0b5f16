// The kernels for one thread. They need no shared memory and no atomics, and so no special headers.
import { Op, Tile } from './records';
import { runTask, tasksOf } from './team';

/** Computes the rows of an op's output from `first` to before `end`, and gives the next op. */
export function runRows(tile: Tile, op: Op, first: i32, end: i32): Op | null {
  const tasks = end > first ? tasksOf(op, end - first) : 0;
  for (let task = 0; task < tasks; task++) runTask(op, task, tile, first, end);
  return op.next;
}
