import { appendFileSync, existsSync, realpathSync, statSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { UserError } from '../../base/errors.ts';
import { chunksOf } from '../../exchange/nerv-model.ts';
import { writeChunks } from '../../formats/nerv/write.ts';
import type { EpochMetrics } from '../../train/events.ts';
import type { Model } from '../../inference/model.ts';
import type { Project } from '../../train/project.ts';
import { CheckpointFiles } from './checkpoint-files.ts';
import { lockFolder } from './folder-lock.ts';
import { removeDrafts, writeOutput, writeText } from '../output.ts';
import { removeRecipe, writeRecipe } from '../recipe-output.ts';
import { withAbsolutePaths } from './project-file.ts';
import { log } from '../status.ts';

export const RUN_FILES = {
  weights: 'final.nerv',
  transform: 'transform.nerv',
  project: 'project.json',
  metrics: 'metrics.jsonl',
};

const RECIPE = 'recipe.lua';
const RECIPE_PARAMETERS = 'recipe_params.nerv';

/** The folder that `train` writes. */
export class RunFolder {
  readonly checkpoints: CheckpointFiles;
  readonly #path: string;
  readonly #mayReplace: boolean;
  #unlock?: () => void;

  /** Creates nothing yet, but refuses at once a folder that may not be written. */
  constructor(path: string, mayReplace: boolean) {
    this.#path = path;
    this.#mayReplace = mayReplace;
    this.checkpoints = new CheckpointFiles(path);
    if (!existsSync(path)) return;
    if (!statSync(path).isDirectory()) throw new UserError(`${path} is a file. Give --out a folder.`);
    this.#claim();
  }

  /** The project of the run that was begun here, if one was. */
  get projectPath(): string | undefined {
    const path = join(this.#path, RUN_FILES.project);
    return existsSync(path) ? path : undefined;
  }

  /** Only a run that has reached its end has a model and no checkpoint. */
  get isFinished(): boolean {
    return existsSync(join(this.#path, RUN_FILES.weights)) && !this.checkpoints.exist;
  }

  /** Refuses to start from the model that `begin` would remove: a crash before the first checkpoint would lose it. */
  protect(startFiles: readonly string[]): void {
    const own = [RUN_FILES.weights, RUN_FILES.transform, RECIPE_PARAMETERS]
      .map((name) => join(this.#path, name))
      .filter(existsSync);
    const isOwn = (file: string): boolean => own.some((path) => realpathSync(path) === realpathSync(file));
    const doomed = startFiles.filter(existsSync).findLast(isOwn);
    if (doomed)
      throw new UserError(
        `The run starts from ${doomed}, which it would replace. Give --out another folder.`,
      );
  }

  /** Clears away an earlier run; but of one that is `resumed`, only what will be written again. */
  async begin(project: Project, resumed: boolean): Promise<void> {
    await mkdir(this.#path, { recursive: true });
    this.#claim();
    await removeRecipe(join(this.#path, RECIPE));
    if (!resumed) {
      for (const name of [RUN_FILES.weights, RUN_FILES.transform])
        await rm(join(this.#path, name), { force: true });
      await this.checkpoints.remove();
    }
    await removeDrafts(this.#path, Object.values(RUN_FILES));
    await writeText(
      join(this.#path, RUN_FILES.project),
      `${JSON.stringify(withAbsolutePaths(project, '.'), null, 2)}\n`,
    );
    await writeText(join(this.#path, RUN_FILES.metrics), '');
  }

  close(): void {
    this.#unlock?.();
  }

  #claim(): void {
    if (this.#unlock) return;
    this.#unlock = lockFolder(this.#path);
    const earlier = Object.values(RUN_FILES).find((name) => existsSync(join(this.#path, name)));
    if (!earlier || this.#mayReplace) return;
    this.close();
    const remedy = this.checkpoints.exist ? 'Go on with --resume, choose' : 'Choose';
    throw new UserError(
      `${this.#path} already holds a run (${earlier}). ${remedy} another folder, or add --overwrite.`,
    );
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
