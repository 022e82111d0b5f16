// Drives one pass over a corpus, keeping the reader and the device both busy.
import { MAX_STEPS_PER_RUN } from '../backends/backend.ts';
import { awaitedLater, stepsOf, type NextStep } from '../engine/steps.ts';
import type { Fill } from '../data/types.ts';
import type { Results } from '../engine/totals.ts';
import { batchesOf } from '../inference/session.ts';
import { UtteranceVerdicts } from '../inference/utterance-verdicts.ts';
import type { RunControl } from './control.ts';
import type { Engine, PassName } from '../engine/engine.ts';

/** Long enough to hide the cost of a submission; short enough for a prompt pause, and for a GPU's watchdog. */
const SLICE_MS = 80;

/**
 * Yields the per-frame results of a few steps at a time, leaving out the first `skipped` examples. It ends early if
 * `control` is stopped. Before a pause, a stop or a checkpoint, it yields the results of every step that it has begun.
 */
export async function* runPass(
  engine: Engine,
  pass: PassName,
  fills: AsyncGenerator<Fill, void>,
  next: NextStep,
  control: RunControl,
  skipped = 0,
): AsyncGenerator<Float32Array[], void> {
  let stepsPerSlice = 1;
  let queued: Promise<Float32Array[]> | undefined;
  try {
    let upcoming = fills.next();
    for (let fill = (await upcoming).value; fill; fill = (await upcoming).value) {
      const { count } = fill;
      const start = Math.min(skipped, count);
      skipped -= start;
      if (start < count) engine.setFill(fill);
      upcoming = awaitedLater(fills.next());

      for (let first = start; first < count;) {
        if (queued && (control.paused || control.stopped || (control.checkpointWanted && pass === 'train'))) {
          yield await queued;
          queued = undefined;
        }
        if (!(await control.mayContinue(pass === 'train'))) return;

        const started = performance.now();
        const steps = stepsOf(first, count, control.paused ? 1 : stepsPerSlice, engine.batchSize, next);
        const frames = Math.min(steps.length * engine.batchSize, count - first);
        await engine.run(pass, steps);
        // Waiting for the slice before this one leaves a GPU with work in hand.
        const earlier = queued;
        queued = awaitedLater(engine.results(first, frames));
        const results = await earlier;
        if (!control.paused) stepsPerSlice = resize(stepsPerSlice, performance.now() - started);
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

/** A pass of validation that also judges whole utterances. It ends early if `control` is stopped. */
export async function* runUtterancePass(
  engine: Engine,
  fills: AsyncGenerator<Fill, void>,
  control: RunControl,
): AsyncGenerator<Results, void> {
  const verdicts = new UtteranceVerdicts();
  for await (const fill of fills) {
    for await (const scores of batchesOf(engine, fill)) {
      if (!(await control.mayContinue(false))) return;
      verdicts.add(fill, scores);
    }
    yield await engine.results(0, fill.count);
  }
  const { utterances, right } = verdicts.close();
  yield Object.assign([new Float32Array(0)], { utteranceAccuracy: right / utterances });
}
