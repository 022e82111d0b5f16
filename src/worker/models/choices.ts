// What can be made of a model.
import { messageOf } from '../../base/errors.ts';
import { fileNameOf } from '../../data/files/paths.ts';
import { EXPORT_FORMATS } from '../../exchange/export.ts';
import { exportRecipe } from '../../exchange/recipe/export.ts';
import type { Model } from '../../inference/model.ts';
import { modelFor } from '../../inference/output.ts';
import { flatten } from '../../network/flatten.ts';
import { unroll } from '../../network/repeat.ts';
import type { Project } from '../../train/project.ts';
import { besideItsFiles } from './repeat.ts';

export const RECIPE_ENDING = '.recipe.zip';
/** Layers that only training has, or that pass on what they are given. */
const SILENT = ['labels', 'softmaxCe', 'ctc', 'mse', 'dropout', 'output'];

export interface FormatChoice {
  readonly name: string;
  readonly ending: string;
  readonly description: string;
  /** What the file cannot hold of this model. */
  readonly notes: readonly string[];
  /** Why it cannot be written at all, where that is known beforehand. */
  readonly refusal?: string;
}

export interface Choices {
  readonly formats: readonly FormatChoice[];
  /** Of a forward pass. */
  readonly outputs: readonly string[];
  /** Without them, log-likelihoods need a file of class counts. */
  readonly hasPriors: boolean;
}

export function choicesFor(model: Model, project: Project): Choices {
  const [nerv, ...others] = EXPORT_FORMATS.map(({ name, ending, description, notes, check }) => ({
    name,
    ending,
    description,
    ...notesOrRefusal(() => (check?.(model), notes?.(model) ?? [])),
  }));
  const recipe = {
    name: 'NERV recipe',
    ending: RECIPE_ENDING,
    description: 'A .lua recipe with its parameters, config and dictionary',
    ...notesOrRefusal(() => recipeOf(model, project).notes),
  };
  const layers = [...flatten(unroll(model.graph)).layers.values()].filter(
    ({ type }) => !SILENT.includes(type),
  );
  const kinds = ['posterior', 'loglike', 'scores'].filter((output) => gives(model, output));
  return {
    formats: [nerv, recipe, ...others],
    outputs: [...new Set([...kinds, ...layers.map(({ id }) => id)])],
    hasPriors: model.classCounts !== undefined,
  };
}

/** If it is given class counts, where it needs them. */
function gives(model: Model, output: string): boolean {
  try {
    return Boolean(modelFor({ ...model, classCounts: Float32Array.of(1) }, output));
  } catch {
    return false;
  }
}

export function recipeOf(model: Model, project: Project): ReturnType<typeof exportRecipe> {
  return exportRecipe(model, { name: fileNameOf(project.name), project: besideItsFiles(project).project });
}

function notesOrRefusal(notes: () => readonly string[]): Pick<FormatChoice, 'notes' | 'refusal'> {
  try {
    return { notes: notes() };
  } catch (error) {
    return { notes: [], refusal: messageOf(error) };
  }
}
