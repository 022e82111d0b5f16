// The best path through states that only lead forwards, in memory that does not grow with the number of frames.
import { withRoom } from '../../base/room.ts';

/** Back pointers that are held at once. With no windows, that is about a minute and a half of speech. */
const MOST_CELLS = 1 << 23;

/** A way on from a state. Its score is a log probability. */
export interface Exit {
  readonly state: number;
  readonly score: number;
}

/** The frames from `first` to before `end`. */
export interface Span {
  readonly first: number;
  readonly end: number;
}

/** Where every path is before its first frame. */
export const START: Exit = { state: 0, score: 0 };

/** Every state may repeat, and is otherwise entered from at most 254 earlier ones. */
export class StateGraph {
  /** By state: which of a frame's scores it takes. */
  readonly emits = [0];
  /** By state: the first frame that it may take, and one past the last. */
  readonly first = [0];
  readonly end = [0];
  /** By state: one past its last arc. */
  readonly arcEnd = [0];
  readonly sources: number[] = [];
  readonly scores: number[] = [];
  /** Where a path may be at its last frame. */
  exits: readonly Exit[] = [];

  add(emits: number, entries: readonly Exit[], { first, end }: Span): number {
    for (const { state, score } of entries) {
      this.sources.push(state);
      this.scores.push(score);
    }
    this.first.push(first);
    this.end.push(end);
    this.arcEnd.push(this.sources.length);
    return this.emits.push(emits) - 1;
  }
}

/**
 * The state at each frame, or nothing if the graph cannot be crossed in so few. A search that outgrows `mostCells`
 * keeps the first half of its best path so far, and starts again from there.
 */
export function bestPath(
  graph: StateGraph,
  frames: number,
  scoreOf: (t: number, state: number) => number,
  mostCells = MOST_CELLS,
): Int32Array | undefined {
  const { first, arcEnd, sources, scores } = graph;
  const { end, furthest } = limitsOf(graph, frames);
  const path = new Int32Array(frames);
  const best = new Float64Array(end.length);
  let pointers = new Uint8Array(0);
  for (let done = 0; done < frames;) {
    const from = done > 0 ? path[done - 1] : START.state;
    // By frame: what is added to a state's number to find its back pointer.
    const offsets: number[] = [];
    let [low, high, cells, t] = [from, from, 0, done];
    best.fill(-Infinity)[from] = 0;
    for (; t < frames && (cells < mostCells || t < done + 2); t++) {
      high = furthest[high];
      offsets.push(cells - low);
      pointers = withRoom(pointers, (cells += high + 1 - low));
      // Downwards, so that a state's sources still have the scores of the frame before.
      for (let state = high, cell = cells - 1; state >= low; state--, cell--) {
        let score = -Infinity;
        if (t >= first[state] && t < end[state]) {
          const firstArc = arcEnd[state - 1];
          let pointer = 0;
          score = best[state];
          for (let arc = firstArc; arc < arcEnd[state]; arc++) {
            const entering = best[sources[arc]] + scores[arc];
            if (entering <= score) continue;
            score = entering;
            pointer = arc - firstArc + 1;
          }
          pointers[cell] = pointer;
        }
        best[state] = score > -Infinity ? score + scoreOf(t, state) : score;
      }
      while (low <= high && best[low] === -Infinity) low++;
      if (low > high) return undefined;
      while (best[high] === -Infinity) high--;
    }
    if (t === frames) for (const { state, score } of graph.exits) best[state] += score;
    let state = low;
    for (let other = low; other <= high; other++) if (best[other] > best[state]) state = other;
    for (let back = t - 1; back >= done; back--) {
      path[back] = state;
      const pointer = pointers[offsets[back - done] + state];
      if (pointer > 0) state = sources[arcEnd[state - 1] + pointer - 1];
    }
    done = t === frames ? t : (done + t) >> 1;
  }
  return frames > 0 ? path : undefined;
}

/** By state: by when it must be left for the rest to fit, and the last state that it or an earlier one leads to. */
function limitsOf(graph: StateGraph, frames: number): { end: Int32Array; furthest: Int32Array } {
  const { arcEnd, sources } = graph;
  const end = new Int32Array(arcEnd.length);
  const furthest = end.map((_, state) => state);
  for (const { state } of graph.exits) end[state] = frames;
  for (let state = end.length - 1; state > 0; state--) {
    end[state] = Math.min(end[state], graph.end[state]);
    for (let arc = arcEnd[state - 1]; arc < arcEnd[state]; arc++) {
      end[sources[arc]] = Math.max(end[sources[arc]], end[state] - 1);
      furthest[sources[arc]] = Math.max(furthest[sources[arc]], state);
    }
  }
  end[START.state] = 0;
  for (let state = 1; state < end.length; state++)
    furthest[state] = Math.max(furthest[state], furthest[state - 1]);
  return { end, furthest };
}
