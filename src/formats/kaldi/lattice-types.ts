import { carve } from '../../base/slab.ts';

/** Where a final weight leads. A lattice with no states starts there too. */
export const END = -1;

/** A compact lattice in flat arrays. A state's final weight is its last arc, which has word 0 and leads to `END`. */
export interface Lattice {
  readonly start: number;
  /** State s has the arcs from `firstArc[s]` up to `firstArc[s + 1]`. */
  readonly firstArc: Int32Array;
  readonly to: Int32Array;
  readonly word: Int32Array;
  /** Two for each arc: the graph's, and the acoustic one. */
  readonly costs: Float32Array;
  /** Arc a has the transition-ids, one a frame, from `firstId[a]` up to `firstId[a + 1]`. */
  readonly firstId: Int32Array;
  readonly ids: Int32Array;
}

/** One of these sizes, to be filled in. */
export function emptyLattice(start: number, states: number, arcs: number, ids: number): Lattice {
  return {
    start,
    costs: carve(Float32Array, 2 * arcs),
    firstArc: carve(Int32Array, states + 1),
    to: carve(Int32Array, arcs),
    word: carve(Int32Array, arcs),
    firstId: carve(Int32Array, arcs + 1),
    ids: carve(Int32Array, ids),
  };
}

export function stateCount({ firstArc }: Lattice): number {
  return firstArc.length - 1;
}
