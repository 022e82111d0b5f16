// Drives one pass over a corpus, keeping the reader and the device both busy.
import { MAX_STEPS_PER_RUN } from '../backends/backend.ts';
import type { Fill } from '../data/types.ts';
import { awaitedLater, type Engine, type NextStep, type PassName } from '../engine/engine.ts';
import type { ClipVerdict, Results } from '../engine/totals.ts';
import { scoresOf } from '../inference/session.ts';
import { likeliestKeyword, UtteranceVerdicts } from '../inference/utterance-verdicts.ts';
import type { RunControl } from './control.ts';

/** Long enough to hide the cost of a submission; short enough for a prompt pause, and for a GPU's watchdog. */
const SLICE_MS = 80;

/**
 * Yields the results of a few steps at a time, leaving out the first `skipped` frames. It ends early if
 * `control` is stopped. Before a pause, a stop or a checkpoint, it yields the results of every step that it has begun.
 */
export async function* runPass(
  engine: Engine,
  pass: PassName,
  fills: AsyncGenerator<Fill, void>,
  next: NextStep,
  control: RunControl,
  skipped = 0,
): AsyncGenerator<Results, void> {
  let stepsPerSlice = 1;
  let queued: Promise<Results> | undefined;
  try {
    let upcoming = fills.next();
    for (let fill = (await upcoming).value; fill; fill = (await upcoming).value) {
      const batches = engine.batchesOf(fill).filter(({ counted }) => (skipped -= counted) < 0);
      if (batches.length > 0) engine.setFill(fill);
      upcoming = awaitedLater(fills.next());

      for (let done = 0; done < batches.length;) {
        if (queued && (control.paused || control.stopped || (control.checkpointWanted && pass === 'train'))) {
          yield await queued;
          queued = undefined;
        }
        if (!(await control.mayContinue(pass === 'train'))) return;

        const started = performance.now();
        const slice = batches.slice(done, (done += control.paused ? 1 : stepsPerSlice));
        await engine.run(
          pass,
          slice.map((batch) => engine.stepOf(batch, next)),
        );
        // Waiting for the slice before this one leaves a GPU with work in hand.
        const earlier = queued;
        queued = awaitedLater(engine.results(slice));
        const results = await earlier;
        if (!control.paused) stepsPerSlice = resize(stepsPerSlice, performance.now() - started);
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

/** A pass of validation that also judges whole utterances. It ends early if `control` is stopped. `period` is in seconds. */
export async function* runUtterancePass(
  engine: Engine,
  fills: AsyncGenerator<Fill, void>,
  control: RunControl,
  period: number,
): AsyncGenerator<Results, void> {
  const clips: ClipVerdict[] = [];
  const verdicts = new UtteranceVerdicts((_, label, guess, scores, frames) =>
    clips.push({
      label,
      guess,
      seconds: Number((frames * period).toFixed(2)),
      ...likeliestKeyword(scores, frames),
    }),
  );
  for await (const fill of fills) {
    for await (const scores of scoresOf(engine, fill)) {
      if (!(await control.mayContinue(false))) return;
      verdicts.add(fill, scores);
    }
    yield await engine.results(engine.batchesOf(fill));
  }
  const { utterances, right } = verdicts.close();
  yield { frames: 0, tables: [new Float32Array(0)], utteranceAccuracy: right / utterances, clips };
}
