// What training starts from.
import { UserError } from '../base/errors.ts';
import type { FileHost } from '../base/host.ts';
import { type ChunkHeader, listChunks } from '../formats/nerv/list.ts';
import { listSafetensors } from '../formats/safetensors/safetensors.ts';
import { DESCRIPTION } from '../inference/compiled-file.ts';
import { type Description, type Model, parseDescription, startingValues } from '../inference/model.ts';
import { demandsOn, type Start } from '../train/open-run.ts';
import type { Project } from '../train/project.ts';
import { isOwn, type ModelFile, type OnProgress, withModelFiles } from './model-files.ts';
import { type ImportedModel, importFiles } from './models.ts';
import { descriptionIn, listAllChunks } from './nerv-model.ts';
import { readRepository, storedDescription } from './repository.ts';

/** The model, unless its toolkit would train it in a way that we cannot. */
export function trainable({ model, untrainable }: ImportedModel): Model {
  if (untrainable.length === 0) return model;
  throw new UserError(
    `${untrainable[0]} is not supported in training. Set it to 0 in the text of the file, ` +
      'or convert the model to .nerv and train that without it.',
  );
}

export function startFrom({ graph }: Pick<Project, 'graph'>, imported: ImportedModel): Start {
  return {
    parameters: startingValues(trainable(imported)),
    ...demandsOn(graph, [imported.model], imported.foreign),
  };
}

/** The parameters in a project's `start.files`, and what they demand of its data. */
export async function readStart(
  { start, graph }: Pick<Project, 'start' | 'graph'>,
  host: FileHost,
  onProgress?: OnProgress,
): Promise<Start> {
  if (start.files.length === 0) return {};
  return withModelFiles(start.files, host, onProgress, async (files) => {
    if (!files.every(isOwn)) return startFrom({ graph }, await importFiles(files, host));
    const chunks = await listAllChunks(files.filter(({ format }) => format === 'nerv'));
    const described = (await Promise.all(files.map((file) => descriptionOf(file, chunks)))).flat();
    return { parameters: await readRepository(files), ...demandsOn(graph, described, false) };
  });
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
