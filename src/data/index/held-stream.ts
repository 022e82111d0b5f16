// Streams with fewer rows than frames, such as i-vectors: each row holds for several frames, or for all.
import { range } from '../../base/lists.ts';
import { withRoom } from '../../base/room.ts';
import type { Context } from '../types.ts';
import { type FrameStore, NO_CONTEXT, type Rows, type Visit } from './feature-store.ts';

/** The rows of a stream that is not frame for frame with the main one. */
export interface Holding {
  /** Frames to a row, unless every utterance has just one row. */
  readonly period: number;
  /** How many frames a length may be out by. */
  readonly tolerance: number;
}

/** `store` as the frames of `main` see it. One reading serves the whole stream, so that a cut entry is not stretched. */
export function alongside(
  main: FrameStore,
  store: FrameStore,
  utterances: number,
  holding: Holding,
): FrameStore {
  const shared = range(utterances).filter((u) => main.frames(u) > 0 && store.frames(u) > 0);
  if (shared.every((u) => store.frames(u) === 1))
    return new HeldStream(main, store, { ...holding, period: Infinity });
  const fitting = (period: number): number =>
    shared.filter((u) => fits(store.frames(u), main.frames(u), { ...holding, period })).length;
  return fitting(holding.period) > fitting(1) ? new HeldStream(main, store, holding) : store;
}

/** Whether the last frame falls in the last row. */
function fits(rows: number, frames: number, { period, tolerance }: Holding): boolean {
  return (
    Math.ceil((frames - tolerance) / period) <= rows &&
    rows <= Math.max(1, Math.ceil((frames + tolerance) / period))
  );
}

/** Frame t has row ⌊t / period⌋, as in Kaldi's online i-vectors. */
class HeldStream implements FrameStore {
  readonly #main: FrameStore;
  readonly #store: FrameStore;
  readonly #holding: Holding;
  #rows = new Float32Array(0);

  constructor(main: FrameStore, store: FrameStore, holding: Holding) {
    this.#main = main;
    this.#store = store;
    this.#holding = holding;
  }

  has(utterance: number): boolean {
    return this.#store.has(utterance);
  }

  /** Rows that do not fit give their own length, which the check reports. */
  frames(utterance: number): number {
    const [rows, frames] = [this.#store.frames(utterance), this.#main.frames(utterance)];
    if (rows === 0) return 0;
    return fits(rows, frames, this.#holding) ? frames : rows * this.#holding.period;
  }

  width(utterance: number): number {
    return this.#store.width(utterance);
  }

  margin(): Context {
    return NO_CONTEXT;
  }

  read<T extends Rows>(requests: T[], _context: Context, visit: Visit<T>): Promise<void> {
    const stored = requests.map((request) => {
      const { utterance } = request;
      const first = this.#rowOf(utterance, request.first);
      return {
        utterance,
        first,
        count: this.#rowOf(utterance, request.first + request.count - 1) + 1 - first,
        request,
      };
    });
    return this.#store.read(stored, NO_CONTEXT, ({ utterance, first, count, request }, decode) => {
      const width = this.width(utterance);
      const rows = (this.#rows = withRoom(this.#rows, count * width));
      decode(rows.subarray(0, count * width));
      visit(request, (out) => {
        for (let t = 0; t < request.count; t++) {
          const at = (this.#rowOf(utterance, request.first + t) - first) * width;
          out.set(rows.subarray(at, at + width), t * width);
        }
      });
    });
  }

  #rowOf(utterance: number, frame: number): number {
    return Math.min(Math.floor(frame / this.#holding.period), this.#store.frames(utterance) - 1);
  }
}
