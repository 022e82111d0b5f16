// Recipes and models among the user's files, and what opening one does to the project.
import { create } from 'zustand';
import { messageOf } from '../../base/errors.ts';
import { baseName } from '../../data/files/paths.ts';
import { parseProject } from '../../train/project.ts';
import type { ImportedRecipe, Recognised } from '../../worker/data/intake.ts';
import type { GraphChoice, OpenedModel, Opening, Proposal } from '../../worker/models/opening.ts';
import { newRecord } from '../../worker/runs/record.ts';
import { replace } from '../graph/history.ts';
import { newLineage } from '../graph/model/lineage.ts';
import { useProject } from '../project/store.ts';
import { trainingSettingsOf } from '../project/training-settings.ts';
import { listRun, newRunId } from '../run/list.ts';
import { modelFrontEnd, networkOf, NO_START, openedModel } from '../run/origin.ts';
import { makeCurrent, useRun } from '../run/store.ts';
import { callWorker, followWorker } from '../worker-client.ts';
import { type RecipeInUse, useIntake } from './intake.ts';
import { applyDrop, type ProjectChange } from './roles.ts';

interface ModelOpening {
  /** The files that were last tried. */
  readonly paths: readonly string[];
  /** The share that is read, while that goes on. */
  readonly progress?: number;
  readonly proposal?: Proposal;
  readonly problem?: string;
}

const MAX_NAME = 100;

export const useOpening = create<ModelOpening>(() => ({ paths: [] }));

export function applyRecognised(found: Recognised): void {
  const { arrivals = [], recipe } = useIntake.getState();
  const isNew = (path: string): boolean => arrivals.some((source) => `${path}/`.startsWith(`${source}/`));
  const { recipes, models } = found;
  useIntake.setState({ arrivals: [], offers: { recipes, models } });
  const [first, second] = recipes.filter(isNew);
  if (first && !second) return openRecipe(first);
  if (recipe && found.recipe) return applyDrop(found, following(recipe, found.recipe, found));

  // An opened model is a run, and outlasts its file. A recipe does not.
  if (recipe) useIntake.setState({ recipe: undefined });
  applyDrop(found, recipe ? { start: NO_START, frontEnd: found.drop.frontEnd } : {});
  const added = found.drop.files.filter(({ path }) => isNew(path));
  if (added.length === 0 || !added.every(({ path, role }) => role === 'ignored' && models.includes(path)))
    return;
  // Only reading tells a Kaldi model that holds a network from one that merely goes with alignments.
  const doubtful = added.some(({ format }) => format === 'transition-model');
  void openModel(added.map(({ path }) => path)).then(
    () => doubtful && useOpening.setState({ problem: undefined }),
  );
}

export function openRecipe(path: string): void {
  useOpening.setState({ paths: [] }, true);
  useIntake.setState({ recipe: { path, adopted: false, agreed: false }, stale: true });
}

export function agreeToInitialise(agreed: boolean): void {
  useIntake.setState(({ recipe }) => ({ recipe: { ...recipe!, agreed } }));
  useProject.setState(({ start }) => ({ start: { ...start, initialiseMissing: agreed } }));
}

/** The graph and the settings stay. The files are taken for what they seem, and training starts afresh. */
export function closeOpened(): void {
  const { drop } = useIntake.getState();
  const project = { ...useProject.getState(), start: NO_START, frontEnd: drop?.frontEnd };
  useProject.setState(parseProject(project, 'The project'), true);
  useIntake.setState({ recipe: undefined, stale: true });
  if (openedModel(useProject.getState(), useRun.getState())) makeCurrent(undefined);
}

export async function openModel(paths: readonly string[], choice: GraphChoice = {}): Promise<void> {
  const tried = [...paths];
  const publish = (state: Omit<ModelOpening, 'paths'>): void => {
    if (useOpening.getState().paths === tried) useOpening.setState({ paths: tried, ...state }, true);
  };
  useOpening.setState({ paths: tried, progress: 0, problem: undefined });
  try {
    const opening = await followWorker<number, Opening>(
      (progress) => publish({ progress }),
      (studio, onProgress) => studio.models.open(tried, choice, onProgress),
    );
    if (useOpening.getState().paths !== tried) return;
    if ('project' in opening) await adopt(opening);
    publish('proposal' in opening ? opening : {});
  } catch (error) {
    publish({ problem: messageOf(error) });
  }
}

/** The model becomes the current run, and the project takes up its network, with the data that it has. */
async function adopt({ project: own, graph, foreign, untrainable, split }: OpenedModel): Promise<void> {
  const { name, data: present, frontEnd, criterion, compute } = useProject.getState();
  // Split as it was for the model, the same data gives a cv set that the model has not seen.
  const data = split ? { ...present, validation: { ...split, format1: false } } : present;
  const { recipe, drop } = useIntake.getState();
  // The front end of a model that was open before says nothing of this one's features.
  const ofData = modelFrontEnd() ? drop?.frontEnd : frontEnd;
  const lineage = newLineage(own.graph);
  const project = parseProject(
    { ...own, lineage, name, data, criterion, compute, frontEnd: foreign ? ofData : own.frontEnd },
    'The project',
  );
  const title = own.start.files.map(baseName).join(' + ').slice(0, MAX_NAME);
  const record = await callWorker((studio) =>
    studio.models.keep({
      ...newRecord(newRunId(), title, project),
      outcome: 'imported',
      foreign,
      untrainable,
    }),
  );
  listRun(record);
  // An output layer that was added is none of the model's, and so has no weights there.
  const identities = Object.entries(newLineage(graph)).map(([id, fresh]) => [id, lineage[id] ?? fresh]);
  const network = { ...networkOf(record), graph, lineage: Object.fromEntries(identities) };
  replace({ ...network, data, frontEnd: project.frontEnd, ...trainingSettingsOf(project) }, record);
  if (recipe) useIntake.setState({ recipe: undefined, stale: true });
}

function following(recipe: RecipeInUse, imported: ImportedRecipe, { drop }: Recognised): ProjectChange {
  const { project, ...reading } = imported;
  useIntake.setState({ recipe: { ...recipe, adopted: true, reading } });
  const start = { ...project.start, initialiseMissing: recipe.agreed };
  if (recipe.adopted) return { start };
  // As an edit, so that Undo brings back what the user had built.
  replace({ graph: project.graph, seed: project.seed, ...trainingSettingsOf(project) });
  return { ...project, start, frontEnd: drop.frontEnd };
}
