// Training, and the models that come of it.
import type { Backend, BackendChoice, BackendInfo } from '../../backends/backend.ts';
import { chooseBackend, replacementFor } from '../../backends/choose.ts';
import { UserError } from '../../base/errors.ts';
import type { Dataset } from '../../data/types.ts';
import type { Parameters } from '../../network/initialise.ts';
import type { LiveSettings } from '../../train/control.ts';
import { CLASS_COUNTS, type Model, startingValues } from '../../inference/model.ts';
import type { Project } from '../../train/project.ts';
import type { Trainer } from '../../train/trainer.ts';
import type { DataDesk } from '../data/desk.ts';
import { identityOf } from '../data/identity.ts';
import { browserCompute } from '../host/compute.ts';
import { RunCheckpoints } from './checkpoint-store.ts';
import type { RunEvent, RunRecord } from './record.ts';
import { Run, type RunResult } from './run.ts';
import { loadModel, saveRun } from './saved.ts';

/** The parameters of an earlier run that a new one starts from. */
export interface Inheritance {
  readonly runId: string;
  readonly ids: readonly string[];
}

export class RunDesk {
  readonly #data: DataDesk;
  #run?: Run;
  #training?: { readonly id: string; readonly trainer: Trainer };
  /** The last run's, so that it can be exported even if the browser would not store it. */
  #last?: { readonly id: string; readonly model: Model };
  /** Chosen ahead, so that Train need not wait for it. */
  #ready?: { readonly choice: BackendChoice; readonly backend: Promise<Backend> };

  constructor(data: DataDesk) {
    this.#data = data;
  }

  /** Present during a run. It is let go afterwards, for it holds on to the back end's memory. */
  get trainer(): Trainer | undefined {
    return this.#training?.trainer;
  }

  async prepareBackend(choice: BackendChoice): Promise<BackendInfo> {
    const backend = this.#takeBackend(choice);
    this.#ready = { choice, backend };
    return (await backend).info;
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
    const given = await (inheritance ? this.#inherit(inheritance) : this.#readStart(project));
    const start = inheritance ? { files: [], initialiseMissing: true } : project.start;
    const { Trainer } = await import('../../train/trainer.ts');
    return this.#carryOut(run, dataset, choice, (backend) =>
      Trainer.prepare({ ...project, start }, dataset, backend, given),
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
    const best = (await loadModel(id, 'best')) ?? (await loadModel(id));
    run.takeUp(checkpoint.position.epochs, best?.parameters);
    const dataset = await this.#data.dataset(project);
    const { Trainer } = await import('../../train/trainer.ts');
    return this.#carryOut(run, dataset, choice, (backend) =>
      Trainer.resume(project, dataset, backend, checkpoint),
    );
  }

  requestCheckpoint(): void {
    if (this.#run) this.#run.control.checkpointWanted = true;
  }

  steer(command: 'pause' | 'step' | 'resume' | 'stop'): void {
    this.#run?.control[command]();
  }

  change(change: LiveSettings): void {
    this.#run?.change(change);
  }

  /** Of the run that is under way, the weights as they stand. */
  async model(runId: string): Promise<Model> {
    if (this.#training?.id === runId) return this.#training.trainer.model();
    const model = this.#last?.id === runId ? this.#last.model : await loadModel(runId);
    if (!model) throw new UserError('The browser no longer has the model of this run. Train it again.');
    return model;
  }

  /** Stores a model that was not trained here as a run. */
  async add(record: RunRecord, model: Model): Promise<RunRecord> {
    await saveRun(record, { model });
    return record;
  }

  /** Stores the weights of a run's best epoch as the model of `record`. */
  async addBest(record: RunRecord, runId: string): Promise<RunRecord> {
    const best = await loadModel(runId, 'best');
    if (!best) throw new UserError('The browser no longer has the weights of that epoch. Train it again.');
    return this.add(record, best);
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
      replacementFor(choice, attempt, browserCompute).then(adopt);
    try {
      const trainer = await load(adopt(await this.#takeBackend(choice)));
      this.#training = { id: run.id, trainer };
      const result = await run.follow(trainer, identityOf(dataset), reconnect);
      if (result.record.latest) this.#last = { id: run.id, model: await trainer.model() };
      return result;
    } finally {
      this.#training = undefined;
      // Each run gets a new one, which gives wasm's memory back.
      for (const backend of backends) backend.dispose();
    }
  }

  async #inherit({ runId, ids }: Inheritance): Promise<Parameters> {
    const kept = new Set([...ids, CLASS_COUNTS]);
    return new Map([...startingValues(await this.model(runId))].filter(([id]) => kept.has(id)));
  }

  async #readStart(project: Project): Promise<Parameters | undefined> {
    if (project.start.files.length === 0) return undefined;
    const { readStart } = await import('../../exchange/start.ts');
    return (await readStart(project, this.#data.files)).parameters;
  }

  #takeBackend(choice: BackendChoice): Promise<Backend> {
    const ready = this.#ready;
    this.#ready = undefined;
    if (ready?.choice === choice) return ready.backend;
    ready?.backend.then((backend) => backend.dispose()).catch(() => {});
    return chooseBackend(choice, browserCompute);
  }
}
