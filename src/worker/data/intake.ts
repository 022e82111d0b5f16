// Sorts what the user has added into data, recipes and models.
import type { FileHost } from '../../base/host.ts';
import type { DataFile } from '../../data/config.ts';
import type { Format } from '../../data/files/format.ts';
import { isRecogniserDemo } from '../../data/demo.ts';
import { dataFilesOf, recognise } from '../../data/drop/recognise.ts';
import type { Drop, DropOptions, DroppedFile } from '../../data/drop/types.ts';
import { type ImportedRecipe, type NamedFile, withFreshParameters } from '../../exchange/recipe/types.ts';

export type { ImportedRecipe, NamedFile };

const MODELS: readonly Format[] = ['nerv', 'safetensors', 'tnet', 'nnet1', 'nnet2', 'transition-model'];
const OWN_DATA = 'None of its lists of features is here, so the data that you added is used.';

export interface Recognised {
  readonly drop: Drop;
  /** Its rows as a project stores them. */
  readonly files: DataFile[];
  /** The paths of what could be opened. */
  readonly recipes: string[];
  readonly models: string[];
  /** The recipe that was asked for, if it is still there. Its project starts from the files that are there. */
  readonly recipe?: ImportedRecipe;
}

export interface IntakeOptions extends DropOptions {
  /** The rows of the clips that were recorded in the page, which join those of the files. */
  readonly recorded?: readonly DroppedFile[];
  /** The rows of the job's demo, which models alone do not replace, so that one which was trained on it can be tried at once. */
  readonly demo?: readonly DataFile[];
}

export async function takeIn(
  paths: readonly string[],
  recipePath: string | undefined,
  host: FileHost,
  { recorded = [], demo = [], ...options }: IntakeOptions,
): Promise<Recognised> {
  const dropped = await recognise(paths, host, options);
  const found: Drop =
    recorded.length > 0 ? { ...dropped, files: [...dropped.files, ...recorded], task: 'keywords' } : dropped;
  const pathsOf = (formats: readonly Format[]): string[] =>
    found.files.filter(({ format }) => format && formats.includes(format)).map(({ path }) => path);
  const [recipes, models] = [pathsOf(['recipe']), pathsOf(MODELS)];
  const result = (drop: Drop, recipe?: ImportedRecipe): Recognised => ({
    drop,
    files: dataFilesOf(drop),
    recipes,
    models,
    recipe,
  });
  const languageModels = isRecogniserDemo({ files: demo }) ? pathsOf(['language-model']) : [];
  if (recipePath === undefined || !recipes.includes(recipePath))
    return result(
      models.length + languageModels.length === found.files.length ? withDemo(found, demo) : found,
    );

  const { importRecipe } = await import('../../exchange/recipe/import.ts');
  const imported = await importRecipe(recipePath, paths, host);
  const recipe = { ...imported, project: withFreshParameters(imported) };
  if (!bringsOwnData(found, recipe)) return result(dropOf(recipe, found), recipe);
  const missing = recipe.missing.filter(({ role }) => role === 'parameters');
  const frontEnd = { ...recipe.project.frontEnd, ...found.frontEnd };
  return result({ ...found, frontEnd }, { ...recipe, missing, notes: [...recipe.notes, OWN_DATA] });
}

function withDemo(drop: Drop, rows: readonly DataFile[]): Drop {
  const demo = rows.map((file): DroppedFile => ({
    ...file,
    description: 'Part of the demo corpus',
  }));
  // Alone it had no transcripts to go with, and so was set aside.
  const own = drop.files.map((file): DroppedFile =>
    file.format === 'language-model'
      ? { ...file, role: 'language-model', set: 'all', reason: undefined }
      : file,
  );
  return { ...drop, files: [...demo, ...own] };
}

function bringsOwnData({ files, questions }: Drop, { project, missing }: ImportedRecipe): boolean {
  const lists = project.data.files.filter(({ role }) => role === 'features');
  const absent = lists.every((list) => missing.some(({ path }) => path === list.path));
  return absent && (questions.length > 0 || files.some(({ role }) => role === 'features'));
}

/** A recipe says what each file is for, so nothing is left to ask. */
function dropOf({ project, missing }: ImportedRecipe, found: Drop): Drop {
  const known = new Map(found.files.map((file) => [file.path, file.description]));
  const files = project.data.files.map((file): DroppedFile => {
    if (file.role === 'ignored')
      return {
        ...file,
        description: known.get(file.path) ?? 'Added by you',
        reason: 'The recipe and its lists find their files here.',
      };
    const absent = missing.some(({ path }) => path === file.path);
    return {
      ...file,
      description: absent ? 'Not added yet' : (known.get(file.path) ?? 'Named by the recipe'),
    };
  });
  return { files, questions: [], frontEnd: project.frontEnd };
}
