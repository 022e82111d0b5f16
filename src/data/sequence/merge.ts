// Joins examples into one as Kaldi does, and takes such an example apart again.
import { sum } from '../../base/lists.ts';
import { zeros } from '../../base/matrix.ts';
import { contextRows, type DiscriminativeExample } from '../../formats/kaldi/degs.ts';
import { withConstants } from '../../formats/kaldi/examples.ts';
import { emptyLattice, END, type Lattice, stateCount } from '../../formats/kaldi/lattice-types.ts';
import { orderLattice } from './lattice-order.ts';

/** The transition-id of the frames that lie on the context rows between two members. */
const FILLER_ID = 1;

/** The members must agree in weight, context and width, and have lattices that are not empty. */
export function merge(members: readonly DiscriminativeExample[]): DiscriminativeExample {
  const [first] = members;
  const gap = contextRows(first);
  const frames = zeros(
    sum(members.map((member) => member.frames.rows)),
    first.frames.cols + first.constants.length,
  );
  const alignment = new Int32Array(frames.rows - gap).fill(FILLER_ID);
  let row = 0;
  for (const member of members) {
    frames.data.set(withConstants(member).data, row * frames.cols);
    alignment.set(member.alignment, row);
    row += member.frames.rows;
  }
  const filler = fillerOf(gap);
  const parts = [first.lattice];
  for (const member of members.slice(1)) parts.push(filler, member.lattice);
  const lattice = concatenate(parts);
  return { ...first, frames, alignment, lattice, constants: new Float32Array(0) };
}

function fillerOf(frames: number): Lattice {
  const filler = emptyLattice(0, 1, 1, frames);
  filler.firstArc[1] = 1;
  filler.to[0] = END;
  filler.firstId[1] = frames;
  filler.ids.fill(FILLER_ID);
  return filler;
}

/** The final weights of each part become arcs to the start of the next. */
function concatenate(parts: readonly Lattice[]): Lattice {
  const total = (count: (part: Lattice) => number): number => sum(parts.map(count));
  const whole = emptyLattice(
    parts[0].start,
    total(stateCount),
    total(({ to }) => to.length),
    total(({ ids }) => ids.length),
  );
  let [state, arc, id] = [0, 0, 0];
  parts.forEach((part, n) => {
    const states = stateCount(part);
    const next = n + 1 < parts.length ? state + states + parts[n + 1].start : END;
    for (let s = 1; s <= states; s++) whole.firstArc[state + s] = arc + part.firstArc[s];
    for (let a = 0; a < part.to.length; a++) {
      whole.to[arc + a] = part.to[a] === END ? next : state + part.to[a];
      whole.firstId[arc + a + 1] = id + part.firstId[a + 1];
    }
    whole.word.set(part.word, arc);
    whole.costs.set(part.costs, 2 * arc);
    whole.ids.set(part.ids, id);
    [state, arc, id] = [state + states, arc + part.to.length, id + part.ids.length];
  });
  return whole;
}

/** The members of a merged example, without the filler between them. Any other example is its own one member. */
export function separate(example: DiscriminativeExample): DiscriminativeExample[] {
  const { lattice, alignment, frames } = example;
  const order = orderLattice(lattice, alignment.length);
  const gap = contextRows(example);
  if (typeof order === 'string' || gap === 0) return [example];
  const fillers = cutStates(lattice).filter((state) => isFiller(example, state, order.times[state]));
  let [firstState, start, time] = [0, lattice.start, 0];
  return [...fillers, END].map((filler) => {
    const [endState, endTime] =
      filler === END ? [stateCount(lattice), alignment.length] : [filler, order.times[filler]];
    const data = frames.data.subarray(time * frames.cols, (endTime + gap) * frames.cols);
    const member = {
      ...example,
      lattice: slice(lattice, firstState, endState, start),
      alignment: alignment.subarray(time, endTime),
      frames: { rows: endTime + gap - time, cols: frames.cols, data },
    };
    [firstState, start, time] = [filler + 1, lattice.to[lattice.firstArc[filler]], endTime + gap];
    return member;
  });
}

/** The states, in order, that no arc leaps over in either direction: every path goes through them. */
function cutStates({ start, firstArc, to }: Lattice): number[] {
  const count = firstArc.length - 1;
  const leaps = new Int32Array(count + 1);
  for (let state = 0; state < count; state++) {
    for (let arc = firstArc[state]; arc < firstArc[state + 1]; arc++) {
      const next = to[arc] === END ? count : to[arc];
      const [first, end] = next > state ? [state + 1, next] : [next, state + 1];
      leaps[first]++;
      leaps[end]--;
    }
  }
  const cuts: number[] = [];
  for (let state = 0, over = 0; state < count; state++)
    if ((over += leaps[state]) === 0 && state > start) cuts.push(state);
  return cuts;
}

function isFiller(example: DiscriminativeExample, state: number, time: number): boolean {
  const { firstArc, to, word, costs, firstId, ids } = example.lattice;
  const [arc, gap] = [firstArc[state], contextRows(example)];
  const fills = (values: Int32Array): boolean =>
    values.length === gap && values.every((id) => id === FILLER_ID);
  return (
    time > 0 &&
    time + gap < example.alignment.length &&
    firstArc[state + 1] === arc + 1 &&
    to[arc] !== END &&
    word[arc] === 0 &&
    costs[2 * arc] === 0 &&
    fills(ids.subarray(firstId[arc], firstId[arc + 1])) &&
    fills(example.alignment.subarray(time, time + gap))
  );
}

/** The states from `first` up to `end`. Arcs to `end` become final weights. */
function slice(lattice: Lattice, first: number, end: number, start: number): Lattice {
  const [arc, endArc] = [lattice.firstArc[first], lattice.firstArc[end]];
  const id = lattice.firstId[arc];
  return {
    start: start - first,
    firstArc: lattice.firstArc.subarray(first, end + 1).map((value) => value - arc),
    to: lattice.to
      .subarray(arc, endArc)
      .map((state) => (state === end || state === END ? END : state - first)),
    word: lattice.word.subarray(arc, endArc),
    costs: lattice.costs.subarray(2 * arc, 2 * endArc),
    firstId: lattice.firstId.subarray(arc, endArc + 1).map((value) => value - id),
    ids: lattice.ids.subarray(id, lattice.firstId[endArc]),
  };
}
