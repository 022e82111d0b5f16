import type { Backend } from '../backends/backend.ts';
import { UserError } from '../base/errors.ts';
import type { Dataset, SgdBuffer } from '../data/types.ts';
import { contextOf, resolveNetwork } from '../network/analyse.ts';
import { initialise, type Parameters } from '../network/initialise.ts';
import type { RunControl } from './control.ts';
import { Engine } from './engine.ts';
import type { TrainEvent } from './events.ts';
import { shapeOf, type Model } from './model.ts';
import { IN_ORDER, NO_UPDATE, runPass } from './pass.ts';
import { ProgressMeter } from './progress.ts';
import type { Project } from './project.ts';
import { afterEpoch, SCHEDULE_START } from './schedule.ts';
import { Totals } from './totals.ts';
import { coefficientsOf } from './update-rule.ts';

interface Buffers {
  readonly train: SgdBuffer;
  readonly cv?: SgdBuffer;
}

/** One run of a project: epochs, validation and the schedule. */
export class Trainer {
  readonly #project: Project;
  readonly #dataset: Dataset;
  readonly #buffers: Buffers;
  readonly #engine: Engine;
  /** The last weights known to be good. */
  #snapshot: Parameters;
  #running = false;

  /** Checks the graph against the data, and puts the network on the device. */
  static async prepare(project: Project, dataset: Dataset, backend: Backend): Promise<Trainer> {
    const { batching, seed } = project;
    const network = resolveNetwork(project.graph, shapeOf(dataset));
    const options = { ...batching, context: contextOf(network), seed };
    const buffers = {
      train: dataset.train.buffer(options),
      cv: dataset.cv?.buffer({ ...options, ...IN_ORDER }),
    };
    if (buffers.train.examples === 0) {
      throw new UserError('The training set does not fill one batch. Lower the batch size, or add data.');
    }
    const most = (key: keyof SgdBuffer['capacity']): number =>
      Math.max(buffers.train.capacity[key], buffers.cv?.capacity[key] ?? 0);
    const { batchSize } = batching;
    const capacity = { batchSize, examples: most('examples'), rows: most('rows'), targets: most('targets') };
    // Loading comes first: it refuses a network that is too large before its weights are drawn.
    const engine = await Engine.load(backend, network, capacity, ['train', 'evaluate']);
    const streams = new Map(dataset.streams.map((stream) => [stream.name, stream]));
    return new Trainer(project, dataset, buffers, engine, initialise(network, streams, seed));
  }

  private constructor(
    project: Project,
    dataset: Dataset,
    buffers: Buffers,
    engine: Engine,
    start: Parameters,
  ) {
    this.#project = project;
    this.#dataset = dataset;
    this.#buffers = buffers;
    this.#engine = engine;
    this.#snapshot = start;
    engine.setParameters(start);
  }

  /** Trains until the schedule ends or `control` stops it, then frees the device. Call it once. */
  async run(control: RunControl, report: (event: TrainEvent) => void): Promise<'finished' | 'stopped'> {
    this.#running = true;
    try {
      await this.#runEpochs(control, report);
      return control.stopped ? 'stopped' : 'finished';
    } finally {
      this.#running = false;
      this.#engine.dispose();
    }
  }

  /**
   * During a run and after a stop, the weights as they stand. After the schedule's end, the best epoch's.
   * After a failure, the last that were good.
   */
  async model(): Promise<Model> {
    const present = this.#running ? await this.#engine.getParameters().catch(() => undefined) : undefined;
    return {
      graph: this.#project.graph,
      frontEnd: this.#dataset.frontEnd,
      streams: shapeOf(this.#dataset).streams,
      classes: this.#dataset.classes,
      parameters: present && allFinite(present) ? present : this.#snapshot,
    };
  }

  async #runEpochs(control: RunControl, report: (event: TrainEvent) => void): Promise<void> {
    for (let state = SCHEDULE_START; !state.finished;) {
      const epoch = state.epoch + 1;
      const learningRate = this.#project.update.learningRate * state.scale;
      const started = control.seconds;
      const train = await this.#train(epoch, learningRate, control, report);
      const seconds = control.seconds - started;
      const cv = await this.#validate(epoch, control, report);
      if (control.stopped) return this.#takeSnapshot(epoch);

      state = afterEpoch(this.#project.schedule, state, (cv ?? train).crossEntropy);
      if (state.accepted) await this.#takeSnapshot(epoch);
      else this.#engine.setParameters(this.#snapshot);
      report({
        kind: 'epoch',
        epoch,
        frames: train.frames,
        trainCe: train.crossEntropy,
        trainAccuracy: train.accuracy,
        cvCe: cv?.crossEntropy ?? null,
        cvAccuracy: cv?.accuracy ?? null,
        framesPerSecond: train.frames / seconds,
        learningRate,
        accepted: state.accepted,
      });
    }
  }

  async #train(
    epoch: number,
    learningRate: number,
    control: RunControl,
    report: (event: TrainEvent) => void,
  ): Promise<Totals> {
    const { update, batching, schedule } = this.#project;
    const { train, cv } = this.#buffers;
    const work = {
      ...batching,
      epochs: schedule.epochs,
      trainFrames: train.examples,
      cvFrames: cv?.examples ?? 0,
    };
    const meter = new ProgressMeter(work, epoch, control.seconds);
    const coefficients = coefficientsOf({ ...update, learningRate }, batching.batchSize);
    const totals = new Totals();
    this.#engine.resetOptimiser();
    for await (const results of runPass(this.#engine, 'train', train.fills(epoch), coefficients)) {
      if (!Number.isFinite(totals.add(results).loss)) throw diverged(epoch, 'the cross entropy');
      const progress = meter.add(results, control.seconds);
      if (progress) report({ kind: 'progress', ...progress, learningRate });
      if (!(await control.mayContinue())) break;
    }
    return totals;
  }

  async #validate(
    epoch: number,
    control: RunControl,
    report: (event: TrainEvent) => void,
  ): Promise<Totals | undefined> {
    const { cv } = this.#buffers;
    if (!cv || control.stopped) return undefined;
    report({ kind: 'validating', epoch });
    const totals = new Totals();
    for await (const results of runPass(this.#engine, 'evaluate', cv.fills(0), NO_UPDATE)) {
      if (!Number.isFinite(totals.add(results).loss)) throw diverged(epoch, 'the cv cross entropy');
      if (!(await control.mayContinue())) break;
    }
    return totals;
  }

  async #takeSnapshot(epoch: number): Promise<void> {
    const present = await this.#engine.getParameters();
    if (!allFinite(present)) throw diverged(epoch, 'a weight');
    this.#snapshot = present;
  }
}

function allFinite(parameters: Parameters): boolean {
  for (const { data } of parameters.values()) {
    for (let i = 0; i < data.length; i++) if (!Number.isFinite(data[i])) return false;
  }
  return true;
}

function diverged(epoch: number, what: string): UserError {
  return new UserError(
    `Training diverged in epoch ${epoch}: ${what} is no longer a finite number. ` +
      'The model is back at its last good weights. Lower the learning rate or the weight decay.',
  );
}
