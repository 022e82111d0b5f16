import { UserError } from '../../base/errors.ts';
import type { Item } from '../data/gather.ts';
import { callWorker } from '../worker-client.ts';

/** A browser puts a number before `.zip` when the name is taken. */
const USUAL_NAME = /\.nerv-studio[^.]*\.zip$/i;

/** It is known by what it holds, or if it is too damaged for that, by its name. */
export async function projectFileAmong(items: readonly Item[]): Promise<File | undefined> {
  for (const { name, files } of items) {
    const file = files.get(name);
    // Of many files, which may be thousands of recordings, only the zips are looked into.
    if (!(file instanceof File) || (items.length > 1 && !/\.zip$/i.test(name))) continue;
    if (!USUAL_NAME.test(name) && !(await callWorker((studio) => studio.projects.recognises(file)))) continue;
    if (items.length === 1) return file;
    throw new UserError(
      `${name} is a project file. Drop it alone to open it, and then drop the other files.`,
    );
  }
  return undefined;
}
