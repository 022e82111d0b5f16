import { basename, resolve } from 'node:path';
import type { Command } from 'commander';
import { chooseBackend } from '../../backends/choose.ts';
import type { FileHost } from '../../base/host.ts';
import { formatCount, formatDuration, formatPercent } from '../../base/units.ts';
import { reportText } from '../../data/check/report-text.ts';
import { openDataset } from '../../data/dataset.ts';
import { RunControl } from '../../train/control.ts';
import type { EpochMetrics, TrainEvent } from '../../train/events.ts';
import { DEFAULT_HIDDEN, defaultProject, stackGraph, streamsOf } from '../../train/presets.ts';
import { parseProject, type Project } from '../../train/project.ts';
import { Trainer } from '../../train/trainer.ts';
import { addDataOptions, applyDataOptions, collect, type DataOptions } from '../data-options.ts';
import { createNodeHost } from '../host.ts';
import { addBackendOptions, wholeNumber, widths, type BackendOptions } from '../options.ts';
import { readRecipe } from '../recipe.ts';
import { RunFolder } from '../run-folder.ts';
import { applySetting } from '../settings.ts';
import { log, logBackend, showStatus, showTask } from '../status.ts';

interface Options extends DataOptions, BackendOptions {
  readonly out: string;
  readonly overwrite?: boolean;
  readonly hidden?: number[];
  readonly epochs?: number;
  readonly seed?: number;
  readonly set?: string[];
}

export function register(program: Command): void {
  const command = program
    .command('train')
    .description('train a network; with no data, on the demo corpus')
    .argument('[recipe]', 'a project .json (default: two sigmoid layers, fitted to the data)')
    .requiredOption('--out <dir>', 'the folder for the model, the project and the metrics')
    .option('--overwrite', 'replace an earlier run in that folder')
    .option('--hidden <widths>', 'use sigmoid layers of these widths, such as 256,256', widths(0))
    .option('--epochs <n>', 'the most epochs', wholeNumber(1, 100_000))
    .option('--seed <n>', 'fixes the starting weights and the order of the data', wholeNumber(0, 2 ** 32 - 1))
    .option(
      '--set <path=value>',
      'change any setting of the project, such as update.learningRate=2',
      collect,
    );
  addDataOptions(addBackendOptions(command), 'train').action(train);
}

async function train(recipe: string | undefined, options: Options): Promise<void> {
  const folder = new RunFolder(options.out, options.overwrite ?? false);
  const host = createNodeHost(options.threads);
  const project = await projectOf(recipe, options, host);
  const backend = await chooseBackend(options.backend, host);
  logBackend(backend.info);
  const dataset = await openDataset(project.data, project.frontEnd, host, {
    seed: project.seed,
    onProgress: showTask,
  });
  log(reportText(dataset.report).trimEnd());
  const trainer = await Trainer.prepare(project, dataset, backend);
  await folder.begin({ ...project, frontEnd: dataset.frontEnd });

  const control = new RunControl();
  // A second Ctrl-C finds no listener here, and ends the process.
  process.once('SIGINT', () => {
    log('Stopping, to save the model as it stands.');
    process.exitCode = 130;
    control.stop();
  });
  try {
    await trainer.run(control, (event) => report(event, folder));
  } finally {
    console.log(`Wrote ${await folder.saveModel(await trainer.model())}`);
    backend.dispose();
  }
}

async function projectOf(recipe: string | undefined, options: Options, files: FileHost): Promise<Project> {
  const base = recipe
    ? await readRecipe(recipe)
    : { ...defaultProject(), name: basename(resolve(options.out)) };
  const { data, frontEnd } = await applyDataOptions(options, base, 'train', files);
  const { hidden, epochs = base.schedule.epochs, seed = base.seed, set = [] } = options;
  const graph = recipe && !hidden ? base.graph : stackGraph(hidden ?? DEFAULT_HIDDEN, streamsOf(data));
  const project = { ...base, data, frontEnd, graph, seed, schedule: { ...base.schedule, epochs } };
  return parseProject(set.reduce(applySetting, project), '--set');
}

function report(event: TrainEvent, folder: RunFolder): void {
  if (event.kind === 'epoch') {
    const { kind: _, ...metrics } = event;
    folder.addEpoch(metrics);
    log(epochLine(metrics));
  } else if (event.kind === 'progress') {
    const { epoch, fraction, crossEntropy, accuracy, framesPerSecond, secondsLeft } = event;
    showStatus(
      `Epoch ${epoch}, ${Math.floor(100 * fraction)} %: ${figures(crossEntropy, accuracy)}, ` +
        `${formatCount(framesPerSecond)} frames/s, at most ${formatDuration(secondsLeft)} left`,
    );
  }
}

function figures(crossEntropy: number, accuracy: number): string {
  return `CE ${crossEntropy.toFixed(4)}, ${formatPercent(accuracy)}`;
}

function epochLine(metrics: EpochMetrics): string {
  const { epoch, trainCe, trainAccuracy, cvCe, cvAccuracy, framesPerSecond, learningRate, accepted } =
    metrics;
  return [
    `Epoch ${epoch}: train ${figures(trainCe, trainAccuracy)}`,
    ...(cvCe === null || cvAccuracy === null ? [] : [`cv ${figures(cvCe, cvAccuracy)}`]),
    `rate ${Number(learningRate.toPrecision(4))}`,
    `${formatCount(framesPerSecond)} frames/s`,
    ...(accepted ? [] : ['rolled back']),
  ].join('; ');
}
