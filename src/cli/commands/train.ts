import type { Command } from 'commander';
import { replacementFor } from '../../backends/choose.ts';
import { UserError } from '../../base/errors.ts';
import { shellWord } from '../../base/shell.ts';
import type { DataPlan } from '../../data/plan/plan.ts';
import { shapeOf, streamsReadBy } from '../../inference/model.ts';
import { resolveNetwork } from '../../network/analyse.ts';
import { requireStreams } from '../../node/data-options.ts';
import { createNodeHost, type NodeHost } from '../../node/host.ts';
import { withSlashes } from '../../node/specifiers.ts';
import { newestCheckpoint } from '../../train/checkpoint.ts';
import type { Checkpointing } from '../../train/checkpointer.ts';
import { RunControl } from '../../train/control.ts';
import type { Team } from '../../train/feed.ts';
import { unitOf } from '../../train/needs.ts';
import { loadTrainer, openRunData } from '../../train/open-run.ts';
import { PRESETS } from '../../train/presets.ts';
import type { Project } from '../../train/project.ts';
import { changeFrom, withSplitOf } from '../../train/same-run.ts';
import { withEpochs } from '../../train/schedule.ts';
import type { Trainer } from '../../train/trainer.ts';
import { addBackendOptions, type BackendOptions, logBackend, openBackend } from '../backend-options.ts';
import { maySplit, splitFor, withSplitBatch } from '../cluster/batch-split.ts';
import {
  addClusterOptions,
  CLUSTER_OPTIONS,
  type ClusterOptions,
  clusterSettingsOf,
} from '../cluster/settings.ts';
import { JobTeam } from '../cluster/team.ts';
import { addDataOptions } from '../data-options.ts';
import { logPlan, logReport } from '../messages.ts';
import { addModelOptions, addPriorOption } from '../model-options.ts';
import { collect, realNumber, refuseIdle, wholeNumber, widths } from '../options.ts';
import { log, print, showTask } from '../status.ts';
import { addCriterionOptions, withSequenceFiles } from '../train/criterion-options.ts';
import { modelToTune, projectOf, startOf, type ProjectOptions } from '../train/project.ts';
import { readProject, withAbsolutePaths } from '../train/project-file.ts';
import { TrainReport } from '../train/report.ts';
import { RunFolder } from '../train/run-folder.ts';

interface Options extends ProjectOptions, BackendOptions, ClusterOptions {
  readonly overwrite?: boolean;
  readonly resume?: boolean;
  readonly checkpointSeconds: number;
}

/** These say how a run is carried out, and not what it is. */
const RUNNING_OPTIONS = new Set([
  'out',
  'resume',
  'checkpointSeconds',
  'backend',
  'threads',
  ...CLUSTER_OPTIONS,
]);

/** These change a setting or two, and leave the data and the graph as they are. */
const SETTING_OPTIONS = new Set(['epochs', 'seed', 'set']);

/** `timeout` and npm pass a signal on to a process that has already had it. */
const ECHO_MS = 1000;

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
    .option('--resume', 'go on with the run in that folder, from its last checkpoint')
    .option('--checkpoint-seconds <n>', 'the time between checkpoints', realNumber(0, 86_400), 60)
    .option('--initialise-missing', 'draw the parameters that no starting file holds')
    .option(
      '--hidden <widths>',
      "the preset's hidden layers, such as 256,256; a project gets the default preset's graph with them",
      widths(0),
    )
    .option('--epochs <n>', 'the most epochs', wholeNumber(1, 100_000))
    .option('--seed <n>', 'fixes the starting weights and the order of the data', wholeNumber(0, 2 ** 32 - 1))
    .option(
      '--set <path=value>',
      'change any setting of the project, such as update.learningRate=2',
      collect,
    );
  addDataOptions(command.optionsGroup('Data:'), 'train');
  addPriorOption(addModelOptions(command.optionsGroup('A model to fine-tune:')));
  addCriterionOptions(command.optionsGroup('Sequence training:'));
  addClusterOptions(addBackendOptions(command.optionsGroup('Where to train:'), { fallsBack: true }));
  command.action((recipe: string | undefined, options: Options) =>
    train(recipe && withSlashes(recipe), options, command),
  );
}

async function train(recipe: string | undefined, options: Options, command: Command): Promise<void> {
  if (options.resume && options.overwrite) throw new UserError('Give --resume or --overwrite, not both.');
  const isTimed = command.getOptionValueSource('checkpointSeconds') === 'cli';
  refuseIdle(
    '--checkpoint-seconds',
    isTimed && options.jobs,
    'with --jobs, where each round ends with a checkpoint',
  );
  const folder = await RunFolder.open(options.out, Boolean(options.overwrite || options.resume));
  const host = folder.hiddenFrom(createNodeHost(options.threads));
  try {
    const given = Object.keys(options).filter(
      (name) => command.getOptionValueSource(name) === 'cli' && !RUNNING_OPTIONS.has(name),
    );
    const ownProject =
      options.resume && recipe === undefined && given.every((name) => SETTING_OPTIONS.has(name));
    if (ownProject && given.length === 0 && folder.isFinished) return logFinished(options);
    if (ownProject && given.length === 0 && !folder.projectPath)
      throw new UserError(`${options.out} holds no run to resume. Check the path.`);
    await trainIn(folder, ownProject ? folder.projectPath : recipe, options, host);
  } finally {
    host.close();
    folder.close();
  }
}

async function trainIn(
  folder: RunFolder,
  recipe: string | undefined,
  options: Options,
  host: NodeHost,
): Promise<void> {
  const checkpoint = options.resume ? await newestCheckpoint(folder.checkpoints) : undefined;
  if (checkpoint?.isFallback) log('The last checkpoint is damaged, so the one before it is used.');
  const tuned = await modelToTune(recipe, options, host);
  const asked = await withSequenceFiles(await projectOf(recipe, options, host, tuned), options, host);
  if (options.resume && folder.isFinished) return confirmFinished(folder, asked, options);
  const project = checkpoint ? withSplitOf(checkpoint.project, asked) : asked;
  requireStreams(options, streamsReadBy(project.graph));
  const jobs = await clusterSettingsOf(options, project, checkpoint !== undefined);
  const backend = await openBackend(options.backend, host, project.compute);
  const origin = checkpoint ? { checkpoint } : await startOf(project, host, tuned);
  // --data has listed the files already.
  const onPlan = (plan: DataPlan): void => logPlan(options.data ? { ...plan, files: [] } : plan);
  const dataset = await openRunData(project, origin, host, { onPlan, onProgress: showTask });
  logReport(dataset.report);
  const scheduled = withEpochs(project, dataset);

  const cluster = jobs && {
    ...jobs,
    split:
      jobs.split ??
      (maySplit(resolveNetwork(project.graph, shapeOf(dataset)))
        ? splitFor(scheduled, dataset.train.frames, jobs.jobs)
        : 1),
  };
  const followed = withSplitBatch(scheduled, cluster?.split ?? 1);
  if (cluster) log(`Each job takes batches of ${followed.batching.batchSize}.`);
  const trainer = await loadTrainer(followed, origin, dataset, backend);
  const { compute } = trainer;
  await folder.begin({ ...project, frontEnd: dataset.frontEnd, compute }, checkpoint !== undefined, cluster);
  const team =
    cluster && new JobTeam({ ...options, ...cluster }, options.out, { ...followed, compute }, dataset);

  const report = new TrainReport(folder, unitOf(project.graph));
  for (const metrics of checkpoint?.position.epochs ?? []) report.add({ kind: 'epoch', ...metrics });
  const checkpointing: Checkpointing = {
    store: folder.checkpoints,
    seconds: options.checkpointSeconds,
    reconnect: (attempt) => replacementFor(options.backend, attempt, host, logBackend),
    warn: log,
  };
  await runAndSave(trainer, project, folder, report, checkpointing, team);
  backend.dispose();
}

/** A job that is queued again repeats its whole command, and succeeds. Other settings would come to nothing. */
async function confirmFinished(folder: RunFolder, asked: Project, options: Options): Promise<void> {
  const finished = folder.projectPath && (await readProject(folder.projectPath));
  const change = finished && changeFrom(finished, withSplitOf(finished, withAbsolutePaths(asked, '.')));
  if (finished && change === undefined) return logFinished(options);
  throw new UserError(
    `The run in ${options.out} has already finished${change ? `, and with another "${change}"` : ''}. ` +
      `To train its model further, use: train ${shellWord(options.out)} --out NEW_FOLDER. To start again, use --overwrite.`,
  );
}

function logFinished({ out }: Options): void {
  log(`The run in ${out} has already finished.`);
}

/** Whatever happens, a model that has been trained is saved, and before anything is printed to a pipe that may have closed. */
async function runAndSave(
  trainer: Trainer,
  project: Project,
  folder: RunFolder,
  report: TrainReport,
  checkpointing: Checkpointing,
  team?: Team,
): Promise<void> {
  const control = new RunControl();
  const unlisten = (): void => void process.off('SIGINT', stop).off('SIGTERM', stop);
  const stop = (signal: NodeJS.Signals): void => {
    if (control.stopped) return;
    // A later signal finds no listener, and ends the process.
    setTimeout(unlisten, ECHO_MS).unref();
    log('Stopping, to save the model as it stands. Go on later with --resume.');
    process.exitCode = signal === 'SIGINT' ? 130 : 143;
    control.stop();
  };
  process.on('SIGINT', stop).on('SIGTERM', stop);
  const [outcome] = await Promise.allSettled([
    trainer.run(control, (event) => report.add(event), checkpointing, team),
  ]);
  const finished = outcome.status === 'fulfilled' && outcome.value === 'finished';
  if (finished || trainer.hasTrained) await folder.saveModel(await trainer.model(), project);
  else log('No model is written, since no training has been kept.');
  unlisten();
  if (outcome.status === 'rejected') throw outcome.reason;
  if (finished) await folder.checkpoints.remove();
  print(report.summary());
}
