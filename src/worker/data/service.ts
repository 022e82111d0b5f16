// The user's files, and the one dataset that is open. One job runs at a time, and a new one ends the last.
import { messageOf } from '../../base/errors.ts';
import { DataRefusal, type DataProgress, type DataReport } from '../../data/check/report.ts';
import { type BundleHost, withBundles } from '../../data/files/bundle-host.ts';
import { type DataPlan, type Decision, isOpen, OpenQuestions, type TablePlan } from '../../data/plan/plan.ts';
import type { Dataset, Preview } from '../../data/types.ts';
import type { ImportedModel } from '../../exchange/models.ts';
import { shapeOf } from '../../inference/model.ts';
import type { DataShape } from '../../network/definition.ts';
import { needsOf } from '../../train/needs.ts';
import { demandsOn, openRunData, type RunOrigin, type RunWatch, type Start } from '../../train/open-run.ts';
import type { Project } from '../../train/project.ts';
import { BrowserFiles, type UserFiles } from '../host/files.ts';
import { loadModel } from '../runs/saved.ts';
import { throttled } from '../throttle.ts';
import { identityOf } from './identity.ts';
import type { IntakeOptions, Recognised } from './intake.ts';

export interface CheckResult {
  readonly report: DataReport;
  /** Present if the data has passed. */
  readonly shape?: DataShape;
  /** Present if the data has passed. It changes when the data does. */
  readonly identity?: number;
  /** Why it has not, in a few lines. */
  readonly refusal?: string;
}

/** The plan is there as far as it could be made, whatever else has gone wrong. */
export interface Checked {
  readonly decisions: readonly Decision[];
  readonly tables: readonly TablePlan[];
  readonly result?: CheckResult;
  readonly failure?: string;
}

export type DropSettings = Omit<IntakeOptions, 'signal' | 'onProgress'>;
type OnProgress = (progress: DataProgress) => void;

export class DataService {
  readonly #pageUrl: string;
  #plain: BrowserFiles;
  #files: BundleHost;
  #open?: { readonly project: Project; readonly dataset: Dataset };
  /** Of the model that a project starts from, by its files. */
  readonly #models = new Map<string, ImportedModel | undefined>();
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
  setFiles(files: UserFiles, afresh = false): Promise<void> {
    return this.#start(async () => {
      await this.#closeDataset();
      if (!afresh && this.#plain.growTo(files)) return;
      this.#models.clear();
      const old = this.#files;
      this.#plain = new BrowserFiles(this.#pageUrl);
      this.#plain.growTo(files);
      this.#files = withBundles(this.#plain);
      await old.close();
    });
  }

  recognise(
    paths: string[],
    recipe: string | undefined,
    settings: DropSettings,
    onProgress: OnProgress,
  ): Promise<Recognised> {
    const tell = throttled((done: number, total: number) =>
      onProgress({ task: 'Looking at the files', fraction: done / total }),
    );
    return this.#start(async (signal) => {
      // A first visit has no need of it.
      const { takeIn } = await import('./intake.ts');
      return takeIn(paths, recipe, this.#files, { ...settings, signal, onProgress: tell });
    });
  }

  async check(project: Project, onProgress: OnProgress): Promise<Checked> {
    let plan: Checked = { decisions: [], tables: [] };
    const onPlan = ({ decisions, tables }: DataPlan): void => void (plan = { decisions, tables });
    try {
      const dataset = await this.dataset(project, { onProgress: throttled(onProgress), onPlan });
      onPlan(dataset.plan);
      return {
        ...plan,
        result: { report: dataset.report, shape: shapeOf(dataset), identity: identityOf(dataset) },
      };
    } catch (error) {
      if (error instanceof DataRefusal)
        return { ...plan, result: { report: error.report, refusal: error.message } };
      if (!(error instanceof OpenQuestions)) return { ...plan, failure: messageOf(error) };
      return { ...plan, decisions: [...plan.decisions.filter((own) => !isOpen(own)), ...error.questions] };
    }
  }

  dataset(
    project: Project,
    { checkpoint, ...watch }: RunWatch & Pick<RunOrigin, 'checkpoint'> = {},
  ): Promise<Dataset> {
    return this.#start(async (signal) => {
      if (this.#open && serves(this.#open, project)) return this.#open.dataset;
      await this.#closeDataset();
      const origin = checkpoint ? { checkpoint } : await this.demandsOf(project);
      const dataset = await openRunData(project, origin, this.#files, { ...watch, signal });
      this.#open = { project, dataset };
      return dataset;
    });
  }

  /** A training utterance, by its place from 0 to 1, as it is and augmented. Nothing, until the data has been checked. */
  async preview(
    project: Project,
    place: number,
    draw: number,
  ): Promise<(Preview & { key: string }) | undefined> {
    const corpus = this.opened(project)?.train;
    if (!corpus) return undefined;
    const number = Math.floor(place * corpus.utterances);
    return {
      key: corpus.keyOf(number),
      ...(await corpus.preview(number, project.augmentation, project.seed + draw)),
    };
  }

  /** The dataset, if it is open already. Unlike `dataset`, this ends no job. */
  opened(project: Project): Dataset | undefined {
    return this.#open && serves(this.#open, project) ? this.#open.dataset : undefined;
  }

  /** What the model that the project starts from asks of its data. Bare parameters, which are no model, ask nothing. */
  async demandsOf({ start: { files, demands }, graph }: Project): Promise<Start> {
    if (demands?.vocabularyOf)
      return { ...demands, vocabulary: (await loadModel(demands.vocabularyOf))?.vocabulary };
    if (demands) return demands;
    if (files.length === 0) return {};
    if (!this.#models.has(String(files))) {
      const { importModel } = await import('../../exchange/models.ts');
      const imported = await importModel(files, this.#files).catch(() => undefined);
      // Its weights are not kept.
      this.#models.set(
        String(files),
        imported && { ...imported, model: { ...imported.model, parameters: new Map() } },
      );
    }
    const known = this.#models.get(String(files));
    return known ? demandsOn(graph, [known.model], known.foreign) : {};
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

function serves(open: { project: Project; dataset: Dataset }, wanted: Project): boolean {
  const key = (project: Project): string => {
    const { data, frontEnd, start } = project;
    return JSON.stringify([data, frontEnd, start.files, start.demands, needsOf(project)]);
  };
  return key(open.project) === key(wanted);
}
