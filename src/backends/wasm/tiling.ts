import { roundUp } from '../../base/units.ts';
import type { Op } from '../ops.ts';
import { MAX_TILE_COLS, MAX_TILE_ROWS, PANEL } from './assembly/codes.ts';

export interface Tiling {
  readonly rows: number;
  readonly cols: number;
}

/** Reading a row of a gemm tile's A, or packing a column of its B, takes about as long as this many results. */
const ROW_COST = 1;
const COLUMN_COST = 4;

/** The size of the pieces in which an op's output is shared out. It changes the time taken, never the result. */
export function tilingOf(op: Op, threads: number): Tiling {
  const { rows, cols } = op.out;
  if (op.out.kind === 'table') return { rows, cols };
  if (!('epilogue' in op)) return { rows: Math.ceil(rows / threads), cols };

  let best = { rows: PANEL, cols: PANEL, cost: Infinity };
  for (const height of evenSplits(rows, MAX_TILE_ROWS)) {
    for (const width of evenSplits(cols, MAX_TILE_COLS)) {
      const rounds = Math.ceil((Math.ceil(rows / height) * Math.ceil(cols / width)) / threads);
      const cost = rounds * (height * width + ROW_COST * height + COLUMN_COST * width);
      if (cost < best.cost) best = { rows: height, cols: width, cost };
    }
  }
  return best;
}

/** The sizes, in whole panels and up to `most`, that cut `size` into nearly equal parts. Smallest first. */
function evenSplits(size: number, most: number): Set<number> {
  const candidates = Array.from({ length: most / PANEL }, (_, i) => Math.ceil(size / ((i + 1) * PANEL)));
  return new Set(candidates.map((parts) => roundUp(size / parts, PANEL)));
}
