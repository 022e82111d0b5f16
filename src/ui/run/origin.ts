// The opened model that the current run descends from. It lies in the browser, as a run, and its file is not read again.
import type { Project } from '../../train/project.ts';
import type { RunRecord } from '../../worker/runs/record.ts';
import { namesIn } from '../graph/model/lineage.ts';
import { same } from '../project/changes.ts';
import { useProject } from '../project/store.ts';
import { rememberLast } from '../remember.ts';
import { hasOutputOf } from './inheritance.ts';
import { type Runs, useRun } from './store.ts';

export const NO_START: Project['start'] = { files: [], initialiseMissing: false };

/** Nothing once the graph has none of its layers, or if the user chose to start afresh on its graph. */
export function openedModel(project: Project, { record, runs, choice }: Runs): RunRecord | undefined {
  if (!record) return undefined;
  const { start } = record.project;
  if (record.outcome === 'imported') {
    const declined = choice?.run === record.id && !choice.goOn;
    return !declined && sharesLayers(record, project) ? record : undefined;
  }
  return runs.findLast(
    (run) =>
      run.outcome === 'imported' && same(run.project.start.files, start.files) && sharesLayers(run, project),
  );
}

/** The project as the worker is given it: with the files of the opened model, and what that asks of the data. */
export function withOrigin(project = useProject.getState(), runs: Runs = useRun.getState()): Project {
  const { record } = runs;
  // A run that was trained on a model's classes still needs them when that model has been deleted.
  const heir =
    record?.outcome !== 'imported' && record?.project.start.demands && sharesLayers(record, project);
  const holder = openedModel(project, runs) ?? (heir ? record : undefined);
  if (!holder) return project;
  const { files, demands } = holder.project.start;
  const classes = hasOutputOf(holder, project) ? demands?.classes : undefined;
  const { frontEnd } = holder.project;
  const isOurs = holder.outcome === 'imported' && !holder.foreign;
  // In the schema's order: the worker compares them as JSON, and would otherwise read the data again for Train.
  const own = {
    classes,
    widths: demands?.widths,
    record: isOurs ? frontEnd : demands?.record,
    vocabularyOf: classes && frontEnd.text && (isOurs ? holder.id : demands?.vocabularyOf),
  };
  return { ...project, start: { ...NO_START, files, demands: own } };
}

/** The one that the opened model's weights were made for, if its file says. */
export function modelFrontEnd(): Project['frontEnd'] | undefined {
  const model = openedModel(useProject.getState(), useRun.getState());
  return model && !model.foreign ? model.project.frontEnd : undefined;
}

/** The record of a run under way is renewed several times a second, so its id stands for it. */
const openedModelFor = rememberLast(
  (project: Project, _run: unknown, runs: Runs['runs'], choice: Runs['choice']) =>
    openedModel(project, { record: useRun.getState().record, runs, choice }),
);

export function useOpenedModel(): RunRecord | undefined {
  const project = useProject();
  return useRun(({ record, runs, choice }) => openedModelFor(project, record?.id, runs, choice));
}

/** What makes a run's network the project's. A model of ours brings the front end that its weights were made for. */
export function networkOf({ project, outcome, foreign }: RunRecord): Partial<Project> {
  const { graph, lineage, start, frontEnd } = project;
  const opened = outcome === 'imported';
  return {
    graph,
    lineage,
    start: opened || start.demands ? NO_START : start,
    ...(opened && !foreign && { frontEnd }),
  };
}

export function sharesLayers(run: RunRecord, project: Project): boolean {
  return namesIn(run.project, project).size > 0;
}
