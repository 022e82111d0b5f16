// The start of the open project, for the views that show it and the press that acts on it.
import { useShallow } from 'zustand/react/shallow';
import { UserError } from '../../base/errors.ts';
import type { Project } from '../../train/project.ts';
import { useCheck, useShape } from '../check/store.ts';
import { useIntake } from '../data/intake.ts';
import { useProject } from '../project/store.ts';
import { rememberLast } from '../remember.ts';
import { type DataFacts, type Launch, launchOf, type Start, startOf } from './start.ts';
import { isActive, type Runs, useRun } from './store.ts';

const startFor = rememberLast(
  (
    project: Project,
    record: Runs['record'],
    runs: Runs['runs'],
    choice: Runs['choice'],
    shape: DataFacts['shape'],
    identity: DataFacts['identity'],
    missing: DataFacts['missing'],
  ) => startOf(project, { record, runs, choice }, { shape, identity, missing }),
);

/** Nothing during a run. */
export function useStart(): Start | undefined {
  const project = useProject();
  const state = useRun(
    useShallow((run) => (isActive(run) ? undefined : ([run.record, run.runs, run.choice] as const))),
  );
  const shape = useShape();
  const identity = useCheck(({ result }) => result?.identity);
  const missing = useIntake(({ recipe }) => recipe?.reading?.missingParameters);
  return state && startFor(project, ...state, shape, identity, missing);
}

/** For when the data has passed its check. Throws what stands in the way. */
export function launchNow(project: Project, afresh = false): Launch {
  const { shape, identity } = useCheck.getState().result!;
  const data = { shape, identity, missing: useIntake.getState().recipe?.reading?.missingParameters };
  const runs = useRun.getState();
  const start = startOf(project, runs, data, afresh);
  const [untrainable] = start.source?.untrainable ?? [];
  if (untrainable) throw new UserError(describeUntrainable(untrainable));
  if (start.faults.length > 0) {
    const note = afresh ? ['Every run of a sweep starts afresh.'] : [];
    throw new UserError([...note, ...start.faults.map(({ message }) => message)].join('\n'));
  }
  return launchOf(project, runs, data, start);
}

export function describeUntrainable(what: string): string {
  return `${what} is not supported in training. Export the model as .nerv to train without it.`;
}
