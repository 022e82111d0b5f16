// A model as a recipe that NERV can run, with the files that the recipe needs.
import type { ByteSink } from '../../base/bytes.ts';
import { writeChunks } from '../../formats/nerv/write.ts';
import type { Model } from '../../inference/model.ts';
import { describeCriterion } from '../../train/criterion.ts';
import type { Project } from '../../train/project.ts';
import { frontEndNotes } from '../export.ts';
import { dataOf } from './export/data-files.ts';
import { recipeText } from './export/lua-text.ts';
import { type Networks, networksOf } from './export/networks.ts';
import { Translation } from './export/translate.ts';
import type { Rates } from './plan.ts';

interface RecipeFile {
  readonly name: string;
  write(sink: ByteSink, onProgress?: (share: number) => void): Promise<void>;
}

export interface RecipeExport {
  /** The recipe comes first. All belong in one folder. */
  readonly files: readonly RecipeFile[];
  /** What the recipe's user must know. They head the recipe too. */
  readonly notes: readonly string[];
}

export interface RecipeOptions {
  /** What the files' names start with. */
  readonly name: string;
  /** Gives the learning rate and the HTK data, where NERV can use them. */
  readonly project?: Project;
  /** Chunk files of this model that will lie beside the recipe. It uses them unless weights must be rewritten. */
  readonly chunkFiles?: readonly string[];
}

const STOCK_RATES: Rates = { learningRate: 0.8, momentum: 0.9, weightDecay: 1e-6 };
const NO_BACKWARD = ['bias', 'window', 'softmax'];

/** Throws a `UserError` that names a layer which NERV lacks. */
export function exportRecipe(model: Model, { name, project, chunkFiles }: RecipeOptions): RecipeExport {
  const translation = new Translation(model);
  const networks = networksOf(translation);
  const data = dataOf(model, networks, name, project?.data.files ?? []);
  const notes = [
    ...trainingNotes(networks, translation.differences, project),
    ...frontEndNotes({ ...model, frontEnd: { ...model.frontEnd, htk: undefined } }),
    ...data.notes,
  ];
  const own: RecipeFile = {
    name: `${name}_params.nerv`,
    write: (sink, onProgress) => writeChunks(sink, translation.chunks, onProgress),
  };
  const reused = translation.rewritten ? undefined : chunkFiles;
  const rates = project?.update.rule === 'nerv' ? project.update : STOCK_RATES;
  const recipe = recipeText(networks, { ...data, parameters: reused ?? [own.name] }, rates, notes);
  const files = [
    textFile([`${name}.lua`, recipe]),
    ...(reused ? [] : [own]),
    ...Array.from(data.texts, textFile),
  ];
  return { files, notes };
}

function textFile([name, text]: [string, string]): RecipeFile {
  return { name, write: (sink) => sink.write(new TextEncoder().encode(text)) };
}

function trainingNotes({ training }: Networks, differences: readonly string[], project?: Project): string[] {
  if (!training) return ['The model has no criterion, so the recipe only decodes.'];
  const barrier = training.members.find(({ type }) => NO_BACKWARD.includes(type));
  if (barrier)
    return [`NERV can decode with this recipe, but not train: it has no backward pass for "${barrier.id}".`];
  const mse = training.members.find(({ type }) => type === 'mse');
  const crash = mse
    ? [
        `NERV of August 2015 crashes as it sums an MSE, so training "${mse.id}" takes a version without that fault.`,
      ]
    : [];
  const rule =
    project && project.update.rule !== 'nerv'
      ? ['it has its own update rule, here with its usual rates']
      : [];
  const clipping = project?.update.clipNorm ? ['it does not clip gradients'] : [];
  const criterion =
    project && describeCriterion(project.criterion).lattices ? ['it has no sequence criterion'] : [];
  const all = [...differences, ...criterion, ...rule, ...clipping];
  return all.length > 0
    ? [`NERV computes the same outputs, but trains otherwise: ${all.join('; ')}.`, ...crash]
    : crash;
}
