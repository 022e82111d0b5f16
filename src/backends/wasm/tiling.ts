import { roundUp } from '../../base/units.ts';
import type { Op } from '../ops.ts';
import {
  ATTENDING_ROWS,
  MAX_TILE_COLS,
  MAX_TILE_ROWS,
  PANEL,
  RECURRING_ROWS,
  SCRATCH_BYTES,
} from './assembly/codes.ts';

export interface Tiling {
  readonly rows: number;
  readonly cols: number;
}

/** Reading a row of a gemm tile's A, or packing a column of its B, takes about as long as this many results. */
const ROW_COST = 1;
const COLUMN_COST = 4;

/** For an op that takes whole rows. A step may use few of a tensor's rows, and all threads should still get some. */
const MOST_WHOLE_ROWS = 128;

/** The size of the pieces in which an op's output is shared out. It changes the time taken, never the result. */
export function tilingOf(op: Op, threads: number): Tiling {
  const { rows, cols } = op.out;
  if (op.out.kind === 'table' || op.kind === 'locate') return { rows, cols };
  if ('cell' in op) return { rows: threads, cols };
  if (!('epilogue' in op) || 'epsilon' in op)
    return { rows: Math.min(Math.ceil(rows / threads), MOST_WHOLE_ROWS), cols };

  let best = { rows: PANEL, cols: PANEL, cost: Infinity };
  for (const height of evenSplits(rows, MAX_TILE_ROWS, PANEL)) {
    for (const width of evenSplits(cols, MAX_TILE_COLS, 2 * PANEL)) {
      const rounds = Math.ceil((Math.ceil(rows / height) * Math.ceil(cols / width)) / threads);
      const cost = rounds * (height * width + ROW_COST * height + COLUMN_COST * width);
      if (cost < best.cost) best = { rows: height, cols: width, cost };
    }
  }
  return best;
}

/** The sizes, in whole units and up to `most`, that cut `size` into nearly equal parts. Smallest first. */
function evenSplits(size: number, most: number, unit: number): Set<number> {
  const candidates = Array.from({ length: most / unit }, (_, i) => Math.ceil(size / ((i + 1) * unit)));
  return new Set(candidates.map((parts) => roundUp(size / parts, unit)));
}

/** No less than the memory that a thread needs of its own for the op. */
export function scratchBytesOf(op: Op): number {
  const padded = (count: number): number => roundUp(count, 16) + 16;
  const beyond = (floats: number): number => SCRATCH_BYTES + 4 * floats;
  if ('epsilon' in op) return beyond(padded(op.out.cols));
  // The packed weights, and for each segment a state and its product with them.
  if ('cell' in op) return beyond(padded(op.weights.cols) * (padded(op.weights.rows) + 2 * RECURRING_ROWS));
  if (!('heads' in op)) return SCRATCH_BYTES;
  // Three packed matrices and two of sums, and for each query two rows of scores and one of sums.
  const [length, size] = [padded(op.source.rows), padded(op.source.cols / 3 / op.heads)];
  return beyond(5 * length * size + ATTENDING_ROWS * (2 * length + size));
}
