// The current run's model, as the worker is asked for it.
import type { Subject } from '../../worker/models/service.ts';
import type { Job } from '../../worker/models/sets.ts';
import { useBackend } from '../backend/store.ts';
import { useCheck } from '../check/store.ts';
import { useProject } from '../project/store.ts';
import { useRun } from './store.ts';

export function currentSubject(): Subject {
  const { id, foreign } = useRun.getState().record!;
  return { run: id, frontEnd: foreign ? useProject.getState().frontEnd : undefined };
}

/** On the data as it is now. A cv set is split off as it was for the run, so that it holds nothing that was trained on. */
export function jobOnData(): Job {
  const { data } = useRun.getState().record!.project;
  const now = useProject.getState();
  const project = { ...now, data: { ...now.data, validation: data.validation } };
  const findings = useCheck.getState().result?.report.findings ?? [];
  const overlapping = findings.filter(({ kind }) => kind === 'also-in-train').map(({ set }) => set);
  return { project, backend: useBackend.getState().choice, overlapping };
}

/** With the run's own settings. A model of earlier data must not go out under the present name. */
export function jobOfRun(): Job {
  const { project } = useRun.getState().record!;
  const now = useProject.getState();
  const sameData = JSON.stringify(project.data.files) === JSON.stringify(now.data.files);
  const { name } = sameData ? now : project;
  return { project: { ...project, name: name || 'model' }, backend: useBackend.getState().choice };
}
