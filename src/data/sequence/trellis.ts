// A lattice and its reference alignment, in the form that training works on.
import { getOrInsert } from '../../base/lists.ts';
import { carve } from '../../base/slab.ts';
import { END, type Lattice } from '../../formats/kaldi/lattice-types.ts';
import type { TransitionModel } from '../../formats/kaldi/transition-model.ts';
import { orderLattice } from './lattice-order.ts';

/**
 * State 0 is the start, the last state is the one end, and the arcs are in topological order. A slot is a pdf and
 * phone at one frame: it is scored once, however many arcs pass through it.
 */
export interface Trellis {
  /** Multiplies its error, its objective and its number of frames. */
  readonly weight: number;
  readonly states: number;
  readonly from: Int32Array;
  readonly to: Int32Array;
  readonly graphCosts: Float32Array;
  /** Arc a passes through the slots from `slots[firstOfArc[a]]` up to `slots[firstOfArc[a + 1]]`. */
  readonly firstOfArc: Int32Array;
  readonly slots: Int32Array;
  /** Frame t has the slots from `firstSlot[t]` up to `firstSlot[t + 1]`. The first is the reference's. */
  readonly firstSlot: Int32Array;
  /** By slot. */
  readonly pdfs: Int32Array;
  readonly phones: Int32Array;
}

export function framesOf({ firstSlot }: Trellis): number {
  return firstSlot.length - 1;
}

export class TrellisMaker {
  readonly #model: TransitionModel;
  /** By transition-id: the first id that has its pdf and phone. */
  readonly #twin: Int32Array;
  /** By such an id: its latest slot, counted over all lattices so that nothing needs clearing. */
  readonly #latest: Float64Array;
  #slotsBefore = 1;

  constructor(model: TransitionModel) {
    const firsts = new Map<string, number>();
    this.#model = model;
    this.#latest = new Float64Array(model.pdfs.length);
    this.#twin = model.pdfs.map((pdf, id) => getOrInsert(firsts, `${pdf} ${model.phones[id]}`, () => id));
  }

  /** Gives what is wrong, as text, if the lattice cannot be trained on. The alignment's ids must be the model's. */
  make(lattice: Lattice, alignment: Int32Array, weight: number): Trellis | string {
    const order = orderLattice(lattice, alignment.length);
    if (typeof order === 'string') return order;
    const { firstArc, firstId, ids } = lattice;
    const rank = carve(Int32Array, order.times.length);
    const arcs: number[] = [];
    const from = carve(Int32Array, lattice.to.length);
    order.states.forEach((state, n) => {
      rank[state] = n;
      for (let arc = firstArc[state]; arc < firstArc[state + 1]; arc++) {
        if (lattice.to[arc] !== END && order.times[lattice.to[arc]] < 0) continue;
        from[arcs.length] = n;
        arcs.push(arc);
      }
    });

    const [to, graphCosts] = [carve(Int32Array, arcs.length), carve(Float32Array, arcs.length)];
    const firstOfArc = carve(Int32Array, arcs.length + 1);
    // The items of each frame form a linked list. An item holds its transition-id until it has a slot.
    const [items, earlier] = [carve(Int32Array, ids.length), carve(Int32Array, ids.length)];
    const lastOfFrame = carve(Int32Array, alignment.length).fill(-1);
    const idLimit = this.#twin.length;
    for (let n = 0, item = 0; n < arcs.length; firstOfArc[++n] = item) {
      const arc = arcs[n];
      to[n] = lattice.to[arc] === END ? order.states.length : rank[lattice.to[arc]];
      graphCosts[n] = lattice.costs[2 * arc];
      for (let i = firstId[arc], t = order.times[order.states[from[n]]]; i < firstId[arc + 1]; i++, t++) {
        if (ids[i] < 1 || ids[i] >= idLimit)
          return `its lattice has the transition-id ${ids[i]}, but the model's go from 1 to ${idLimit - 1}`;
        items[item] = ids[i];
        earlier[item] = lastOfFrame[t];
        lastOfFrame[t] = item++;
      }
    }
    const graph = {
      states: order.states.length + 1,
      from: from.subarray(0, arcs.length),
      to,
      graphCosts,
      firstOfArc,
    };
    const slots = items.subarray(0, firstOfArc[arcs.length]);
    return { weight, ...graph, slots, ...this.#giveSlots(alignment, slots, earlier, lastOfFrame) };
  }

  #giveSlots(
    alignment: Int32Array,
    items: Int32Array,
    earlier: Int32Array,
    lastOfFrame: Int32Array,
  ): Pick<Trellis, 'firstSlot' | 'pdfs' | 'phones'> {
    const [twin, latest, base] = [this.#twin, this.#latest, this.#slotsBefore];
    const firstSlot = carve(Int32Array, alignment.length + 1);
    const room = carve(Int32Array, alignment.length + items.length);
    let count = 0;
    for (let t = 0; t < alignment.length; firstSlot[++t] = count) {
      latest[(room[count] = twin[alignment[t]])] = base + count++;
      for (let item = lastOfFrame[t]; item >= 0; item = earlier[item]) {
        const id = twin[items[item]];
        if (latest[id] < base + firstSlot[t]) latest[(room[count] = id)] = base + count++;
        items[item] = latest[id] - base;
      }
    }
    this.#slotsBefore += count;
    const [pdfs, phones] = [carve(Int32Array, count), carve(Int32Array, count)];
    for (let slot = 0; slot < count; slot++) {
      pdfs[slot] = this.#model.pdfs[room[slot]];
      phones[slot] = this.#model.phones[room[slot]];
    }
    return { firstSlot, pdfs, phones };
  }
}
