import { appendFileSync, existsSync, mkdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { UserError } from '../../base/errors.ts';
import type { FileHost } from '../../base/host.ts';
import { chunksOf } from '../../exchange/nerv-model.ts';
import { writeChunks } from '../../formats/nerv/write.ts';
import type { Model } from '../../inference/model.ts';
import { identityOf, releaseInput, statOf } from '../../node/guard.ts';
import {
  removeDrafts,
  removeOutputs,
  targetOf,
  writeFailure,
  writeOutputs,
  writing,
} from '../../node/output.ts';
import { CHECKPOINT, RECIPE, RUN_FILES, takenNames } from '../../node/run-files.ts';
import type { EpochMetrics } from '../../train/events.ts';
import type { Project } from '../../train/project.ts';
import type { ClusterSettings } from '../cluster/settings.ts';
import { uneditedRecipeFiles, writeRecipe } from '../recipe-output.ts';
import { log } from '../status.ts';
import { CheckpointFiles } from './checkpoint-files.ts';
import { FolderLock, LOCK } from './folder-lock.ts';
import { withAbsolutePaths } from './project-file.ts';

/** The folder that `train` writes. */
export class RunFolder {
  readonly checkpoints: CheckpointFiles;
  readonly #path: string;
  readonly #mayReplace: boolean;
  #lock?: FolderLock;
  /** What an earlier run left: its own files, and its recipe's. */
  #earlier: string[] = [];
  #earlierRecipe: string[] = [];

  /** Creates nothing yet, but refuses at once a folder that may not be written. */
  static async open(path: string, mayReplace: boolean): Promise<RunFolder> {
    const info = statOf(path);
    if (info && !info.isDirectory()) throw new UserError(`${path} is a file. Give --out a folder.`);
    const folder = await writing(path, () => new RunFolder(path, mayReplace));
    if (info) await folder.#claim();
    return folder;
  }

  private constructor(path: string, mayReplace: boolean) {
    this.#path = path;
    this.#mayReplace = mayReplace;
    this.checkpoints = new CheckpointFiles(this.#at(CHECKPOINT), () => this.#lock);
  }

  /** The project of the run that was begun here, if one was. */
  get projectPath(): string | undefined {
    const path = this.#at(RUN_FILES.project);
    return existsSync(path) ? path : undefined;
  }

  /** Only a run that has reached its end has a model and no checkpoint. */
  get isFinished(): boolean {
    return existsSync(this.#at(RUN_FILES.weights)) && !this.checkpoints.exist;
  }

  /** The run may lie within its data's folder. Its own files are then no part of that data. */
  hiddenFrom<Host extends FileHost>(host: Host): Host {
    const own = new Set([...this.#earlier, ...this.#earlierRecipe].map((path) => basename(path)));
    const folder = identityOf(statOf(this.#path));
    const isOwn = (path: string): boolean =>
      (own.has(basename(path)) || LOCK.test(basename(path))) && identityOf(statOf(dirname(path))) === folder;
    return {
      ...host,
      list: async (path) => (await host.list(path)).filter((found) => found === path || !isOwn(found)),
    };
  }

  /** Clears away an earlier run; but of one that is `resumed`, only what will be written again. */
  async begin(project: Project, resumed: boolean, cluster?: ClusterSettings): Promise<void> {
    await writing(this.#path, () => mkdirSync(targetOf(this.#path), { recursive: true }));
    await this.#claim();
    this.checkLock();
    // A run may start from its own project, which it then writes again.
    releaseInput(this.#at(RUN_FILES.project));
    const model = [RUN_FILES.weights, RUN_FILES.transform].map(this.#at);
    removeOutputs([
      ...(resumed ? [] : [...model, ...this.checkpoints.paths.toReversed()]),
      ...this.#earlierRecipe,
      ...(cluster ? [] : [this.#at(RUN_FILES.cluster)]),
    ]);
    removeDrafts([...Object.values(RUN_FILES), CHECKPOINT, RECIPE].map(this.#at));
    const texts = [
      [RUN_FILES.metrics, ''],
      [RUN_FILES.project, jsonOf(withAbsolutePaths(project, '.'))],
      ...(cluster ? [[RUN_FILES.cluster, jsonOf(cluster)]] : []),
    ];
    await writeOutputs(
      texts.map(([name]) => this.#at(name)),
      (sinks) => Promise.all(sinks.map((sink, i) => sink.write(Buffer.from(texts[i][1])))),
      this.checkLock,
    );
  }

  /** Throws if another process has taken the folder over. */
  readonly checkLock = (): void => this.#lock!.check();

  close(): void {
    this.checkpoints.close();
    this.#lock?.release();
  }

  addEpoch(metrics: EpochMetrics): void {
    const path = this.#at(RUN_FILES.metrics);
    try {
      appendFileSync(path, `${JSON.stringify(metrics)}\n`);
    } catch (error) {
      throw writeFailure(path, error as Error);
    }
  }

  async saveModel(model: Model, project: Project): Promise<void> {
    this.checkLock();
    const { trained, transform, spare } = chunksOf(model);
    await writeOutputs(
      [RUN_FILES.transform, RUN_FILES.weights].map(this.#at),
      async ([first, second]) => {
        await writeChunks(first, [...transform, ...spare]);
        await writeChunks(second, trained);
      },
      this.checkLock,
    );
    log(`Wrote ${this.#at(RUN_FILES.weights)}`);
    await this.#saveRecipe(model, project);
  }

  /** A network that NERV cannot run gets no recipe, and is none the worse for that. A failed write is still a fault. */
  async #saveRecipe(model: Model, project: Project): Promise<void> {
    const options = {
      project: withAbsolutePaths(project, '.'),
      chunkFiles: [RUN_FILES.weights, RUN_FILES.transform],
    };
    try {
      await writeRecipe(this.#at(RECIPE), model, options, this.checkLock);
    } catch (error) {
      if (!(error instanceof UserError) || error.cause) throw error;
      this.checkLock();
      log(`No recipe is written for this model. ${error.message}`);
    }
  }

  async #claim(): Promise<void> {
    if (this.#lock) return;
    this.#lock = await FolderLock.acquire(this.#path);
    const { earlier, foreign } = takenNames(this.#path, this.checkpoints.paths);
    this.#earlier = earlier;
    this.#earlierRecipe = earlier.length > 0 ? await uneditedRecipeFiles(this.#at(RECIPE)) : [];
    if (foreign.length === 0 && (earlier.length === 0 || this.#mayReplace)) return;
    this.close();
    if (foreign.length > 0) {
      throw new UserError(
        `${foreign[0]} is not from an earlier run, and this run would replace it. Move it, or choose another folder.`,
      );
    }
    const remedy = this.checkpoints.exist ? 'Go on with --resume, choose' : 'Choose';
    throw new UserError(
      `${this.#path} already holds a run (${basename(earlier[0])}). ${remedy} another folder, or add --overwrite.`,
    );
  }

  readonly #at = (name: string): string => join(this.#path, name);
}

function jsonOf(value: object): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}
