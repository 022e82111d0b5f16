// Recipes and models among the user's files, and what opening one does to the project.
import { create } from 'zustand';
import { messageOf } from '../../base/errors.ts';
import { baseName } from '../../data/files/paths.ts';
import { parseProject, type Project } from '../../train/project.ts';
import type { ImportedRecipe, Recognised } from '../../worker/data/intake.ts';
import type { GraphChoice, OpenedModel, Opening, Proposal } from '../../worker/models/opening.ts';
import { replace } from '../graph/history.ts';
import { useProject } from '../project/store.ts';
import { addRun } from '../run/list.ts';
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
const NO_START: Project['start'] = { files: [], initialiseMissing: false };

export const useOpening = create<ModelOpening>(() => ({ paths: [] }));

export function applyRecognised(found: Recognised): void {
  const { arrivals = [], recipe, model } = useIntake.getState();
  const isNew = (path: string): boolean => arrivals.some((source) => `${path}/`.startsWith(`${source}/`));
  const { recipes, models } = found;
  useIntake.setState({ arrivals: [], offers: { recipes, models } });
  const [first, second] = recipes.filter(isNew);
  if (first && !second) return openRecipe(first);
  if (recipe && found.recipe) return applyDrop(found, following(recipe, found.recipe, found));

  const gone = recipe ?? (model && !useProject.getState().start.files.every((path) => models.includes(path)));
  if (gone) useIntake.setState({ recipe: undefined, model: undefined });
  applyDrop(found, gone ? { start: NO_START, frontEnd: found.drop.frontEnd } : {});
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
  useIntake.setState({ recipe: { path, adopted: false, agreed: false }, model: undefined, stale: true });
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
  useIntake.setState({ recipe: undefined, model: undefined, stale: true });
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

/** The model joins the runs, and the project is set to go on from it with the data that it has. */
async function adopt({ project: own, shape, foreign, untrainable }: OpenedModel): Promise<void> {
  const { name, data, frontEnd, criterion, compute } = useProject.getState();
  const { recipe, stale, drop, model } = useIntake.getState();
  // The front end of a model that was open before says nothing of this one's features.
  const ofData = model?.foreign === false ? drop?.frontEnd : frontEnd;
  const project = parseProject(
    { ...own, name, data, criterion, compute, frontEnd: foreign ? ofData : own.frontEnd },
    'The project',
  );
  await addRun(own.start.files.map(baseName).join(' + ').slice(0, MAX_NAME), project, (record) =>
    callWorker((studio) => studio.models.keep({ ...record, foreign })),
  );
  replace(project);
  useIntake.setState({
    model: { shape, foreign, untrainable },
    recipe: undefined,
    stale: stale || Boolean(recipe),
  });
}

function following(recipe: RecipeInUse, imported: ImportedRecipe, { drop }: Recognised): ProjectChange {
  const { project, ...reading } = imported;
  useIntake.setState({ recipe: { ...recipe, adopted: true, reading } });
  const start = { ...project.start, initialiseMissing: recipe.agreed };
  if (recipe.adopted) return { start };
  takeNetwork(project);
  return { ...project, start, frontEnd: drop.frontEnd };
}

/** As an edit, so that Undo brings back what the user had built. */
function takeNetwork({ graph, criterion, update, schedule, batching, seed }: Project): void {
  replace({ graph, criterion, update, schedule, batching, seed });
}
