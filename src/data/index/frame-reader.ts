import { type Matrix, rowsOf, zeros } from '../../base/matrix.ts';
import { withRoom } from '../../base/room.ts';
import type { Deltas } from '../audio/deltas.ts';
import type { SlidingNorm } from '../audio/sliding.ts';
import type { Context } from '../types.ts';
import { type FrameStore, NO_CONTEXT, type Rows } from './feature-store.ts';

/** Frames to be placed, with their context around them, from row `row` of a matrix on. */
export interface Run extends Rows {
  readonly row: number;
}

/** What the front end does to a stream's stored frames. */
export interface FrameSteps {
  /** CMVN, in place. */
  readonly normalise?: (utterance: number, frames: Float32Array) => void;
  readonly sliding?: SlidingNorm;
  readonly deltas?: Deltas;
}

/** Reads a stream's frames as training sees them: through the front end, and with context rows. */
export class FrameReader {
  readonly width: number;
  readonly storedWidth: number;
  readonly reach: number;
  #store: FrameStore;
  #steps: FrameSteps;
  #input = new Float32Array(0);
  #centred = new Float32Array(0);

  constructor(store: FrameStore, storedWidth: number, steps: FrameSteps = {}) {
    this.#store = store;
    this.#steps = steps;
    this.storedWidth = storedWidth;
    this.reach = (steps.deltas?.reach ?? 0) + (steps.sliding?.left ?? 0);
    this.width = storedWidth * (steps.deltas?.widening ?? 1);
  }

  /** The same front end on other frames. */
  over(store: FrameStore): FrameReader {
    return new FrameReader(store, this.storedWidth, this.#steps);
  }

  /** Context that the store lacks is made of copies of the end frames. `onStored` sees frames before the front end does. */
  async read(
    runs: readonly Run[],
    context: Context,
    out: Float32Array,
    onStored?: (utterance: number, frames: Float32Array) => void,
  ): Promise<void> {
    const { width, storedWidth } = this;
    const { normalise, sliding, deltas } = this.#steps;
    // Kaldi's deltas are those of the bare utterance, whatever context its format could add.
    const storeContext = this.reach > 0 ? NO_CONTEXT : context;
    const requests = runs.map((run) => this.#plan(run, context, storeContext));
    await this.#store.read(
      requests,
      storeContext,
      ({ utterance, first, count, top, start, end, bottom, lead }, decode) => {
        const real = out.subarray(start * width, end * width);
        const size = count * storedWidth;
        let stored = this.reach > 0 ? (this.#input = withRoom(this.#input, size)).subarray(0, size) : real;
        decode(stored);
        onStored?.(utterance, stored);
        normalise?.(this.#store.sourceOf?.(utterance) ?? utterance, stored);
        if (sliding && deltas) {
          this.#centred = withRoom(this.#centred, size);
          sliding.apply(stored, storedWidth, 0, (stored = this.#centred.subarray(0, size)));
        } else sliding?.apply(stored, storedWidth, lead - first, real);
        deltas?.apply(stored, storedWidth, lead - first, real);
        for (let row = top; row < start; row++)
          out.copyWithin(row * width, start * width, (start + 1) * width);
        for (let row = end; row < bottom; row++) out.copyWithin(row * width, (end - 1) * width, end * width);
      },
    );
  }

  #plan(run: Run, context: Context, storeContext: Context): Placement {
    const { reach } = this;
    const margin = this.#store.margin(run.utterance, storeContext);
    const [lowest, highest] = [-margin.left, this.#store.frames(run.utterance) + margin.right];
    const wanted = run.first - context.left;
    const lead = Math.max(wanted, lowest);
    const tail = Math.min(run.first + run.count + context.right, highest);
    const first = Math.max(lead - reach, lowest);
    return {
      utterance: run.utterance,
      first,
      count: Math.min(tail + reach, highest) - first,
      lead,
      top: run.row,
      start: run.row + lead - wanted,
      end: run.row + tail - wanted,
      bottom: run.row + context.left + run.count + context.right,
    };
  }
}

/** The stored rows that a run needs, and the rows of the output: copies, real frames and copies again. */
interface Placement extends Rows {
  /** The frame that goes to row `start`. */
  readonly lead: number;
  readonly top: number;
  readonly start: number;
  readonly end: number;
  readonly bottom: number;
}

/** Places runs of frames one after the other, each with its context. */
export function layOut(parts: readonly Rows[], context: Context): { runs: Run[]; rows: number } {
  let rows = 0;
  const runs = parts.map(({ utterance, first, count }) => {
    const row = rows;
    rows += context.left + count + context.right;
    return { utterance, first, count, row };
  });
  return { runs, rows };
}

/** Reads every stream of a fill. Each has room for `mostRows`, which the next fill takes over. */
export function fillReader(
  streams: ReadonlyMap<string, FrameReader>,
  context: Context,
  mostRows: number,
): (runs: readonly Run[], rows: number) => Promise<Map<string, Matrix>> {
  const rooms = Array.from(streams, ([name, reader]) => ({
    name,
    reader,
    room: zeros(mostRows, reader.width),
  }));
  return async (runs, rows) => {
    for (const { reader, room } of rooms) await reader.read(runs, context, room.data);
    return new Map(rooms.map(({ name, room }) => [name, rowsOf(room, 0, rows)]));
  };
}
