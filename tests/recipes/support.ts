import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { memorySource } from '../../src/base/bytes.ts';
import { NodeFiles } from '../../src/node/files.ts';
import { applySetting } from '../../src/cli/train/settings.ts';
import { openDataset } from '../../src/data/dataset.ts';
import { importRecipe } from '../../src/exchange/recipe/import.ts';
import { writeChunks } from '../../src/formats/nerv/write.ts';
import { RunControl } from '../../src/train/control.ts';
import { Trainer } from '../../src/train/trainer.ts';
import { readParameters } from '../exchange/parameters.ts';

export const random = (name = '') => join(import.meta.dirname, '../fixtures/nerv/random', name);
export const FLAT = readFileSync(random('train.lua'), 'utf8');
export const FUNCTIONS = readFileSync(join(import.meta.dirname, '../fixtures/recipes/two-tasks.lua'), 'utf8');

/** The disk, with `contents` (text or bytes, by path) laid over it. */
export function filesWith(contents = {}) {
  const disk = new NodeFiles();
  const held = Object.keys(contents);
  return {
    open: async (path) =>
      held.includes(path) ? memorySource(path, Buffer.from(contents[path])) : disk.open(path),
    list: async (path) => [
      ...held.filter((name) => `${name}/`.startsWith(`${path}/`)),
      ...(await disk.list(path)),
    ],
    scratch: () => disk.scratch(),
  };
}

/** Imports a text as though it lay beside the files of `random`. */
export function importText(text, contents = {}, otherPaths = []) {
  return importRecipe(random('r.lua'), otherPaths, filesWith({ [random('r.lua')]: text, ...contents }));
}

/** Replaces the first occurrence of each even item with the item after it. */
export function edited(text, ...changes) {
  for (let i = 0; i < changes.length; i += 2) {
    if (!text.includes(changes[i])) throw new Error(`The recipe has no ${changes[i]}`);
    text = text.replace(changes[i], () => changes[i + 1]);
  }
  return text;
}

export async function bytesOf(write) {
  const parts = [];
  await write({ write: async (bytes) => void parts.push(bytes.slice()) });
  return Buffer.concat(parts);
}

/** A chunk file from rows of [id, type, rows, cols]. */
export function chunkFile(...rows) {
  const chunks = rows.map(([id, type, rows, cols]) => ({
    id,
    type: `nerv.${type}Param`,
    matrix: { rows, cols, data: new Float32Array(rows * cols).map((_, i) => Math.sin(i + id.length) / 4) },
  }));
  return bytesOf((sink) => writeChunks(sink, chunks));
}

/** Runs a project to its end, and gives the model and the events of its epochs. */
export async function train(project, backend, files = filesWith()) {
  const dataset = await openDataset(project.data, project.frontEnd, files);
  const trainer = await Trainer.prepare(
    project,
    dataset,
    backend,
    await readParameters(project.start.files, files),
  );
  const epochs = [];
  await trainer.run(new RunControl(), (event) => event.kind === 'epoch' && epochs.push(event));
  const model = await trainer.model();
  await dataset.close();
  return { model, epochs };
}

/** The greatest difference from the parameters in a file, which must all be there. */
export async function distanceFrom(path, parameters) {
  const expected = [...(await readParameters([path], filesWith()))];
  const gaps = expected.flatMap(([id, { data }]) =>
    Array.from(data, (value, i) => Math.abs(value - parameters.get(id).data[i])),
  );
  return gaps.reduce((most, gap) => Math.max(most, gap));
}

/** Trains a recipe on a back end of its own, after `settings` as `--set` takes them. */
export async function trainRecipe(path, create, settings = []) {
  const { project } = await importRecipe(path, [], filesWith());
  const backend = await create();
  onTestFinished(() => backend.dispose());
  return train(settings.reduce(applySetting, project), backend);
}

/** Runs the built command line. */
export function runBuilt(...args) {
  const main = join(import.meta.dirname, '../../dist/cli/main.js');
  return spawnSync(process.execPath, [main, ...args], { encoding: 'utf8', timeout: 120_000 });
}
