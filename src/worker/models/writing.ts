// Files made from a model. Each goes to disk as it is made, so that memory holds none of it.
import { chooseBackend } from '../../backends/choose.ts';
import type { ByteSink } from '../../base/bytes.ts';
import { messageOf } from '../../base/errors.ts';
import type { SetName } from '../../data/config.ts';
import { fileNameOf } from '../../data/drop/paths.ts';
import type { FeatureVisitor } from '../../data/feature-stream.ts';
import { EXPORT_FORMATS } from '../../exchange/export.ts';
import { exportRecipe } from '../../exchange/recipe/export.ts';
import { writeZip } from '../../formats/bundles/zip-writer.ts';
import { encodeHtk } from '../../formats/htk/features.ts';
import { ArchiveWriter } from '../../formats/kaldi/archive-writer.ts';
import { flatten } from '../../network/flatten.ts';
import { forward } from '../../train/forward.ts';
import type { Model } from '../../train/model.ts';
import { modelFor } from '../../train/output.ts';
import type { Project } from '../../train/project.ts';
import { browserCompute } from '../compute.ts';
import { PrivateFile } from '../scratch.ts';
import { besideItsFiles } from './repeat.ts';
import { asTestSet, type JobInHand, settingFor } from './sets.ts';

/** Long enough for the browser to have copied the largest file into the user's downloads. */
const FILE_LIFE_MS = 10 * 60_000;
const RECIPE_ENDING = '.recipe.zip';

export interface FormatChoice {
  readonly name: string;
  readonly ending: string;
  readonly description: string;
  /** What the file cannot hold of this model. */
  readonly notes: readonly string[];
  /** Why it cannot be written at all, where that is known beforehand. */
  readonly refusal?: string;
}

interface Pass {
  readonly set: SetName;
  /** `posterior`, `loglike`, `scores` or a layer's id. */
  readonly output: string;
  readonly as: 'binary' | 'text' | 'htk';
}

/** The model in the format with this ending, or its forward pass. */
export type Output = { readonly ending: string } | Pass;

export function choicesFor(model: Model, project: Project): { formats: FormatChoice[]; outputs: string[] } {
  const [nerv, ...others] = EXPORT_FORMATS.map(({ name, ending, description, notes }) => ({
    name,
    ending,
    description,
    notes: notes?.(model) ?? [],
  }));
  const recipe = {
    name: 'NERV recipe',
    ending: RECIPE_ENDING,
    description: 'A .lua recipe with its parameters, config and dictionary',
    ...recipeNotes(model, project),
  };
  const layers = [...flatten(model.graph).layers.values()].filter(({ type }) => !SILENT.includes(type));
  const kinds = ['posterior', 'loglike', 'scores'].filter((output) => gives(model, output));
  return {
    formats: [nerv, recipe, ...others],
    outputs: [...new Set([...kinds, ...layers.map(({ id }) => id)])],
  };
}

/** Layers that only training has, or that pass on what they are given. */
const SILENT = ['labels', 'softmaxCe', 'mse', 'dropout', 'output'];

function gives(model: Model, output: string): boolean {
  try {
    return Boolean(modelFor(model, output));
  } catch {
    return false;
  }
}

function recipeOf(model: Model, project: Project): ReturnType<typeof exportRecipe> {
  return exportRecipe(model, { name: fileNameOf(project.name), project: besideItsFiles(project).project });
}

function recipeNotes(model: Model, project: Project): Pick<FormatChoice, 'notes' | 'refusal'> {
  try {
    return { notes: recipeOf(model, project).notes };
  } catch (error) {
    return { notes: [], refusal: messageOf(error) };
  }
}

export async function writeOutput(model: Model, output: Output, job: JobInHand): Promise<File> {
  const file = await PrivateFile.create();
  const sink: ByteSink = {
    write(bytes) {
      job.watch.signal.throwIfAborted();
      return file.write(bytes);
    },
  };
  try {
    await ('ending' in output
      ? writeModel(sink, model, output.ending, job)
      : writePass(sink, model, output, job));
  } catch (error) {
    await file.remove();
    throw error;
  }
  setTimeout(() => file.remove().catch(() => {}), FILE_LIFE_MS);
  return file.toFile();
}

function writeModel(
  sink: ByteSink,
  model: Model,
  ending: string,
  { project, watch }: JobInHand,
): Promise<void> {
  const tell = (fraction: number): void => watch.onProgress({ task: 'Writing', fraction });
  if (ending !== RECIPE_ENDING)
    return EXPORT_FORMATS.find((format) => format.ending === ending)!.write(sink, model, tell);
  return writeZip(sink, async (add) => {
    for (const { name, write } of recipeOf(model, project).files)
      await add(name, (member) => write(member, tell));
  });
}

async function writePass(
  sink: ByteSink,
  model: Model,
  { set, output, as }: Pass,
  job: JobInHand,
): Promise<void> {
  const backend = await chooseBackend(job.backend, browserCompute);
  const pass = (visit: FeatureVisitor): Promise<void> =>
    forward(model, output, asTestSet(settingFor(model, job), set), job.files, backend, visit);
  try {
    if (as === 'htk') {
      return await writeZip(sink, (add) =>
        pass((key, frames, { period }) =>
          add(`${fileNameOf(key)}.htk`, (file) => file.write(encodeHtk(frames, period))),
        ),
      );
    }
    const archive = new ArchiveWriter(sink, as === 'binary');
    await pass((key, frames) => archive.write(key, (out) => out.matrix(frames)));
    await archive.flush();
  } finally {
    backend.dispose();
  }
}
