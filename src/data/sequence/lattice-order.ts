import { carve } from '../../base/slab.ts';
import { END, type Lattice, stateCount } from '../../formats/kaldi/lattice-types.ts';

/** The part of a lattice that lies on a path from its start to a final state. */
export interface LatticeOrder {
  /** The states, each before all that it leads to. */
  readonly states: Int32Array;
  /** By state: the frames before it, or −1 if it is on no such path. */
  readonly times: Int32Array;
  /** On every path. */
  readonly frames: number;
}

const [UNSEEN, OPEN, DEAD, LIVE] = [0, 1, 2, 3];

/** Gives what is wrong, as text, unless the lattice has paths, no cycle, and paths all as long as `aligned`. */
export function orderLattice(lattice: Lattice, aligned?: number): LatticeOrder | string {
  const states = liveStates(lattice);
  if (!states) return 'its lattice has a cycle';
  if (states.length === 0) return 'its lattice is empty: no path leads to a final state';
  const { firstArc, to, firstId, costs } = lattice;
  const times = carve(Int32Array, stateCount(lattice)).fill(-1);
  const isLive = carve(Uint8Array, times.length);
  for (let n = 0; n < states.length; n++) isLive[states[n]] = 1;
  times[lattice.start] = 0;
  let frames = -1;
  for (let n = 0; n < states.length; n++) {
    const state = states[n];
    for (let arc = firstArc[state]; arc < firstArc[state + 1]; arc++) {
      const time = times[state] + firstId[arc + 1] - firstId[arc];
      if (!Number.isFinite(costs[2 * arc])) return `its lattice has a graph cost of ${costs[2 * arc]}`;
      if (to[arc] === END) {
        if (frames >= 0 && time !== frames) return 'the paths through its lattice differ in length';
        frames = time;
      } else if (isLive[to[arc]]) {
        if (times[to[arc]] >= 0 && times[to[arc]] !== time)
          return `the paths to state ${to[arc]} of its lattice differ in length`;
        times[to[arc]] = time;
      }
    }
  }
  if (frames !== (aligned ?? frames)) return `its lattice has ${frames} frames, and its alignment ${aligned}`;
  return { states, times, frames };
}

/** A depth-first search with a stack of its own, as a lattice can be a million states deep. Nothing, on a cycle. */
function liveStates(lattice: Lattice): Int32Array | undefined {
  const { start, firstArc, to } = lattice;
  const marks = carve(Uint8Array, stateCount(lattice));
  const nextArc = carve(Int32Array, firstArc.length);
  nextArc.set(firstArc);
  const order = carve(Int32Array, marks.length);
  let first = order.length;
  const stack = start === END ? [] : [start];
  while (stack.length > 0) {
    const state = stack[stack.length - 1];
    marks[state] = OPEN;
    if (nextArc[state] < firstArc[state + 1]) {
      const next = to[nextArc[state]++];
      if (next === END) continue;
      if (marks[next] === OPEN) return undefined;
      if (marks[next] === UNSEEN) stack.push(next);
      continue;
    }
    stack.pop();
    marks[state] = DEAD;
    for (let arc = firstArc[state]; arc < firstArc[state + 1]; arc++)
      if (to[arc] === END || marks[to[arc]] === LIVE) marks[state] = LIVE;
    if (marks[state] === LIVE) order[--first] = state;
  }
  return order.subarray(first);
}
