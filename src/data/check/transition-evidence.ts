/** Fewer repeats than this say nothing either way. */
const ENOUGH_RUNS = 6;
/** A state has at most four arcs in Kaldi's usual topologies, and their ids follow one another. */
const MAX_ARC_DISTANCE = 3;

/**
 * Tells transition-ids from classes without a model. A state that lasts several frames repeats the id of its
 * self-loop, and has one frame of a slightly higher id, its exit, just before that or (unreordered) just after.
 */
export class TransitionEvidence {
  #runs = 0;
  #exitBefore = 0;
  #exitAfter = 0;
  #hasZero = false;

  add(labels: Int32Array): void {
    for (let start = 0, end = 1; start < labels.length; start = end++) {
      const label = labels[start];
      while (end < labels.length && labels[end] === label) end++;
      if (label === 0) this.#hasZero = true;
      if (end - start < 2) continue;
      this.#runs++;
      if (isExit(labels, start - 1, -1, label)) this.#exitBefore++;
      if (isExit(labels, end, 1, label)) this.#exitAfter++;
    }
  }

  /** Nothing if the labels so far leave it open. */
  get looksLikeTransitionIds(): boolean | undefined {
    if (this.#hasZero) return false;
    if (this.#runs < ENOUGH_RUNS) return undefined;
    const share = Math.max(this.#exitBefore, this.#exitAfter) / this.#runs;
    return share > 0.9 ? true : share < 0.5 ? false : undefined;
  }
}

function isExit(labels: Int32Array, at: number, direction: number, loop: number): boolean {
  return labels[at] > loop && labels[at] <= loop + MAX_ARC_DISTANCE && labels[at + direction] !== labels[at];
}
