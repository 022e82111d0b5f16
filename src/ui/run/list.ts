// The open project's runs.
import type { RunRecord } from '../../worker/runs/record.ts';
import { loadRecords } from '../../worker/runs/saved.ts';
import { newId, useProjectId } from '../project/id.ts';
import { allRuns, useRun } from './store.ts';
import { restoreRuns, storedRuns } from './stored.ts';

export function newRunId(): string {
  return `${useProjectId.getState().id}/${newId()}`;
}

/** A number is never that of a run in the list, whatever has been deleted. */
export function nextRunName(): string {
  const { runs } = useRun.getState();
  const numbers = runs.map(({ name }) => Number(/^Run (\d+)/.exec(name)?.[1] ?? 0));
  return `Run ${Math.max(runs.length, ...numbers) + 1}`;
}

/** Lists a run that has been stored. */
export function listRun(record: RunRecord): void {
  useRun.setState(({ runs }) => ({ runs: allRuns({ runs, record }) }));
}

/** Goes back to what is stored, which is all that a new worker has. */
export async function reloadRuns(): Promise<void> {
  const runs = await loadRecords(useProjectId.getState().id);
  restoreRuns(storedRuns(), runs);
}
