// Has the worker carry out one run, and keeps the store in step with its events.
import { proxy } from 'comlink';
import { type RunEvent, type RunRecord, withEvent } from '../../worker/runs/record.ts';
import type { RunResult } from '../../worker/runs/run.ts';
import type { Inheritance } from '../../worker/runs/service.ts';
import { useBackend } from '../backend/store.ts';
import { showProblem } from '../shell/notices.ts';
import { callWorker } from '../worker-client.ts';
import { allRuns, type Phase, type RunState, useRun, withCompared } from './store.ts';

/**
 * A record that has steps already is resumed. `phase` is the one that follows the start. Gives what went wrong
 * after that, if anything did.
 */
export async function runInWorker(
  first: RunRecord,
  phase: Phase,
  inheritance?: Inheritance,
): Promise<string | undefined> {
  let record = first;
  const { record: current, before: earlier } = useRun.getState();
  const before = current?.unsaved ? earlier : current?.id;
  const becomeCurrent = (run: RunState): Partial<RunState> =>
    run.record?.id === record.id
      ? { record }
      : { record, before, compared: withCompared(run.compared, record.id) };
  // Events travel on a channel of their own, so one may come after the result.
  let listening = true;
  const onEvent = proxy((event: RunEvent) => {
    if (event.kind === 'warning') return showProblem(event.message);
    if (!listening) return;
    record = withEvent(record, event);
    // Until its first step a run has no weights of its own, and the one before stays the current one.
    if (record.latest)
      useRun.setState((run) => ({
        ...becomeCurrent(run),
        phase: run.phase === 'starting' ? phase : run.phase,
      }));
  });
  const { choice } = useBackend.getState();
  const { record: last, problem }: RunResult = await callWorker((studio) => {
    if (first.latest) return studio.runs.resume(first, choice, onEvent);
    const training = studio.runs.train(first, choice, onEvent, inheritance);
    if (phase === 'paused') void studio.runs.steer('step');
    return training;
  }).finally(() => (listening = false));
  record = last;
  if (last.latest) useRun.setState((run) => ({ ...becomeCurrent(run), runs: allRuns({ ...run, record }) }));
  return problem;
}
