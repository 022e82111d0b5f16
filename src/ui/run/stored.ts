// What is saved of the runs with their project: which is current, how Train starts, and what a sweep has yet to do.
import { parseProject, type Project } from '../../train/project.ts';
import type { RunRecord } from '../../worker/runs/record.ts';
import { saveRun } from '../../worker/runs/saved.ts';
import { useIntake } from '../data/intake.ts';
import { same } from '../project/changes.ts';
import { useProject } from '../project/store.ts';
import { NO_START } from './origin.ts';
import { type RunState, useRun } from './store.ts';

export interface StoredRuns extends Partial<Pick<RunState, 'before' | 'choice' | 'compared' | 'queue'>> {
  /** The id of the current run. */
  readonly current?: string;
}

/** The first release noted the open model beside the runs, and in the project's `start`. */
interface NotedModel {
  readonly model?: { readonly untrainable: readonly string[] };
}

export function storedRuns({ record, before, choice, compared, queue } = useRun.getState()): StoredRuns {
  return { current: record?.id, before, choice, compared, queue };
}

/** The project and its intake must be in place. */
export function restoreRuns(stored: StoredRuns, runs: readonly RunRecord[]): void {
  const { current, before, choice, compared = [], queue = [] } = stored;
  const withId = (id?: string): RunRecord | undefined => runs.find((run) => run.id === id);
  const reopened = (project: Project): Project => parseProject(project, 'A run of the sweep');
  useRun.setState({
    runs,
    record: withId(current) ?? (current === undefined ? undefined : withId(before)),
    before,
    choice,
    compared: compared.filter((id) => withId(id) ?? queue.some((queued) => queued.id === id)),
    queue: queue.map((queued) => ({ ...queued, project: reopened(queued.project) })),
  });
  adoptNotedModel();
}

function adoptNotedModel(): void {
  const { model, ...intake } = useIntake.getState() as ReturnType<typeof useIntake.getState> & NotedModel;
  const { runs, record } = useRun.getState();
  const { files } = useProject.getState().start;
  const found = runs.findLast((run) => run.outcome === 'imported' && same(run.project.start.files, files));
  if (!model || !found) return;
  const opened = { ...found, untrainable: model.untrainable };
  void saveRun(opened).catch(() => {});
  useRun.setState({
    runs: runs.with(runs.indexOf(found), opened),
    record: record && record !== found ? record : opened,
  });
  useProject.setState({ start: NO_START });
  useIntake.setState(intake, true);
}
