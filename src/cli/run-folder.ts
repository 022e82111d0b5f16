import { appendFileSync, existsSync, statSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { UserError } from '../base/errors.ts';
import { chunksOf } from '../exchange/nerv-model.ts';
import { writeChunks } from '../formats/nerv/write.ts';
import type { EpochMetrics } from '../train/events.ts';
import type { Model } from '../train/model.ts';
import type { Project } from '../train/project.ts';
import { writeOutput, writeText } from './output.ts';
import { removeRecipe, writeRecipe } from './recipe-output.ts';
import { withAbsolutePaths } from './recipe.ts';
import { log } from './status.ts';

export const RUN_FILES = {
  weights: 'final.nerv',
  transform: 'transform.nerv',
  project: 'project.json',
  metrics: 'metrics.jsonl',
};

const RECIPE = 'recipe.lua';

/** The folder that `train` writes. */
export class RunFolder {
  readonly #path: string;

  /** Touches nothing yet, but refuses at once a folder that may not be written. */
  constructor(path: string, overwrite: boolean) {
    this.#path = path;
    if (statSync(path, { throwIfNoEntry: false })?.isDirectory() === false) {
      throw new UserError(`${path} is a file. Give --out a folder.`);
    }
    const earlier = Object.values(RUN_FILES).find((name) => existsSync(join(path, name)));
    if (earlier && !overwrite) {
      throw new UserError(
        `${path} already holds a run (${earlier}). Choose another folder, or add --overwrite.`,
      );
    }
  }

  async begin(project: Project): Promise<void> {
    await mkdir(this.#path, { recursive: true });
    for (const name of [RUN_FILES.weights, RUN_FILES.transform])
      await rm(join(this.#path, name), { force: true });
    await removeRecipe(join(this.#path, RECIPE));
    await writeText(
      join(this.#path, RUN_FILES.project),
      `${JSON.stringify(withAbsolutePaths(project, '.'), null, 2)}\n`,
    );
    await writeText(join(this.#path, RUN_FILES.metrics), '');
  }

  addEpoch(metrics: EpochMetrics): void {
    appendFileSync(join(this.#path, RUN_FILES.metrics), `${JSON.stringify(metrics)}\n`);
  }

  /** Gives the path of the weights. */
  async saveModel(model: Model): Promise<string> {
    const { trained, transform } = chunksOf(model);
    await writeOutput(join(this.#path, RUN_FILES.transform), (sink) => writeChunks(sink, transform));
    await writeOutput(join(this.#path, RUN_FILES.weights), (sink) => writeChunks(sink, trained));
    return join(this.#path, RUN_FILES.weights);
  }

  /** A network that NERV cannot run gets no recipe, and is none the worse for that. */
  async saveRecipe(model: Model, project: Project): Promise<void> {
    const path = join(this.#path, RECIPE);
    if (existsSync(path)) return log(`${path} is not from an earlier run, and is left as it is.`);
    const chunkFiles = [RUN_FILES.weights, RUN_FILES.transform];
    try {
      await writeRecipe(path, model, { project: withAbsolutePaths(project, '.'), chunkFiles });
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      log(`There is no ${RECIPE}. ${error.message}`);
    }
  }
}
