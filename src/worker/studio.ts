// The protocol between the page and its worker: the page calls these methods through comlink.
import type { Backend, BackendChoice, BackendInfo } from '../backends/backend.ts';
import { chooseBackend } from '../backends/choose.ts';
import { UserError } from '../base/errors.ts';
import { RunControl } from '../train/control.ts';
import type { TrainEvent } from '../train/events.ts';
import type { Model } from '../train/model.ts';
import type { Project } from '../train/project.ts';
import { Trainer } from '../train/trainer.ts';
import { browserCompute } from './compute.ts';
import { DataDesk } from './data-desk.ts';
import { runAndSave, type RunResult } from './run.ts';
import { loadModel } from './saved-run.ts';
import { PrivateFile } from './scratch.ts';
import { throttled } from './throttle.ts';

/** Kept out of the first load. A run fetches it, so that its export works even if the server is gone by then. */
const loadWriter = (): Promise<typeof import('../exchange/nerv-model.ts')> =>
  import('../exchange/nerv-model.ts');

export class Studio {
  readonly data: DataDesk;
  /** Of the present run, or the last. */
  control = new RunControl();
  /** What an export draws on. A trainer is let go after its run, for it holds on to the back end's memory. */
  #trained?: Trainer | Model;
  /** Chosen ahead, so that Train need not wait for it. */
  #ready?: { readonly choice: BackendChoice; readonly backend: Promise<Backend> };
  #exported?: PrivateFile;

  constructor(pageUrl: string) {
    this.data = new DataDesk(pageUrl);
  }

  async prepareBackend(choice: BackendChoice): Promise<BackendInfo> {
    const backend = this.#takeBackend(choice);
    this.#ready = { choice, backend };
    return (await backend).info;
  }

  /** Rejects if the run cannot start. A failure after that is in the result, and leaves a model. */
  async train(
    project: Project,
    choice: BackendChoice,
    report: (event: TrainEvent) => void,
  ): Promise<RunResult> {
    const control = (this.control = new RunControl());
    const [dataset] = await Promise.all([this.data.dataset(project), loadWriter()]);
    const backend = await this.#takeBackend(choice);
    try {
      const trainer = await Trainer.prepare(project, dataset, backend);
      const result = await runAndSave(trainer, project, control, (event) => {
        if (event.kind === 'progress') this.#trained = trainer;
        report(event);
      });
      if (this.#trained === trainer) this.#trained = await trainer.model();
      return result;
    } finally {
      // Each run gets a new one: that gives wasm's memory back, and replaces a device that was lost.
      backend.dispose();
    }
  }

  /** The model as it stands, as a file on disk that lasts until the next export is written. */
  async exportModel(onProgress: (share: number) => void): Promise<File> {
    const model = await (this.#trained instanceof Trainer
      ? this.#trained.model()
      : (this.#trained ?? loadModel()));
    if (!model) throw new UserError('There is no model yet. Press Train.');
    const { writeModel } = await loadWriter();
    const file = await PrivateFile.create();
    try {
      await writeModel(file, model, throttled(onProgress));
    } catch (error) {
      await file.remove();
      throw error;
    }
    await this.#exported?.remove();
    this.#exported = file;
    return file.toFile();
  }

  #takeBackend(choice: BackendChoice): Promise<Backend> {
    const ready = this.#ready;
    this.#ready = undefined;
    if (ready?.choice === choice) return ready.backend;
    ready?.backend.then((backend) => backend.dispose()).catch(() => {});
    return chooseBackend(choice, browserCompute);
  }
}
