// What a run is made of before its first step.
import type { Backend } from '../backends/backend.ts';
import { UserError } from '../base/errors.ts';
import { rowOf } from '../base/matrix.ts';
import type { Vocabulary } from '../data/text/vocabulary.ts';
import type { Dataset } from '../data/types.ts';
import { Engine } from '../engine/engine.ts';
import { CLASS_COUNTS, type Model, shapeOf } from '../inference/model.ts';
import { resolveNetwork, type Network } from '../network/analyse.ts';
import type { Parameters } from '../network/initialise.ts';
import type { Checkpoint } from './checkpoint.ts';
import { describeCriterion } from './criterion.ts';
import { feedsOf, type Feeds } from './feed.ts';
import type { Project } from './project.ts';
import { checkSameRun } from './same-run.ts';
import { type ScheduledProject, withEpochs } from './schedule.ts';
import { checkStart } from './starting.ts';
import { optimiserOf } from './update-rule.ts';

export interface Setup extends Feeds {
  readonly project: ScheduledProject;
  readonly dataset: Dataset;
  readonly network: Network;
  /** The vocabulary of the model that the run began from. */
  readonly inherited?: Vocabulary;
}

/** Checks the graph against the data, and against the parameters that it is to start from. */
export function setupOf(project: Project, dataset: Dataset, network: Network, given?: Parameters): Setup {
  checkStart(network, project.start, given);
  checkFrameWeights(network, project.data);
  return {
    project: withEpochs(project, dataset),
    dataset,
    network,
    ...feedsOf(project, dataset, network, given),
  };
}

/** As it was when the checkpoint was taken, with its priors and its kernels. */
export function setupAt(checkpoint: Checkpoint, asked: Project, dataset: Dataset): Setup {
  const current = withEpochs(asked, dataset);
  checkSameRun(checkpoint, current, dataset);
  const project = { ...current, compute: checkpoint.project.compute };
  const network = resolveNetwork(project.graph, shapeOf(dataset));
  const priors = new Map([[CLASS_COUNTS, rowOf(Float32Array.from(checkpoint.classCounts))]]);
  return {
    project,
    dataset,
    network,
    inherited: checkpoint.inherited,
    ...feedsOf(project, dataset, network, priors),
  };
}

/** What a model remembers of its cv set. */
export function splitOf({ project, dataset: { report } }: Setup): Pick<Model, 'split'> {
  const { format1, ...split } = project.data.validation;
  if (!report.split) return {};
  // Told what to go by, today's rule draws as format 1's did, unless that parted copies or lost a class.
  return { split: format1 ? { ...split, splitBy: report.split.by } : split };
}

/** A frame's weight is multiplied into its labels. Softmax CE takes that as a weight, but MSE as another target. */
function checkFrameWeights(network: Network, { files, selection }: Project['data']): void {
  if (!selection.useFrameWeights || !files.some(({ role }) => role === 'weights')) return;
  const fromLabels = new Set<string>();
  for (const { layer, definition } of network) {
    const { id, type, inputs } = layer;
    if (type !== 'labels' && !inputs.some((input) => fromLabels.has(input))) continue;
    fromLabels.add(id);
    if (definition.criterion?.targets !== 'values') continue;
    throw new UserError(
      `Layer "${id}": ${definition.title} against the labels cannot take frame weights. ` +
        'Use Softmax CE, or turn off “Use frame weights”.',
    );
  }
}

export function loadEngine(
  { project, network, capacity }: Pick<Setup, 'network' | 'capacity'> & { project: Project },
  backend: Backend,
): Promise<Engine> {
  const { update, batching, criterion, compute } = project;
  const lattices = describeCriterion(criterion).lattices ? criterion : undefined;
  const optimiser = { ...optimiserOf(update, batching.batchSize), lattices };
  return Engine.load(backend, network, capacity, optimiser, { compute });
}
