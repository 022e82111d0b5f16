import { proxy } from 'comlink';
import type { TrainEvent } from '../../train/events.ts';
import { newRecord, type RunRecord, withEvent } from '../../worker/run-record.ts';
import { loadRecord } from '../../worker/saved-run.ts';
import { prepareBackend, useBackend } from '../backend/store.ts';
import { cancelCheck, dataChecked } from '../check/store.ts';
import { missingSources, reconnect } from '../data/sources.ts';
import { useProject } from '../project/store.ts';
import { download } from '../shell/download.ts';
import { clearProblem, showProblem } from '../shell/notices.ts';
import { callWorker } from '../worker-client.ts';
import { differ, type Phase, useRun } from './store.ts';

/** A model that took less than this is quickly made again. */
const PRECIOUS_SECONDS = 120;

let lastExported: RunRecord | undefined;

/** Shows the saved run, which is the one that a new worker exports. */
export async function restoreRun(): Promise<void> {
  useRun.setState({ record: await loadRecord().catch(() => undefined) });
}

export async function train(): Promise<void> {
  if (
    wouldLoseWork() &&
    !confirm('A new run replaces the last model, which you have not exported. Train anyway?')
  )
    return;
  clearProblem();
  useRun.setState({ phase: 'starting' });
  try {
    if (missingSources().length > 0) await reconnect('requestPermission');
    if ((await dataChecked()) && useRun.getState().phase === 'starting') await runInWorker();
  } catch (error) {
    showProblem(error);
  }
  useRun.setState({ phase: 'idle' });
  void prepareBackend();
}

export function pause(): void {
  steer('pause', 'paused');
}

export function resume(): void {
  steer('resume', 'running');
}

export function stop(): void {
  steer('stop', 'stopping');
  cancelCheck();
}

export async function exportModel(): Promise<void> {
  useRun.setState({ exported: 0 });
  const record = useRun.getState().record!;
  const now = useProject.getState();
  // A model of earlier data must not go out under the present name.
  const { name } = differ(record.project, now) ? record.project : now;
  let writing = true;
  const onProgress = proxy((exported: number) => void (writing && useRun.setState({ exported })));
  try {
    const file = await callWorker((studio) => studio.exportModel(onProgress));
    download(file, `${name || 'model'}.nerv`);
    lastExported = record;
  } catch (error) {
    showProblem(error);
  }
  writing = false;
  useRun.setState({ exported: undefined });
}

function wouldLoseWork(): boolean {
  const { record } = useRun.getState();
  if (!record?.latest || record === lastExported) return false;
  const { step, framesPerSecond } = record.latest;
  return (step * record.project.batching.batchSize) / framesPerSecond > PRECIOUS_SECONDS;
}

async function runInWorker(): Promise<void> {
  const project = useProject.getState();
  let record = newRecord(project);
  // Events travel on a channel of their own, so one may come after the result.
  let listening = true;
  const onEvent = proxy((event: TrainEvent) => {
    if (!listening) return;
    record = withEvent(record, event);
    useRun.setState(({ phase }) => ({ record, phase: phase === 'starting' ? 'running' : phase }));
  });
  const { choice } = useBackend.getState();
  const result = await callWorker((studio) => studio.train(project, choice, onEvent)).finally(
    () => (listening = false),
  );
  if (result.record.latest) useRun.setState({ record: result.record });
  if (result.problem) showProblem(result.problem);
}

function steer(command: 'pause' | 'resume' | 'stop', phase: Phase): void {
  useRun.setState({ phase });
  callWorker((studio) => studio.control[command]()).catch(showProblem);
}
