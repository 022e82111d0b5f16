// The user's files, and the one dataset that is open. One job runs at a time, and a new one ends the last.
import { DataRefusal, type DataProgress, type DataReport } from '../data/check/report.ts';
import type { DataFile } from '../data/config.ts';
import { openDataset } from '../data/dataset.ts';
import { type BundleHost, withBundles } from '../data/drop/bundle-host.ts';
import type { Answers, Drop } from '../data/drop/types.ts';
import type { Dataset } from '../data/types.ts';
import type { DataShape } from '../network/definition.ts';
import { shapeOf } from '../train/model.ts';
import type { Project } from '../train/project.ts';
import { identityOf } from './data-identity.ts';
import { BrowserFiles, type UserFiles } from './files.ts';
import { throttled } from './throttle.ts';

export interface Recognised {
  readonly drop: Drop;
  /** Its rows as a project stores them. */
  readonly files: DataFile[];
}

export interface CheckResult {
  readonly report: DataReport;
  /** Present if the data has passed. */
  readonly shape?: DataShape;
  /** Likewise. It changes when the data does. */
  readonly identity?: number;
  /** Why it has not, in a few lines. */
  readonly refusal?: string;
}

type OnProgress = (progress: DataProgress) => void;

export class DataDesk {
  readonly #pageUrl: string;
  #plain: BrowserFiles;
  #files: BundleHost;
  #open?: { readonly project: Project; readonly dataset: Dataset };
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
      const old = this.#files;
      this.#plain = new BrowserFiles(this.#pageUrl);
      this.#plain.growTo(files);
      this.#files = withBundles(this.#plain);
      await old.close();
    });
  }

  recognise(paths: string[], answers: Answers, onProgress: OnProgress): Promise<Recognised> {
    const tell = throttled((done: number, total: number) =>
      onProgress({ task: 'Looking at the files', fraction: done / total }),
    );
    return this.#start(async (signal) => {
      // A first visit has no need of it.
      const { dataFilesOf, recognise } = await import('../data/drop/recognise.ts');
      const drop = await recognise(paths, this.#files, { answers, signal, onProgress: tell });
      return { drop, files: dataFilesOf(drop) };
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
      const { data, frontEnd, seed } = project;
      const dataset = await openDataset(data, frontEnd, this.#files, { seed, signal, onProgress });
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

  async #closeDataset(): Promise<void> {
    const open = this.#open;
    this.#open = undefined;
    await open?.dataset.close();
  }
}

/** The seed matters to a dataset only if it chose a cv set. */
function serves(open: { project: Project; dataset: Dataset }, wanted: Project): boolean {
  const split = open.dataset.report.sets.some((set) => set.splitBy);
  const key = ({ data, frontEnd, seed }: Project): string => JSON.stringify([data, frontEnd, split && seed]);
  return key(open.project) === key(wanted);
}
