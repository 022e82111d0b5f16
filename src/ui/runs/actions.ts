// What the list of runs can do to one.
import { type RunRecord, upToEpoch } from '../../worker/runs/record.ts';
import { deleteRun, saveRun } from '../../worker/runs/saved.ts';
import { commit } from '../graph/history.ts';
import { listRun, newRunId } from '../run/list.ts';
import { useRun } from '../run/store.ts';
import { callWorker } from '../worker-client.ts';

export const MAX_RUN_NAME = 200;

export function toggleCompared(id: string): void {
  useRun.setState(({ compared }) => ({
    compared: compared.includes(id) ? compared.filter((other) => other !== id) : [...compared, id],
  }));
}

export async function renameRun(run: RunRecord, name: string): Promise<void> {
  if (!name || name === run.name) return;
  const renamed = { ...run, name };
  await saveRun(renamed);
  const replace = (other: RunRecord): RunRecord => (other.id === run.id ? renamed : other);
  useRun.setState(({ runs, record }) => ({ runs: runs.map(replace), record: record && replace(record) }));
}

export async function removeRun({ id, name }: RunRecord): Promise<void> {
  if (!confirm(`Delete “${name}” and its model for good?`)) return;
  await deleteRun(id);
  useRun.setState(({ runs, record, compared }) => ({
    runs: runs.filter((run) => run.id !== id),
    record: record?.id === id ? undefined : record,
    compared: compared.filter((other) => other !== id),
  }));
}

/**
 * Takes up its network, training settings and kernels, as an edit that can be undone, and makes it the current run.
 * The data stays as it is.
 */
export function startFrom(record: RunRecord): void {
  const { graph, lineage, start, criterion, update, schedule, batching, compute, seed } = record.project;
  commit({ graph, lineage, start, criterion, update, schedule, batching, compute, seed });
  useRun.setState({ record });
}

/** Makes a run of its own of the best epoch, so that it can be exported, judged and trained on. */
export async function takeBest(run: RunRecord, epoch: number): Promise<void> {
  const name = `${run.name}, epoch ${epoch}`.slice(-MAX_RUN_NAME);
  const record = { ...upToEpoch(run, epoch), id: newRunId(), name, startedAt: Date.now() };
  listRun(await callWorker((studio) => studio.runs.addBest(record, run.id)));
}
