// A recipe is several files, and its user names only one. No other file of theirs may be lost to it.
import { existsSync } from 'node:fs';
import { readdir, readFile, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { UserError } from '../base/errors.ts';
import { withoutEnding } from '../data/files/paths.ts';
import { exportRecipe, type RecipeOptions } from '../exchange/recipe/export.ts';
import { FIRST_LINE } from '../exchange/recipe/export/lua-text.ts';
import { formatLua } from '../formats/nerv/lua.ts';
import type { Model } from '../inference/model.ts';
import { writeOutput } from './output.ts';
import { log } from './status.ts';

/** Gives the recipe's notes. */
export async function writeRecipe(
  path: string,
  model: Model,
  options: Omit<RecipeOptions, 'name'> = {},
): Promise<readonly string[]> {
  const { files, notes } = exportRecipe(model, { ...options, name: withoutEnding(basename(path)) });
  const [recipe, ...others] = files;
  const paths = others.map(({ name }) => join(dirname(path), name));
  const earlier = await filesOfRecipe(path);
  const taken = paths.find((other) => existsSync(other) && !earlier.includes(other));
  if (taken) throw new UserError(`${path} would need ${taken}, which is there already. Choose another name.`);
  for (const [i, { write }] of others.entries()) await writeOutput(paths[i], write);
  await writeOutput(path, recipe.write);
  log(`Wrote ${path} for NERV, with ${others.map(({ name }) => name).join(', ')}.`);
  return notes;
}

/** Removes a recipe and its files, if it is one of ours. */
export async function removeRecipe(path: string): Promise<void> {
  for (const file of await filesOfRecipe(path)) await rm(file);
}

/** A recipe of ours, and the files beside it that it names and that are called after it. */
async function filesOfRecipe(path: string): Promise<string[]> {
  const text = existsSync(path) ? await readFile(path, 'utf8') : '';
  if (!text.startsWith(FIRST_LINE)) return [];
  const stem = withoutEnding(basename(path));
  const isOwn = (name: string): boolean =>
    name.startsWith(stem) &&
    /^(_params\.nerv|(_\d+)?\.conf|\.dict)$/.test(name.slice(stem.length)) &&
    text.includes(formatLua(name));
  return [path, ...(await readdir(dirname(path))).filter(isOwn).map((name) => join(dirname(path), name))];
}
