import { messageOf } from '../../base/errors.ts';
import type { LiveSettings } from '../../train/control.ts';
import type { Project } from '../../train/project.ts';
import { newRecord, type RunRecord } from '../../worker/runs/record.ts';
import { prepareBackend } from '../backend/store.ts';
import { cancelCheck, dataChecked, useCheck } from '../check/store.ts';
import { missingSources, reconnect } from '../data/sources.ts';
import { useProject } from '../project/store.ts';
import { clearProblem, showProblem } from '../shell/notices.ts';
import { callWorker } from '../worker-client.ts';
import { runInWorker } from './in-worker.ts';
import { newRunId, nextRunName } from './list.ts';
import { startOf } from './start.ts';
import { type Phase, useRun } from './store.ts';

export function train(): Promise<void> {
  return whenDataIsReady(() => trainProject('running'));
}

/** Goes on with a run that was stopped or cut off, from its last checkpoint. */
export function resumeRun(record: RunRecord): Promise<void> {
  return whenDataIsReady(async () => {
    const problem = await runInWorker({ ...structuredClone(record), outcome: undefined }, 'running');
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
  useRun.setState({ queue: [] });
  steer('stop', 'stopping');
  cancelCheck();
}

/** The run stays in the list. */
export function reset(): void {
  clearProblem();
  useRun.setState({ record: undefined, compared: [] });
}

export function changeLive(change: LiveSettings): void {
  callWorker((studio) => studio.runs.change(change)).catch(showProblem);
}

/** Trains each project afresh, in turn, and draws them together. One that fails does not hold up the rest. */
export function sweep(queue: readonly { name: string; project: Project }[]): Promise<void> {
  return whenDataIsReady(async () => {
    const problems: string[] = [];
    useRun.setState({ queue, compared: [] });
    while (useRun.getState().queue.length > 0) {
      const [{ name, project }, ...rest] = useRun.getState().queue;
      const record = newRecord(newRunId(), `${nextRunName()} · ${name}`, project);
      useRun.setState(({ compared }) => ({
        phase: 'starting',
        queue: rest,
        compared: [...compared, record.id],
      }));
      const problem = await runInWorker(record, 'running').catch(messageOf);
      if (!problem) continue;
      problems.push(`${record.name}: ${problem}`);
      showProblem(problems.join('\n'));
    }
  });
}

async function whenDataIsReady(work: () => Promise<void>): Promise<void> {
  clearProblem();
  useRun.setState({ phase: 'starting' });
  try {
    if (missingSources().length > 0) await reconnect('requestPermission');
    if ((await dataChecked()) && useRun.getState().phase === 'starting') await work();
  } catch (error) {
    showProblem(error);
  }
  useRun.setState({ phase: 'idle', queue: [] });
  void prepareBackend();
}

async function trainProject(phase: Phase): Promise<void> {
  const project = useProject.getState();
  const { record: current, compared } = useRun.getState();
  const { inheritance } = startOf(project, current, useCheck.getState().result);
  const record = { ...newRecord(newRunId(), nextRunName(), project), from: inheritance && current!.name };
  if (compared.length > 0) useRun.setState({ compared: [...compared, record.id] });
  const problem = await runInWorker(record, phase, inheritance);
  if (problem) showProblem(problem);
}

function steer(command: 'pause' | 'step' | 'resume' | 'stop', phase: Phase): void {
  useRun.setState({ phase });
  callWorker((studio) => studio.runs.steer(command)).catch(showProblem);
}
