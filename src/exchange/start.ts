// What training starts from.
import { UserError } from '../base/errors.ts';
import type { FileHost } from '../base/host.ts';
import { type ChunkHeader, listChunks } from '../formats/nerv/list.ts';
import { listSafetensors } from '../formats/safetensors/safetensors.ts';
import type { Parameters } from '../network/initialise.ts';
import {
  demandsOf,
  type Description,
  type Model,
  parseDescription,
  startingValues,
} from '../inference/model.ts';
import type { Project } from '../train/project.ts';
import { isOwn, type ModelFile, type OnProgress, withModelFiles } from './model-files.ts';
import { type ImportedModel, importFiles } from './models.ts';
import { descriptionIn, listAllChunks } from './nerv-model.ts';
import { readRepository, storedDescription } from './repository.ts';
import { DESCRIPTION } from './safetensors-model.ts';

export interface Start {
  readonly parameters?: Parameters;
  /** What the data must fit, if the run goes on from a model. */
  readonly demands?: Partial<ReturnType<typeof demandsOf>>;
}

/** The model, unless its toolkit would train it in a way that we cannot. */
export function trainable({ model, untrainable }: ImportedModel): Model {
  if (untrainable.length === 0) return model;
  throw new UserError(
    `${untrainable[0]} is not supported in training. Set it to 0 in the text of the file, ` +
      'or convert the model to .nerv and train that without it.',
  );
}

export function startFrom(model: Model): Start {
  return { parameters: startingValues(model), demands: demandsOf(model) };
}

/** A project that keeps the output layer of the model in its `start.files` keeps that model's classes too, in their order. */
export async function readStart(
  { start, graph }: Pick<Project, 'start' | 'graph'>,
  host: FileHost,
  onProgress?: OnProgress,
): Promise<Start> {
  if (start.files.length === 0) return {};
  const scoring = scoringLayerOf(graph);
  const demandsAmong = (models: readonly Description[]): Start['demands'] => {
    const kept = scoring && models.find((model) => scoringLayerOf(model.graph) === scoring);
    return kept ? { classes: kept.classes } : undefined;
  };
  return withModelFiles(start.files, host, onProgress, async (files) => {
    if (files.every(isOwn)) {
      const chunks = await listAllChunks(files.filter(({ format }) => format === 'nerv'));
      const described = (await Promise.all(files.map((file) => descriptionOf(file, chunks)))).flat();
      return { parameters: await readRepository(files), demands: demandsAmong(described) };
    }
    const model = trainable(await importFiles(files, host));
    return { parameters: startingValues(model), demands: demandsAmong([model]) };
  });
}

function scoringLayerOf({ layers }: Project['graph']): string | undefined {
  return layers.find(({ type }) => type === 'softmaxCe')?.inputs[0];
}

/** Parameters serve as a start even if another program has dropped or cut their description. */
async function descriptionOf(file: ModelFile, beside: readonly ChunkHeader[]): Promise<Description[]> {
  const json =
    file.format === 'nerv'
      ? descriptionIn(await listChunks(file), beside)
      : ((await listSafetensors(file)).metadata[DESCRIPTION] ?? '');
  try {
    return [parseDescription(storedDescription(json, file.name), file.name)];
  } catch (error) {
    if (error instanceof UserError) return [];
    throw error;
  }
}
