// From the arguments of `train` to a project, and the parameters that it starts from.
import { basename, resolve } from 'node:path';
import { UserError } from '../../base/errors.ts';
import type { FileHost } from '../../base/host.ts';
import { taskOf } from '../../data/plan/task.ts';
import type { ImportedModel } from '../../exchange/models.ts';
import { readStart, startFrom, trainable } from '../../exchange/start.ts';
import { applyDataOptions, type DataOptions } from '../../node/data-options.ts';
import { modelPaths } from '../../node/run-files.ts';
import { describeCriterion } from '../../train/criterion.ts';
import { fineTuningProject } from '../../train/fine-tuning.ts';
import type { Start } from '../../train/open-run.ts';
import {
  defaultProject,
  isPreset,
  presetFor,
  stackGraph,
  streamsOf,
  taskOfPreset,
  withLabelsFor,
  withPreset,
} from '../../train/presets.ts';
import { parseProject, type Project } from '../../train/project.ts';
import { logDrop } from '../messages.ts';
import { isModel, type ModelOptions, openModel } from '../model-options.ts';
import { refuseIdle } from '../options.ts';
import { log, showTask } from '../status.ts';
import { type CriterionOptions, withCriterion } from './criterion-options.ts';
import { isNervRecipe, projectOfNervRecipe } from './nerv-recipe.ts';
import { readProject } from './project-file.ts';
import { applySetting } from './settings.ts';

export interface ProjectOptions extends DataOptions, ModelOptions, CriterionOptions {
  readonly out: string;
  readonly initialiseMissing?: boolean;
  readonly hidden?: number[];
  readonly epochs?: number;
  readonly seed?: number;
  readonly set?: string[];
}

export async function modelToTune(
  recipe: string | undefined,
  options: ProjectOptions,
  files: FileHost,
): Promise<ImportedModel | undefined> {
  if (recipe !== undefined && !isPreset(recipe) && (await isModel(recipe, files))) {
    if (options.hidden) throw new UserError('A model keeps its own layers. Leave out --hidden.');
    return openModel(recipe, options, files);
  }
  const { featureTransform, params, acceptGraph, context } = options;
  const flags = { 'feature-transform': featureTransform, params, 'accept-graph': acceptGraph, context };
  // Kaldi's scripts pass an empty value for no transform.
  const [stray] = Object.entries(flags).find(([, value]) => value !== undefined && value !== '') ?? [];
  if (stray) throw new UserError(`--${stray} goes with a model to fine-tune. Name one.`);
  return undefined;
}

export async function startOf(project: Project, files: FileHost, tuned?: ImportedModel): Promise<Start> {
  if (tuned) return startFrom(project, tuned);
  return readStart(project, files, (fraction) => showTask({ task: 'Reading the parameters', fraction }));
}

export async function projectOf(
  recipe: string | undefined,
  options: ProjectOptions,
  files: FileHost,
  tuned?: ImportedModel,
): Promise<Project> {
  const named = recipe !== undefined && isPreset(recipe) ? recipe : undefined;
  const preset = recipe === undefined || named !== undefined;
  if (!preset && !tuned && (await isNervRecipe(recipe!, files))) {
    if (options.hidden) throw new UserError('A recipe keeps its own layers. Leave out --hidden.');
    return projectOfNervRecipe(recipe!, options, files, (project) => withSettings(project, options));
  }
  const fresh = tuned
    ? fineTuningProject(trainable(tuned), modelPaths(recipe!, options))
    : preset && defaultProject();
  if (fresh && fresh.start.initialiseMissing)
    log('The network has no output layer, so one is added for the classes of the data.');
  const base = fresh ? { ...fresh, name: basename(resolve(options.out)) } : await readProject(recipe!);
  // What --data makes of a folder depends on the criterion, and on the use of columns.
  const set = options.set?.filter((setting) => /^\s*(criterion|frontEnd\.columns)/.test(setting));
  const early = withSettings({ ...base, frontEnd: withLabelsFor(named, base.frontEnd) }, { ...options, set });
  const model = tuned && !tuned.foreign ? tuned.model : undefined;
  const context = {
    lattices: describeCriterion(early.criterion).lattices,
    model,
    task: named && taskOfPreset(named),
    onDrop: logDrop,
  };
  let project = { ...base, ...(await applyDataOptions(options, early, 'train', files, context)) };
  if (preset) {
    const { audio } = project.frontEnd;
    project = withPreset(
      project,
      named ?? presetFor(await taskOf(project.data, project.frontEnd, files)),
      options.hidden,
    );
    if (options.featureConfig && audio) project.frontEnd.audio = audio;
  } else if (options.hidden) project.graph = stackGraph(options.hidden, streamsOf(project.data));
  project = withSettings(project, options);
  refuseIdle(
    '--initialise-missing',
    options.initialiseMissing && project.start.files.length === 0,
    'with no files to start from',
  );
  return project;
}

function withSettings(project: Project, options: ProjectOptions): Project {
  const { epochs = project.schedule.epochs, seed = project.seed, set = [] } = options;
  const { initialiseMissing = project.start.initialiseMissing } = options;
  const changed = {
    ...withCriterion(project, options),
    seed,
    schedule: { ...project.schedule, epochs },
    start: { ...project.start, initialiseMissing },
  };
  return parseProject(set.reduce(applySetting, changed), '--set');
}
