// A model on frames that arrive in pieces. It keeps as many as the network looks at, and goes over them again.
import { type Matrix, rowsOf, zeros } from '../base/matrix.ts';
import { followedBy } from '../data/audio/live.ts';
import { anywhere } from '../data/buffer/planner.ts';
import type { Context } from '../data/types.ts';
import { partOf, type TraceUpdate } from './trace.ts';
import type { Tracer } from './tracer.ts';

/** The most frames that the network gets on either side, however far it would look. */
export const LIVE_REACH = 200;
/** The newest frames would be taken for an utterance's end, so up to this many wait before they are first given. */
export const LIVE_DELAY = 20;
/** The frames that are kept are gone over only when one in this many is new, which bounds the work for a frame. */
const MOST_PASSES = 20;

export class LiveTracer {
  readonly #tracer: Tracer;
  readonly #stream: string;
  readonly #reach: Context;
  readonly #alignment: number;
  /** The frames from `#start` on, with the context's rows around them. */
  #held?: Matrix;
  #start = 0;
  /** The frames before this had all their look-ahead when they were last given. */
  #settled = 0;
  #given = 0;

  constructor(tracer: Tracer, stream: string) {
    const { margin, alignment } = tracer.chunking ?? anywhere(Infinity);
    [this.#tracer, this.#stream, this.#alignment] = [tracer, stream, alignment];
    this.#reach = { left: Math.min(margin.left, LIVE_REACH), right: Math.min(margin.right, LIVE_REACH) };
  }

  /** A piece has the context's rows around its frames, or no rows at all. Wait for each before giving the next. */
  async add(piece: Matrix): Promise<TraceUpdate> {
    const { left, right } = this.#reach;
    const extra = this.#tracer.context.left + this.#tracer.context.right;
    const held = (this.#held = followedBy(this.#held, piece, extra));
    const [start, settled, given] = [this.#start, this.#settled, this.#given];
    const end = start + held.rows - extra;
    const until = end - Math.min(right, LIVE_DELAY);
    if (until - given < Math.max(1, (end - start) / MOST_PASSES))
      return {
        features: zeros(0, piece.cols),
        classes: new Int32Array(),
        posteriors: new Float32Array(),
        replaced: 0,
      };

    const trace = await this.#tracer.trace(new Map([[this.#stream, held]]));
    // A stride must meet the same frames each time.
    const aligned = (frame: number): number => Math.max(0, frame - (frame % this.#alignment));
    this.#given = until;
    this.#settled = aligned(end - right);
    this.#start = aligned(this.#settled - left);
    this.#held = rowsOf(held, this.#start - start, held.rows - (this.#start - start));
    return { ...partOf(trace, settled - start, until - start), replaced: given - settled };
  }
}
