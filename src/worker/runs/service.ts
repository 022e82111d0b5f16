// Training, and the models that come of it.
import type { Backend, BackendChoice, BackendInfo } from '../../backends/backend.ts';
import { chooseBackend, replacementFor } from '../../backends/choose.ts';
import { UserError } from '../../base/errors.ts';
import type { Dataset } from '../../data/types.ts';
import { CLASS_COUNTS, type Model, shapeOf, startingValues } from '../../inference/model.ts';
import type { Parameters } from '../../network/initialise.ts';
import type { LiveSettings } from '../../train/control.ts';
import { loadTrainer, type Start } from '../../train/open-run.ts';
import type { Project } from '../../train/project.ts';
import type { Trainer } from '../../train/trainer.ts';
import { identityOf } from '../data/identity.ts';
import type { DataService } from '../data/service.ts';
import { browserCompute, clearCache } from '../host/compute.ts';
import { RunCheckpoints } from './checkpoint-store.ts';
import type { RunEvent, RunRecord } from './record.ts';
import { Run, type RunResult } from './run.ts';
import { deleteRun, describedBy, loadModel, type RunModels, saveModel, saveRun } from './saved.ts';

/** The parameters that a run starts from. */
export interface Inheritance {
  /** The id of the run that has them. Without it they are in the project's start files. */
  readonly run?: string;
  /** By a parameter's id, the id that its values have there. */
  readonly ids: ReadonlyMap<string, string>;
  /** Whether the layer that scores the run's classes is among them. */
  readonly hasOutput?: boolean;
  /** Whether the run is another toolkit's model, which does not know its front end. */
  readonly foreign?: boolean;
}

export class RunService {
  readonly #data: DataService;
  #run?: Run;
  /** Present during a run. It is let go afterwards, for it holds on to the back end's memory. */
  #training?: { readonly id: string; readonly trainer: Trainer };
  /** The last run's, which is mostly wanted again at once. */
  #last?: { readonly id: string; readonly model: Model };
  /** Of the runs that the browser would not store, so that they can be exported all the same. */
  readonly #unsaved = new Map<string, RunModels>();
  /** The last change of a threshold. They are stored in turn. */
  #savingThreshold: Promise<unknown> = Promise.resolve();
  /** Chosen ahead, so that Train need not wait for it. */
  #ready?: { readonly choice: BackendChoice; readonly backend: Promise<Backend> };

  constructor(data: DataService) {
    this.#data = data;
  }

  async prepareBackend(choice: BackendChoice): Promise<BackendInfo> {
    const backend = this.#takeBackend(choice);
    this.#ready = { choice, backend };
    return (await backend).info;
  }

  /** So that the tuner starts afresh. */
  forgetKernels(): Promise<void> {
    return clearCache();
  }

  /** Rejects if the run cannot start. A failure after that is in the result, and leaves a model. */
  async train(
    record: RunRecord,
    choice: BackendChoice,
    report: (event: RunEvent) => void,
    inheritance?: Inheritance,
  ): Promise<RunResult> {
    const run = (this.#run = new Run(record, report));
    const { project } = record;
    const dataset = await this.#data.dataset(project);
    const { vocabulary } = await this.#data.demandsOf(project);
    const origin = { vocabulary, ...(inheritance && (await this.#inherit(inheritance, project))) };
    const start = inheritance?.run ? { files: [], initialiseMissing: true } : project.start;
    return this.#carryOut(run, dataset, choice, (backend) =>
      loadTrainer({ ...project, start }, origin, dataset, backend),
    );
  }

  /** Goes on with a run from its newest checkpoint, with the settings that it began with. */
  async resume(
    record: RunRecord,
    choice: BackendChoice,
    report: (event: RunEvent) => void,
  ): Promise<RunResult> {
    const { id, project } = record;
    const run = (this.#run = new Run(record, report));
    const { newestCheckpoint } = await import('../../train/checkpoint.ts');
    const checkpoint = await newestCheckpoint(new RunCheckpoints(id));
    if (!checkpoint)
      throw new UserError(
        'The browser no longer has a checkpoint of this run. Press Train to go on from its weights.',
      );
    if (checkpoint.isFallback)
      report({ kind: 'warning', message: 'The last checkpoint is damaged, so the one before it is used.' });
    const best = (await this.load(id, 'best')) ?? (await this.load(id));
    run.takeUp(checkpoint.position.epochs, best?.parameters);
    const dataset = await this.#data.dataset(project, { checkpoint });
    return this.#carryOut(run, dataset, choice, (backend) =>
      loadTrainer(project, { checkpoint }, dataset, backend),
    );
  }

  steer(command: 'pause' | 'step' | 'resume' | 'stop' | 'requestCheckpoint'): void {
    this.#run?.control[command]();
  }

  async change(change: LiveSettings): Promise<void> {
    await this.#run?.change(change);
  }

  /** How many steps the `model` of a run that is under way has now. */
  stepsOf(runId: string): number | undefined {
    return this.#training?.id === runId ? this.#training.trainer.steps : undefined;
  }

  /** Of the run that is under way, the weights as they stand. */
  async model(runId: string): Promise<Model> {
    if (this.#training?.id === runId) return this.#training.trainer.model();
    const model = this.#last?.id === runId ? this.#last.model : await this.load(runId);
    if (!model) throw new UserError('The browser no longer has the model of this run. Train it again.');
    return model;
  }

  /** Of a run that has ended. A drag gives many, and one that is out of date before its turn is not stored. */
  async setThreshold(id: string, threshold: number): Promise<void> {
    const model = { ...(await this.model(id)), threshold };
    this.#last = { id, model };
    if (this.#unsaved.has(id)) return void this.#unsaved.set(id, { ...this.#unsaved.get(id), model });
    const isOutdated = (): boolean => this.#last?.id === id && this.#last.model !== model;
    const stored = this.#savingThreshold.then(() => (isOutdated() ? undefined : saveModel(id, model)));
    this.#savingThreshold = stored.catch(() => {});
    await stored.catch((error: unknown) => {
      throw new UserError(
        `The browser cannot store the threshold (${String(error)}). It holds until you reload, so export the model now.`,
      );
    });
  }

  /** Stores a model that was not trained here as a run. */
  async add(record: RunRecord, model: Model): Promise<RunRecord> {
    const described = { ...describedBy(model, record), unsaved: undefined };
    await saveRun(described, { model });
    return described;
  }

  /** Stores the weights of a run's best epoch as the model of `record`. */
  async addBest(record: RunRecord, runId: string): Promise<RunRecord> {
    const best = await this.load(runId, 'best');
    if (!best) throw new UserError('The browser no longer has the weights of that epoch. Train it again.');
    return this.add(record, best);
  }

  /** Deletes a run, and tries again to store the `unsaved`. Gives the ids of those that it could. */
  async remove(runId: string, unsaved: readonly RunRecord[]): Promise<string[]> {
    await deleteRun(runId);
    this.#unsaved.delete(runId);
    const stored: string[] = [];
    for (const record of unsaved.filter(({ id }) => this.#unsaved.has(id))) {
      await saveRun(record, this.#unsaved.get(record.id)).then(
        () => stored.push(record.id),
        () => {},
      );
    }
    for (const id of stored) this.#unsaved.delete(id);
    return stored;
  }

  /** As it was last saved, or would have been. */
  async load(runId: string, part: keyof RunModels = 'model'): Promise<Model | undefined> {
    return this.#unsaved.has(runId) ? this.#unsaved.get(runId)![part] : loadModel(runId, part);
  }

  async #carryOut(
    run: Run,
    dataset: Dataset,
    choice: BackendChoice,
    load: (backend: Backend) => Promise<Trainer>,
  ): Promise<RunResult> {
    const backends: Backend[] = [];
    const adopt = (backend: Backend): Backend => {
      backends.push(backend);
      run.noteBackend(backend.info);
      return backend;
    };
    const reconnect = (attempt: number): Promise<Backend> =>
      replacementFor(choice, attempt, browserCompute, (info) => run.noteBackend(info)).then(adopt);
    try {
      const trainer = await load(adopt(await this.#takeBackend(choice)));
      this.#training = { id: run.id, trainer };
      const result = await run.follow(
        trainer,
        { dataIdentity: identityOf(dataset), shape: shapeOf(dataset) },
        reconnect,
      );
      const model = await trainer.model();
      if (result.record.latest) this.#last = { id: run.id, model };
      if (result.record.unsaved) this.#unsaved.set(run.id, run.modelsWith(model));
      else this.#unsaved.delete(run.id);
      return result;
    } finally {
      this.#training = undefined;
      // Each run gets a new one, which gives wasm's memory back.
      for (const backend of backends) backend.dispose();
    }
  }

  async #inherit({ run, ids, hasOutput, foreign }: Inheritance, project: Project): Promise<Start> {
    const model = run === undefined ? undefined : await this.model(run);
    const values = model ? startingValues(model) : await this.#readStart(project);
    const pairs = [...ids, [CLASS_COUNTS, CLASS_COUNTS]].filter(([, source]) => values.has(source));
    return {
      parameters: new Map(pairs.map(([id, source]) => [id, values.get(source)!])),
      classes: hasOutput ? model?.classes : undefined,
      record: foreign ? undefined : model?.frontEnd,
    };
  }

  async #readStart(project: Project): Promise<Parameters> {
    const { readStart } = await import('../../exchange/start.ts');
    return (await readStart(project, this.#data.files)).parameters!;
  }

  #takeBackend(choice: BackendChoice): Promise<Backend> {
    const ready = this.#ready;
    this.#ready = undefined;
    if (ready?.choice === choice) return ready.backend;
    ready?.backend.then((backend) => backend.dispose()).catch(() => {});
    return chooseBackend(choice, browserCompute, (info) => this.#run?.noteBackend(info));
  }
}
