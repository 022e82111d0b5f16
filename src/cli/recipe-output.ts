// A recipe is several files, which people edit. Its last line holds their checksums, and only what still matches
// is ever replaced.
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { UserError } from '../base/errors.ts';
import { withoutEnding } from '../data/files/paths.ts';
import { exportRecipe, type RecipeOptions } from '../exchange/recipe/export.ts';
import type { Model } from '../inference/model.ts';
import { refuseIfInput, statOf } from '../node/guard.ts';
import { removeOutputs, writeOutputs } from '../node/output.ts';
import { log } from './status.ts';

const CHECKSUMS = '-- Checksums, by which Nerv Studio leaves edited files alone:';
/** A companion is called after its recipe, and the line gives the rest of its name. */
const ENTRY = /(?<= )([\w.]+)=([\da-f]+)/g;
const DIGITS = 16;

/** Gives the recipe's notes. */
export async function writeRecipe(
  path: string,
  model: Model,
  options: Omit<RecipeOptions, 'name'> = {},
  beforeCommit?: () => void,
): Promise<readonly string[]> {
  const stem = withoutEnding(basename(path));
  const { files, notes } = exportRecipe(model, { ...options, name: stem });
  const others = files.slice(1).map(({ name }) => name);
  const paths = [path, ...others.map((name) => join(dirname(path), name))];
  const earlier = await uneditedRecipeFiles(path);
  for (const file of [...paths, ...earlier]) refuseIfInput(file, file);
  const taken = paths.find((file) => statOf(file)?.isFile() && !earlier.includes(file));
  if (taken) {
    const subject = taken === path ? path : `${path} would need ${taken}, which`;
    throw new UserError(
      `${subject} is there already, and may hold your edits. Remove it, or choose another name.`,
    );
  }
  await writeOutputs(
    paths,
    async (sinks) => {
      const entries = [];
      for (const [i, { name, write }] of files.entries()) {
        const hash = createHash('sha256');
        await write({ write: (bytes) => (hash.update(bytes), sinks[i].write(bytes)) });
        entries.push(`${name.slice(stem.length)}=${hash.digest('hex').slice(0, DIGITS)}`);
      }
      await sinks[0].write(Buffer.from(`${CHECKSUMS} ${entries.join(' ')}\n`));
    },
    beforeCommit,
  );
  removeOutputs(earlier.filter((file) => !paths.includes(file)));
  log(`Wrote ${path} for NERV, with ${others.join(', ')}.`);
  return notes;
}

/** The recipe and those of its companions that are as they were written. None, if the recipe is not. */
export async function uneditedRecipeFiles(path: string): Promise<string[]> {
  const bytes = statOf(path)?.isFile() ? await readFile(path) : Buffer.alloc(0);
  const at = bytes.lastIndexOf(CHECKSUMS);
  const line = at < 0 ? '' : bytes.toString('latin1', at + CHECKSUMS.length);
  const [own, ...others] = line.matchAll(ENTRY);
  if (!/^( [\w.]+=[\da-f]+)+\n$/.test(line) || own[2] !== (await checksumOf([bytes.subarray(0, at)])))
    return [];
  const files = [path];
  for (const [, ending, checksum] of others) {
    const file = join(dirname(path), withoutEnding(basename(path)) + ending);
    if (statOf(file)?.isFile() && (await checksumOf(createReadStream(file))) === checksum) files.push(file);
  }
  return files;
}

async function checksumOf(parts: Iterable<Uint8Array> | AsyncIterable<Uint8Array>): Promise<string> {
  const hash = createHash('sha256');
  for await (const part of parts) hash.update(part);
  return hash.digest('hex').slice(0, DIGITS);
}
