import { basename, resolve } from 'node:path';
import type { Command } from 'commander';
import { chooseBackend } from '../../backends/choose.ts';
import { UserError } from '../../base/errors.ts';
import type { FileHost } from '../../base/host.ts';
import { reportText } from '../../data/check/report-text.ts';
import { openDataset } from '../../data/dataset.ts';
import { readParameters, trainable } from '../../exchange/models.ts';
import type { Parameters } from '../../network/initialise.ts';
import { RunControl } from '../../train/control.ts';
import { fineTuningProject } from '../../train/fine-tuning.ts';
import { demandsOf, type Model, startingValues } from '../../train/model.ts';
import {
  DEFAULT_PRESET,
  defaultProject,
  isPreset,
  PRESETS,
  stackGraph,
  streamsOf,
  withPreset,
} from '../../train/presets.ts';
import { parseProject, type Project } from '../../train/project.ts';
import { usesLattices } from '../../train/sequence/criterion.ts';
import { Trainer } from '../../train/trainer.ts';
import {
  addCriterionOptions,
  type CriterionOptions,
  withCriterion,
  withSequenceFiles,
} from '../criterion-options.ts';
import { addDataOptions, applyDataOptions, collect, type DataOptions } from '../data-options.ts';
import { createNodeHost } from '../host.ts';
import { addModelOptions, isModel, type ModelOptions, modelPaths, openModel } from '../model-options.ts';
import { isNervRecipe, projectOfNervRecipe } from '../nerv-recipe.ts';
import { addBackendOptions, wholeNumber, widths, type BackendOptions } from '../options.ts';
import { readRecipe } from '../recipe.ts';
import { RunFolder } from '../run-folder.ts';
import { applySetting } from '../settings.ts';
import { log, logBackend, showTask } from '../status.ts';
import { TrainReport } from '../train-report.ts';

interface Options extends DataOptions, BackendOptions, ModelOptions, CriterionOptions {
  readonly out: string;
  readonly overwrite?: boolean;
  readonly initialiseMissing?: boolean;
  readonly hidden?: number[];
  readonly epochs?: number;
  readonly seed?: number;
  readonly set?: string[];
}

export function register(program: Command): void {
  const command = program
    .command('train')
    .description('train a network; with no data, on the demo corpus')
    .argument(
      '[recipe]',
      `a project .json, a NERV recipe, a model to fine-tune, or a preset: ${Object.keys(PRESETS).join(', ')} (default: the first)`,
    )
    .requiredOption('--out <dir>', 'the folder for the model, the project and the metrics')
    .option('--overwrite', 'replace an earlier run in that folder')
    .option('--initialise-missing', 'draw the parameters that no starting file holds')
    .option('--hidden <widths>', 'the hidden layers of the preset, such as 256,256', widths(0))
    .option('--epochs <n>', 'the most epochs', wholeNumber(1, 100_000))
    .option('--seed <n>', 'fixes the starting weights and the order of the data', wholeNumber(0, 2 ** 32 - 1))
    .option(
      '--set <path=value>',
      'change any setting of the project, such as update.learningRate=2',
      collect,
    );
  addDataOptions(addBackendOptions(addCriterionOptions(addModelOptions(command))), 'train').action(train);
}

async function train(recipe: string | undefined, options: Options): Promise<void> {
  const folder = new RunFolder(options.out, options.overwrite ?? false);
  const host = createNodeHost(options.threads);
  const tuned = await modelToTune(recipe, options, host);
  const project = await withSequenceFiles(await projectOf(recipe, options, host, tuned), options, host);
  const backend = await chooseBackend(options.backend, host);
  logBackend(backend.info);
  const dataset = await openDataset(project.data, project.frontEnd, host, {
    seed: project.seed,
    lattices: usesLattices(project.criterion),
    ...(tuned && demandsOf(tuned)),
    onProgress: showTask,
  });
  log(reportText(dataset.report).trimEnd());
  const trainer = await Trainer.prepare(
    project,
    dataset,
    backend,
    tuned ? startingValues(tuned) : await startOf(project, host),
  );
  await folder.begin({ ...project, frontEnd: dataset.frontEnd });

  const control = new RunControl();
  // A second Ctrl-C finds no listener here, and ends the process.
  process.once('SIGINT', () => {
    log('Stopping, to save the model as it stands.');
    process.exitCode = 130;
    control.stop();
  });
  const report = new TrainReport(folder);
  try {
    await trainer.run(control, (event) => report.add(event));
    console.log(report.summary());
  } finally {
    const model = await trainer.model();
    console.log(`Wrote ${await folder.saveModel(model)}`);
    await folder.saveRecipe(model, project);
    backend.dispose();
  }
}

async function modelToTune(
  recipe: string | undefined,
  options: Options,
  files: FileHost,
): Promise<Model | undefined> {
  if (recipe !== undefined && !isPreset(recipe) && (await isModel(recipe, files))) {
    if (options.hidden) throw new UserError('A model keeps its own layers. Leave out --hidden.');
    return trainable(await openModel(recipe, options, files));
  }
  if (options.featureTransform || options.params)
    throw new UserError(
      `${options.params ? '--params' : '--feature-transform'} goes with a model to fine-tune. Name one.`,
    );
  return undefined;
}

async function startOf({ start }: Project, files: FileHost): Promise<Parameters | undefined> {
  if (start.files.length === 0) return undefined;
  return readParameters(start.files, files, (fraction) =>
    showTask({ task: 'Reading the parameters', fraction }),
  );
}

async function projectOf(
  recipe: string | undefined,
  options: Options,
  files: FileHost,
  tuned?: Model,
): Promise<Project> {
  const preset = recipe === undefined ? DEFAULT_PRESET : isPreset(recipe) && recipe;
  if (!preset && !tuned && (await isNervRecipe(recipe!, files))) {
    if (options.hidden) throw new UserError('A recipe keeps its own layers. Leave out --hidden.');
    return projectOfNervRecipe(recipe!, options, files, (project) => withSettings(project, options));
  }
  const fresh = tuned ? fineTuningProject(tuned, modelPaths(recipe!, options)) : preset && defaultProject();
  const base = fresh ? { ...fresh, name: basename(resolve(options.out)) } : await readRecipe(recipe!);
  // What --data makes of a folder depends on the criterion.
  const set = options.set?.filter((setting) => setting.trimStart().startsWith('criterion'));
  const forLattices = usesLattices(withSettings(base, { ...options, set }).criterion);
  let project = { ...base, ...(await applyDataOptions({ ...options, forLattices }, base, 'train', files)) };
  if (preset) project = withPreset(project, preset, options.hidden);
  else if (options.hidden) project.graph = stackGraph(options.hidden, streamsOf(project.data));
  return withSettings(project, options);
}

function withSettings(project: Project, options: Options): Project {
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
