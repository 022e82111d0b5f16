// The user's files, and the one dataset that is open. One job runs at a time, and a new one ends the last.
import { DataRefusal, type DataProgress, type DataReport } from '../../data/check/report.ts';
import { openDataset } from '../../data/dataset.ts';
import { type BundleHost, withBundles } from '../../data/files/bundle-host.ts';
import type { Answers } from '../../data/drop/types.ts';
import type { Dataset } from '../../data/types.ts';
import type { DataShape } from '../../network/definition.ts';
import { demandsOf, shapeOf } from '../../inference/model.ts';
import type { Project } from '../../train/project.ts';
import { usesLattices } from '../../train/sequence/criterion.ts';
import { BrowserFiles, type UserFiles } from '../host/files.ts';
import { throttled } from '../throttle.ts';
import { identityOf } from './identity.ts';
import type { Recognised } from './intake.ts';

export interface CheckResult {
  readonly report: DataReport;
  /** Present if the data has passed. */
  readonly shape?: DataShape;
  /** Likewise. It changes when the data does. */
  readonly identity?: number;
  /** Why it has not, in a few lines. */
  readonly refusal?: string;
}

type Demands = ReturnType<typeof demandsOf>;
type OnProgress = (progress: DataProgress) => void;

export class DataDesk {
  readonly #pageUrl: string;
  #plain: BrowserFiles;
  #files: BundleHost;
  #open?: { readonly project: Project; readonly dataset: Dataset };
  /** Of the model that a project starts from, by its files. */
  readonly #demands = new Map<string, Demands | undefined>();
  #job = { abort: new AbortController(), ended: Promise.resolve<unknown>(undefined) };

  constructor(pageUrl: string) {
    this.#pageUrl = pageUrl;
    this.#plain = new BrowserFiles(pageUrl);
    this.#files = withBundles(this.#plain);
  }

  get files(): BundleHost {
    return this.#files;
  }

  /** What was unpacked is kept while files are only added. Once one goes, its path may come to mean another. */
  setFiles(files: UserFiles): Promise<void> {
    return this.#start(async () => {
      await this.#closeDataset();
      if (this.#plain.growTo(files)) return;
      this.#demands.clear();
      const old = this.#files;
      this.#plain = new BrowserFiles(this.#pageUrl);
      this.#plain.growTo(files);
      this.#files = withBundles(this.#plain);
      await old.close();
    });
  }

  recognise(
    paths: string[],
    answers: Answers,
    recipe: string | undefined,
    lattices: boolean,
    onProgress: OnProgress,
  ): Promise<Recognised> {
    const tell = throttled((done: number, total: number) =>
      onProgress({ task: 'Looking at the files', fraction: done / total }),
    );
    return this.#start(async (signal) => {
      // A first visit has no need of it.
      const { takeIn } = await import('./intake.ts');
      return takeIn(paths, recipe, this.#files, { answers, lattices, signal, onProgress: tell });
    });
  }

  async check(project: Project, onProgress: OnProgress): Promise<CheckResult> {
    try {
      const dataset = await this.dataset(project, throttled(onProgress));
      return { report: dataset.report, shape: shapeOf(dataset), identity: identityOf(dataset) };
    } catch (error) {
      if (error instanceof DataRefusal) return { report: error.report, refusal: error.message };
      throw error;
    }
  }

  dataset(project: Project, onProgress?: OnProgress): Promise<Dataset> {
    return this.#start(async (signal) => {
      if (this.#open && serves(this.#open, project)) return this.#open.dataset;
      await this.#closeDataset();
      const { data, frontEnd, criterion } = project;
      const demands = project.start.demands ?? (await this.#demandsOf(project.start.files));
      const dataset = await openDataset(data, frontEnd, this.#files, {
        ...demands,
        lattices: usesLattices(criterion),
        signal,
        onProgress,
      });
      this.#open = { project, dataset };
      return dataset;
    });
  }

  /** The dataset, if it is open already. Unlike `dataset`, this ends no job. */
  opened(project: Project): Dataset | undefined {
    return this.#open && serves(this.#open, project) ? this.#open.dataset : undefined;
  }

  cancel(): void {
    this.#job.abort.abort();
  }

  #start<T>(job: (signal: AbortSignal) => Promise<T>): Promise<T> {
    this.cancel();
    const abort = new AbortController();
    const result = this.#job.ended.then(() => job(abort.signal));
    this.#job = { abort, ended: result.catch(() => {}) };
    return result;
  }

  /** Training goes on from a model with its classes, in its order. Bare parameters, which are no model, demand nothing. */
  async #demandsOf(paths: readonly string[]): Promise<Demands | undefined> {
    if (paths.length > 0 && !this.#demands.has(String(paths))) {
      const { importModel } = await import('../../exchange/models.ts');
      const imported = await importModel(paths, this.#files).catch(() => undefined);
      this.#demands.set(String(paths), imported && demandsOf(imported.model));
    }
    return this.#demands.get(String(paths));
  }

  async #closeDataset(): Promise<void> {
    const open = this.#open;
    this.#open = undefined;
    await open?.dataset.close();
  }
}

function serves(open: { project: Project; dataset: Dataset }, wanted: Project): boolean {
  const key = ({ data, frontEnd, start, criterion }: Project): string =>
    JSON.stringify([data, frontEnd, start.files, start.demands, usesLattices(criterion)]);
  return key(open.project) === key(wanted);
}
