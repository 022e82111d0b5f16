import { messageOf } from '../../base/errors.ts';
import type { LiveSettings } from '../../train/control.ts';
import type { Project } from '../../train/project.ts';
import { newRecord, type RunRecord } from '../../worker/runs/record.ts';
import { prepareBackend } from '../backend/store.ts';
import { cancelCheck, dataChecked } from '../check/store.ts';
import { missingSources, reconnect } from '../data/access.ts';
import { useProject } from '../project/store.ts';
import { clearProblem, showProblem } from '../shell/notices.ts';
import { callWorker } from '../worker-client.ts';
import { runInWorker } from './in-worker.ts';
import { newRunId, nextRunName } from './list.ts';
import { launchNow } from './start-now.ts';
import { makeCurrent, type Phase, useRun } from './store.ts';

let sweeping = false;
let finishData: (() => Promise<void>) | undefined;

/** For data that is still being made. A run begins when `finish` has ended that. */
export function holdUpRuns(finish: () => Promise<void>): void {
  finishData = finish;
}

export function train(): Promise<void> {
  return whenDataIsReady(() => trainProject('running'));
}

/** Goes on with a run that was stopped or cut off, from its last checkpoint, and with its sweep if it had one. */
export function resumeRun(record: RunRecord): Promise<void> {
  if (useRun.getState().queue[0]?.id === record.id) return resumeSweep();
  return whenDataIsReady(async () => {
    const problem = await runInWorker(reopened(record), 'running');
    if (problem) showProblem(problem);
  });
}

/** With no run under way, it begins one and holds it after its first step. */
export function step(): void {
  if (useRun.getState().phase === 'idle') void whenDataIsReady(() => trainProject('paused'));
  else steer('step', 'paused');
}

export function pause(): void {
  steer('pause', 'paused');
}

export function resume(): void {
  steer('resume', 'running');
}

/** It ends a sweep too. */
export function stop(): void {
  if (sweeping) dropQueue();
  steer('stop', 'stopping');
  cancelCheck();
}

/** The run stays in the list. */
export function reset(): void {
  clearProblem();
  makeCurrent(undefined);
}

export function chooseStart(goOn: boolean): void {
  clearProblem();
  useRun.setState(({ record }) => ({ choice: record && { run: record.id, goOn } }));
}

export function changeLive(change: LiveSettings): void {
  void whileSaving(callWorker((studio) => studio.runs.change(change)));
}

/** The page says that it is saving until the worker has stored this change to a run. */
export async function whileSaving(change: Promise<void>): Promise<void> {
  useRun.setState(({ saving }) => ({ saving: saving + 1 }));
  await change.catch(showProblem);
  useRun.setState(({ saving }) => ({ saving: saving - 1 }));
}

/** Trains each project afresh, in turn, and draws them together. */
export function sweep(plan: readonly { name: string; project: Project }[]): Promise<void> {
  return whenDataIsReady(() => {
    const queue = plan.map(({ name, project }) => ({ id: newRunId(), name, ...launchNow(project, true) }));
    useRun.setState({ queue, compared: [] });
    return workThroughQueue();
  });
}

export function resumeSweep(): Promise<void> {
  return whenDataIsReady(workThroughQueue);
}

export function dropQueue(): void {
  useRun.setState({ queue: [] });
}

/** A run that fails does not hold up the rest. One that cannot be stored does, for the rest could not be either. */
async function workThroughQueue(): Promise<void> {
  const problems: string[] = [];
  sweeping = true;
  while (useRun.getState().queue.length > 0) {
    const {
      queue: [{ id, name, project, inheritance }],
      runs,
      compared,
    } = useRun.getState();
    const begun = runs.find((run) => run.id === id);
    const record = begun ? reopened(begun) : newRecord(id, `${nextRunName()} · ${name}`, project);
    useRun.setState({ phase: 'starting', compared: [...new Set([...compared, id])] });
    const problem = !begun?.outcome && (await runInWorker(record, 'running', inheritance).catch(messageOf));
    useRun.setState(({ queue }) => ({ queue: queue.slice(1) }));
    if (!problem) continue;
    problems.push(`${record.name}: ${problem}`);
    showProblem(problems.join('\n'));
    if (useRun.getState().record?.unsaved) return;
  }
}

function reopened(record: RunRecord): RunRecord {
  return { ...structuredClone(record), outcome: undefined };
}

async function whenDataIsReady(work: () => Promise<void>): Promise<void> {
  clearProblem();
  useRun.setState({ phase: 'starting' });
  try {
    if (missingSources().length > 0) await reconnect('requestPermission');
    if (finishData) await finishData();
    if ((await dataChecked()) && useRun.getState().phase === 'starting') await work();
  } catch (error) {
    showProblem(error);
  }
  sweeping = false;
  useRun.setState({ phase: 'idle' });
  void prepareBackend();
}

async function trainProject(phase: Phase): Promise<void> {
  const { project, inheritance, from } = launchNow(useProject.getState());
  const record = { ...newRecord(newRunId(), nextRunName(), project), from };
  const problem = await runInWorker(record, phase, inheritance);
  if (problem) showProblem(problem);
}

function steer(command: 'pause' | 'step' | 'resume' | 'stop', phase: Phase): void {
  useRun.setState({ phase });
  callWorker((studio) => studio.runs.steer(command)).catch(showProblem);
}
