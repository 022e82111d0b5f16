// What a model makes of a stretch of frames, in a form that stays small with thousands of classes.
import type { Backend } from '../backends/backend.ts';
import { rowsOf } from '../base/matrix.ts';
import type { Chunking } from '../data/buffer/planner.ts';
import type { Context, Fill } from '../data/types.ts';
import type { Model } from './model.ts';
import { modelFor } from './output.ts';
import { byFrame, Session } from './session.ts';
import { RANKS, type Trace } from './trace.ts';

export class Tracer {
  readonly context: Context;
  readonly chunking?: Chunking;
  readonly #session: Session;

  constructor(model: Model, backend: Backend) {
    this.#session = new Session(modelFor(model, 'posterior'), backend);
    ({ context: this.context, chunking: this.chunking } = this.#session.reading);
  }

  /** Each stream's frames have the context's rows around them. The first stream's are kept for show. */
  async trace(frames: Fill['frames'], onProgress?: (share: number) => void): Promise<Trace> {
    const { left, right } = this.context;
    const [shown] = frames.values();
    const length = Math.max(0, shown.rows - left - right);
    const classes = new Int32Array(RANKS * length);
    const posteriors = new Float32Array(RANKS * length);
    for await (const output of this.#session.apply(frames)) {
      const { rows, cols, data } = byFrame(output);
      onProgress?.((output.first + rows) / length);
      for (let t = 0, at = RANKS * output.first; t < rows; t++, at += RANKS)
        rank(data.subarray(t * cols, (t + 1) * cols), classes.subarray(at), posteriors.subarray(at));
    }
    const features = rowsOf(shown, left, length);
    return { features: { ...features, data: features.data.slice() }, classes, posteriors };
  }
}

/** Sorts the greatest values into the first `RANKS` places of `best`, which start at zero. */
function rank(values: Float32Array, classes: Int32Array, best: Float32Array): void {
  for (let c = 0; c < values.length; c++) {
    let place = RANKS;
    while (place > 0 && values[c] > best[place - 1]) place--;
    if (place === RANKS) continue;
    best.copyWithin(place + 1, place, RANKS - 1)[place] = values[c];
    classes.copyWithin(place + 1, place, RANKS - 1)[place] = c;
  }
}
