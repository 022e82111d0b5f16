// Drives one pass over a corpus, keeping the reader and the device both busy.
import { MAX_STEPS_PER_RUN } from '../backends/backend.ts';
import type { Knobs } from '../backends/ops.ts';
import type { Fill } from '../data/types.ts';
import type { PassName } from '../network/lower.ts';
import type { Engine } from './engine.ts';
import type { Coefficients } from './update-rule.ts';

/** Long enough to hide the cost of a submission; short enough for a prompt pause, and for a GPU's watchdog. */
const SLICE_MS = 80;

/** Validation takes every frame, in order. */
export const IN_ORDER = { shuffleUtterances: false, shuffleFrames: false, dropLastBatch: false };

export const NO_UPDATE: Coefficients = { momentum: 0, step: 0, decay: 0 };

/** The steps for up to `steps` batches of a fill of `count` examples, from `first` on. */
export function stepsOf(
  first: number,
  count: number,
  steps: number,
  size: number,
  rest: Coefficients,
): Knobs[] {
  const length = Math.min(steps, Math.ceil((count - first) / size));
  return Array.from({ length }, (_, i) => {
    const cursor = first + i * size;
    return { ...rest, cursor, rows: Math.min(size, count - cursor) };
  });
}

/** Yields the per-frame results of a few steps at a time. Nothing more is queued while the caller holds back. */
export async function* runPass(
  engine: Engine,
  pass: PassName,
  fills: AsyncGenerator<Fill, void>,
  coefficients: Coefficients,
): AsyncGenerator<Float32Array, void> {
  let stepsPerSlice = 1;
  let queued: Promise<Float32Array> | undefined;
  try {
    let upcoming = fills.next();
    for (let fill = (await upcoming).value; fill; fill = (await upcoming).value) {
      const { count } = fill;
      engine.setFill(fill);
      upcoming = awaitedLater(fills.next());

      for (let first = 0; first < count;) {
        const started = performance.now();
        const steps = stepsOf(first, count, stepsPerSlice, engine.batchSize, coefficients);
        const frames = Math.min(steps.length * engine.batchSize, count - first);
        await engine.run(pass, steps);
        // Waiting for the slice before this one leaves a GPU with work in hand.
        const earlier = queued;
        queued = awaitedLater(engine.results(first, frames));
        const results = await earlier;
        stepsPerSlice = resize(stepsPerSlice, performance.now() - started);
        first += frames;
        if (results) yield results;
      }
    }
    if (queued) yield await queued;
  } finally {
    await fills.return();
  }
}

/** Grows slowly, because on a GPU the time measured is that of the slice before. */
function resize(steps: number, milliseconds: number): number {
  if (milliseconds > 2 * SLICE_MS) return Math.ceil(steps / 2);
  return milliseconds < SLICE_MS / 2 ? Math.min(Math.ceil(steps * 1.5), MAX_STEPS_PER_RUN) : steps;
}

/** Keeps a failure from counting as unhandled in the time before the promise is awaited. */
function awaitedLater<T>(promise: Promise<T>): Promise<T> {
  promise.catch(() => {});
  return promise;
}
