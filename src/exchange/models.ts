// Opens models of every format, which it tells by their content.
import { UserError } from '../base/errors.ts';
import type { FileHost } from '../base/host.ts';
import type { Matrix } from '../base/matrix.ts';
import { type Format, formatOf, FORMATS } from '../data/drop/format.ts';
import type { InputFile } from '../data/importer.ts';
import { InputFiles } from '../data/input-files.ts';
import { readClassCounts } from '../data/kaldi/class-counts.ts';
import { readChunks } from '../formats/nerv/read.ts';
import { listSafetensors, readMatrices } from '../formats/safetensors/safetensors.ts';
import type { Parameters } from '../network/initialise.ts';
import { type Model, startingValues } from '../train/model.ts';
import { type ChainFormat, importChains } from './chain-model.ts';
import { readModel } from './nerv-model.ts';
import { type GraphChoice, proposedModel, recipeModel } from './recipe/model.ts';
import { readSafetensorsModel } from './safetensors-model.ts';

type OwnFormat = 'nerv' | 'safetensors';
type ModelFile = InputFile & { readonly format: OwnFormat | ChainFormat | 'recipe' };
type OnProgress = (share: number) => void;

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
  return withFiles(paths, host, onProgress, async (files, inputs) => {
    const imported = await importFiles(files, host, choice);
    if (classCounts === undefined) return imported;
    const counts = await readClassCounts(await inputs.open(classCounts), imported.model.classes);
    return { ...imported, model: { ...imported.model, classCounts: counts } };
  });
}

/** The values that training starts from. Here .nerv and safetensors files need not describe a network. */
export function readParameters(
  paths: readonly string[],
  host: FileHost,
  onProgress?: OnProgress,
): Promise<Parameters> {
  return withFiles(paths, host, onProgress, async (files) => {
    return files.every(isOwn)
      ? readRepository(files)
      : startingValues(trainable(await importFiles(files, host)));
  });
}

/** The model, unless its toolkit would train it in a way that we cannot. */
export function trainable({ model, untrainable }: ImportedModel): Model {
  if (untrainable.length === 0) return model;
  throw new UserError(
    `${untrainable[0]} is not supported in training. Set it to 0 in the text of the file, ` +
      'or convert the model to .nerv and train that without it.',
  );
}

/** Whether `importModel` takes files of this format. Kaldi's nnet2 models open with a transition model. */
export function isModelFormat(format: Format): format is OwnFormat | ChainFormat | 'transition-model' {
  return ['nerv', 'safetensors', 'tnet', 'nnet1', 'nnet2', 'transition-model'].includes(format);
}

function isOwn({ format }: ModelFile): boolean {
  return format === 'nerv' || format === 'safetensors';
}

async function importFiles(
  files: readonly ModelFile[],
  host: FileHost,
  choice: GraphChoice = {},
): Promise<ImportedModel> {
  const recipe = files.find(({ format }) => format === 'recipe');
  if (recipe) {
    const read = async (paths: readonly string[]): Promise<Parameters> =>
      new Map([
        ...(await readParameters(paths, host)),
        ...(await readRepository(files.filter((file) => file !== recipe))),
      ]);
    return { model: await recipeModel(recipe.name, host, read), foreign: true, untrainable: [] };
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
  const proposed = own.format === 'nerv' && (await proposedModel(files, choice, () => readRepository(files)));
  if (proposed) return { model: proposed, foreign: true, untrainable: [] };
  const model = own.format === 'nerv' ? await readModel(files) : await readSafetensorsModel(own);
  return { model, foreign: false, untrainable: [] };
}

async function withFiles<T>(
  paths: readonly string[],
  host: FileHost,
  onProgress: OnProgress | undefined,
  read: (files: ModelFile[], inputs: InputFiles) => Promise<T>,
): Promise<T> {
  const inputs = new InputFiles(host, []);
  try {
    const files: ModelFile[] = [];
    for (const path of paths) {
      const file = await inputs.open(path);
      files.push({ ...file, format: modelFormatOf(file) });
    }
    return await read(onProgress ? watched(files, onProgress) : files, inputs);
  } finally {
    await inputs.close();
  }
}

function modelFormatOf(file: InputFile): ModelFile['format'] {
  const format = formatOf(file);
  if (format === 'recipe' || isModelFormat(format)) return format === 'transition-model' ? 'nnet2' : format;
  throw new UserError(
    `${file.name} is ${FORMATS[format]}, which cannot be opened as a model. ` +
      'Give a .nerv or .safetensors file, or a network of TNet, nnet1 or nnet2.',
  );
}

/** Progress goes by the bytes read. */
function watched(files: readonly ModelFile[], onProgress: OnProgress): ModelFile[] {
  const total = files.reduce((bytes, { size }) => bytes + size, 0);
  let done = 0;
  return files.map((file) => ({
    ...file,
    read: async (offset, length) => {
      const bytes = await file.read(offset, length);
      onProgress(Math.min(1, (done += bytes.length) / total));
      return bytes;
    },
  }));
}

async function readRepository(files: readonly ModelFile[]): Promise<Parameters> {
  const parameters = new Map<string, Matrix>();
  const owners = new Map<string, string>();
  for (const file of files) {
    for await (const [id, matrix] of matricesOf(file)) {
      if (owners.has(id))
        throw new UserError(`${owners.get(id)} and ${file.name} both hold "${id}". Name only one of them.`);
      owners.set(id, file.name);
      parameters.set(id, matrix);
    }
  }
  return parameters;
}

async function* matricesOf(file: ModelFile): AsyncGenerator<[string, Matrix], void> {
  if (file.format === 'safetensors') yield* await readMatrices(file, await listSafetensors(file));
  else for await (const { id, matrix } of readChunks(file)) yield [id, matrix];
}
