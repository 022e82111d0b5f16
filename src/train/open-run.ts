// Sets a run up, by the same rules for the page, the command line and the library.
import type { Backend } from '../backends/backend.ts';
import type { FileHost } from '../base/host.ts';
import type { FrontEnd } from '../data/config.ts';
import { type DatasetOptions, openDataset } from '../data/dataset.ts';
import { requireSameFrontEnd } from '../data/plan/record.ts';
import type { Vocabulary } from '../data/text/vocabulary.ts';
import type { Classes, Dataset } from '../data/types.ts';
import { type Description, widthsRead } from '../inference/model.ts';
import type { Parameters } from '../network/initialise.ts';
import { LAYERS } from '../network/layers/index.ts';
import type { Checkpoint } from './checkpoint.ts';
import { needsOf, requireFit } from './needs.ts';
import type { Project } from './project.ts';
import type { Trainer } from './trainer.ts';

export interface Start {
  readonly parameters?: Parameters;
  /** Those of the model that the run goes on from, in their order, if its output layer is kept. */
  readonly classes?: Classes;
  /** The words that it knows, if it is a recogniser. */
  readonly vocabulary?: Vocabulary;
  /** The columns that it takes from each stream that the graph still reads. */
  readonly widths?: Record<string, number>;
  /** Its front end, if it knows that. */
  readonly record?: FrontEnd;
}

/** What a run goes on from: its own checkpoint, or else its start. */
export interface RunOrigin extends Start {
  readonly checkpoint?: Checkpoint;
}

export type RunWatch = Pick<DatasetOptions, 'signal' | 'onProgress' | 'onPlan'>;

/** What the models whose parameters a graph takes demand of its data. */
export function demandsOn(graph: Project['graph'], models: readonly Description[], foreign: boolean): Start {
  const scoring = scoringLayerOf(graph);
  const kept = scoring ? models.find((model) => scoringLayerOf(model.graph) === scoring) : undefined;
  const model = kept ?? models.at(0);
  if (!model) return {};
  return {
    classes: kept?.classes,
    vocabulary: kept?.vocabulary,
    widths: widthsRead(graph, model),
    record: foreign ? undefined : model.frontEnd,
  };
}

function scoringLayerOf({ layers }: Project['graph']): string | undefined {
  return layers.find(({ type }) => LAYERS[type].criterion?.softmax)?.inputs[0];
}

/** Plans and checks the data. It throws `OpenQuestions`, or a `DataRefusal` with the report. */
export function openRunData(
  project: Project,
  {
    checkpoint,
    classes = checkpoint?.classes,
    vocabulary = checkpoint?.inherited,
    record,
    widths,
  }: RunOrigin,
  host: FileHost,
  watch: RunWatch = {},
): Promise<Dataset> {
  const { data, frontEnd } = project;
  requireFit(project);
  if (record) requireSameFrontEnd(record, frontEnd);
  const resumed = checkpoint !== undefined;
  const needs = needsOf(project);
  return openDataset(data, frontEnd, host, {
    ...watch,
    classes,
    widths,
    record,
    resumed,
    vocabulary,
    ...needs,
    renewable: needs.renewable && !resumed,
  });
}

export async function loadTrainer(
  project: Project,
  { checkpoint, parameters, record, classes, vocabulary }: RunOrigin,
  dataset: Dataset,
  backend: Backend,
): Promise<Trainer> {
  // The files may have filled in what the project left open.
  if (record) requireSameFrontEnd(record, dataset.frontEnd);
  // It stays out of the page's first load.
  const { Trainer } = await import('./trainer.ts');
  return checkpoint
    ? Trainer.resume(project, dataset, backend, checkpoint)
    : Trainer.prepare(project, dataset, backend, parameters, { classes, vocabulary });
}
