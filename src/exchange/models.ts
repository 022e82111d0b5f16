// Opens models of every format.
import { UserError } from '../base/errors.ts';
import type { FileHost } from '../base/host.ts';
import { FORMATS } from '../data/files/format.ts';
import { readClassCounts } from '../data/kaldi/class-counts.ts';
import { listSafetensors } from '../formats/safetensors/safetensors.ts';
import { type Model, startingValues } from '../inference/model.ts';
import type { Parameters } from '../network/initialise.ts';
import { type ChainFormat, importChains } from './chain-model.ts';
import { isOwn, type ModelFile, type OnProgress, withModelFiles } from './model-files.ts';
import { descriptionIn, listAllChunks, readModel } from './nerv-model.ts';
import { type GraphChoice, namelessModel, proposedModel, recipeModel } from './recipe/model.ts';
import { readRepository } from './repository.ts';
import { readSafetensorsModel } from './safetensors-model.ts';

export interface ImportedModel {
  readonly model: Model;
  /** Whether its files say nothing of how its features are made, so that the user has to. */
  readonly foreign: boolean;
  /** What its toolkit would do in training only, and is left out. Each names its place. */
  readonly untrainable: readonly string[];
}

export interface ImportOptions extends GraphChoice {
  /** A Kaldi vector of frames for each class, which replaces the model's own priors. */
  readonly classCounts?: string;
  readonly onProgress?: OnProgress;
}

/**
 * `paths` are the .nerv files of one model, one safetensors file, a TNet or Kaldi network after its transforms, or a
 * NERV recipe with any files that replace its parameters. NERV's own files alone throw an `UnconfirmedGraph`.
 */
export async function importModel(
  paths: readonly string[],
  host: FileHost,
  { classCounts, onProgress, ...choice }: ImportOptions = {},
): Promise<ImportedModel> {
  return withModelFiles(paths, host, onProgress, async (files, inputs) => {
    const found = await importFiles(files, host, choice);
    if (classCounts === undefined) return found;
    const counts = await readClassCounts(await inputs.open(classCounts), found.model.classes);
    return { ...found, model: { ...found.model, classCounts: counts } };
  });
}

/** Whether the model has anything from one of its files. Parameters are found by id, so a file of them may go unused. */
export function contributes(path: string, model: Model, host: FileHost): Promise<boolean> {
  return withModelFiles([path], host, undefined, async ([file]) => {
    if (!isOwn(file)) return true;
    const ids =
      file.format === 'nerv'
        ? (await listAllChunks([file])).map(({ id }) => id)
        : (await listSafetensors(file)).tensors.map(({ name }) => name);
    const used = startingValues(model);
    return ids.some((id) => used.has(id));
  });
}

export async function importFiles(
  files: readonly ModelFile[],
  host: FileHost,
  choice: GraphChoice = {},
): Promise<ImportedModel> {
  const recipe = files.find(({ format }) => format === 'recipe');
  if (recipe) {
    const read = async (paths: readonly string[]): Promise<Parameters> =>
      new Map([
        ...(await withModelFiles(paths, host, undefined, readRepository)),
        ...(await readRepository(files.filter((file) => file !== recipe))),
      ]);
    return imported(await recipeModel(recipe.name, host, read), true);
  }
  const own = files.find(isOwn);
  if (!own)
    return { ...(await importChains(files as (ModelFile & { format: ChainFormat })[])), foreign: true };
  const other = files.find((file) => file !== own && (file.format !== 'nerv' || own.format !== 'nerv'));
  if (other) {
    const kinds = `${own.name} is ${FORMATS[own.format]} and ${other.name} is ${FORMATS[other.format]}`;
    throw new UserError(
      `${kinds}, so they are not one model. Only TNet and Kaldi networks take such a transform.`,
    );
  }
  if (own.format === 'safetensors') return imported(await readSafetensorsModel(own), false);
  const headers = await listAllChunks(files);
  const json = descriptionIn(headers);
  if (isJson(json)) return imported(await readModel(files), false);
  const nameless = withoutClassNames(json);
  return nameless
    ? imported(await namelessModel(files, nameless, choice), false)
    : imported(await proposedModel(files, headers, choice), true);
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** The names come last in a description, so the rest may be whole though NERV has dropped or garbled some of them. */
function withoutClassNames(json: string): string | undefined {
  const [rest] = /^.*?"classes":\{"count":\d+(?=[,}])/s.exec(json) ?? [];
  return rest && isJson(`${rest}}}`) ? `${rest}}}` : undefined;
}

function imported(model: Model, foreign: boolean): ImportedModel {
  return { model, foreign, untrainable: [] };
}
