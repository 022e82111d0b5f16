// What the list of runs can do to one.
import { type RunRecord, upToEpoch } from '../../worker/runs/record.ts';
import { saveRun } from '../../worker/runs/saved.ts';
import { commit, replace } from '../graph/history.ts';
import { same } from '../project/changes.ts';
import { useProject } from '../project/store.ts';
import { trainingSettingsOf } from '../project/training-settings.ts';
import { listRun } from '../run/list.ts';
import { networkOf, sharesLayers } from '../run/origin.ts';
import { isActive, unsavedRuns, useRun } from '../run/store.ts';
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
  if (!run.unsaved) await saveRun(renamed);
  change(run.id, { name });
}

/** The room that this makes goes to the runs that could not be stored. */
export async function removeRun({ id, name }: RunRecord): Promise<void> {
  if (!confirm(`Delete “${name}” and its model for good?`)) return;
  const stored = await callWorker((studio) => studio.runs.remove(id, unsavedRuns()));
  for (const other of stored) change(other, { unsaved: undefined });
  useRun.setState(({ runs, record, compared }) => ({
    runs: runs.filter((run) => run.id !== id),
    record: record?.id === id ? undefined : record,
    compared: compared.filter((other) => other !== id),
  }));
}

/**
 * Makes it the current run. The graph follows, as an edit that can be undone, unless it has changes that no run has.
 * An opened model is of no use to another network, so it brings its own even then.
 */
export function chooseRun(record: RunRecord): void {
  const project = useProject.getState();
  const isKept = useRun.getState().runs.some((run) => same(run.project.graph, project.graph));
  const isStranger = record.outcome === 'imported' && !sharesLayers(record, project);
  replace(isKept || isStranger ? networkOf(record) : {}, record);
}

/**
 * Takes up its network, training settings and kernels, as an edit that can be undone, and makes it the current run.
 * The data stays as it is.
 */
export function startFrom(record: RunRecord): void {
  const { compute, seed } = record.project;
  commit({ ...networkOf(record), ...trainingSettingsOf(record.project), compute, seed }, record);
}

/** Makes a run of its own of the best epoch, so that it can be exported, scored and trained on. An epoch has only one. */
export async function takeBest(run: RunRecord, epoch: number): Promise<void> {
  const id = `${run.id}-${epoch}`;
  const name = `${run.name}, epoch ${epoch}`.slice(-MAX_RUN_NAME);
  const record =
    useRun.getState().runs.find((other) => other.id === id) ??
    (await callWorker((studio) =>
      studio.runs.addBest({ ...upToEpoch(run, epoch), id, name, startedAt: Date.now() }, run.id),
    ));
  listRun(record);
  if (!isActive(useRun.getState())) chooseRun(record);
}

function change(id: string, values: Partial<RunRecord>): void {
  const runs = useRun.getState().runs.map((run) => (run.id === id ? { ...run, ...values } : run));
  useRun.setState(({ record }) => ({
    runs,
    record: record?.id === id ? runs.find((run) => run.id === id) : record,
  }));
}
