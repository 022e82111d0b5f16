// The open project's runs.
import type { Project } from '../../train/project.ts';
import { newRecord, type RunRecord } from '../../worker/runs/record.ts';
import { loadRecords } from '../../worker/runs/saved.ts';
import { newId, useProjectId } from '../project/id.ts';
import { isActive, useRun } from './store.ts';

export function newRunId(): string {
  return `${useProjectId.getState().id}/${newId()}`;
}

/** A number is never that of a run in the list, whatever has been deleted. */
export function nextRunName(): string {
  const { runs } = useRun.getState();
  const numbers = runs.map(({ name }) => Number(/^Run (\d+)/.exec(name)?.[1] ?? 0));
  return `Run ${Math.max(runs.length, ...numbers) + 1}`;
}

/** Lists a run that has been stored. It becomes the current one, unless another is under way. */
export function listRun(record: RunRecord): void {
  useRun.setState((run) => ({ runs: [...run.runs, record], record: isActive(run) ? run.record : record }));
}

/** Makes a run of a model from elsewhere. `store` hands the record to the worker, which has the model. */
export async function addRun(
  name: string,
  project: Project,
  store: (record: RunRecord) => Promise<RunRecord>,
): Promise<void> {
  listRun(await store({ ...newRecord(newRunId(), name, project), outcome: 'imported' }));
}

/** Goes back to what is stored, which is all that a new worker has. */
export async function reloadRuns(): Promise<void> {
  const runs = await loadRecords(useProjectId.getState().id);
  useRun.setState(({ record }) => ({ runs, record: runs.find(({ id }) => id === record?.id) }));
}
