import type { Backend } from '../backends/backend.ts';
import { UserError } from '../base/errors.ts';
import { firstNotFinite } from '../base/matrix.ts';
import type { Dataset } from '../data/types.ts';
import type { Compute } from '../engine/compute.ts';
import { EVALUATION, type Engine } from '../engine/engine.ts';
import { Totals } from '../engine/totals.ts';
import { shapeOf, type Model } from '../inference/model.ts';
import { resolveNetwork } from '../network/analyse.ts';
import { initialise, type Parameters } from '../network/initialise.ts';
import { restoreTensors, type Checkpoint } from './checkpoint.ts';
import { Checkpointer, type Checkpointing } from './checkpointer.ts';
import type { RunControl } from './control.ts';
import { describeCriterion } from './criterion.ts';
import type { EpochMetrics, TrainEvent } from './events.ts';
import type { Team } from './feed.ts';
import { needsOf, unitOf } from './needs.ts';
import { freshPass, freshPosition, metricsOf } from './position.ts';
import { ProgressMeter } from './progress.ts';
import type { Project } from './project.ts';
import { afterEpoch, type Phases, phasesOf, scheduleStart, type ScheduleState } from './schedule.ts';
import { loadEngine, setupAt, setupOf, splitOf, type Setup } from './setup.ts';
import { withRenewedOutput } from './starting.ts';
import { StepCounter } from './step-counter.ts';
import { thresholdFor } from './threshold.ts';
import { restartsEachEpoch } from './update-rule.ts';
import { averagedBy, meanWith } from './weight-average.ts';

/** The caller's side of a run. */
interface RunContext {
  readonly control: RunControl;
  readonly checkpointer?: Checkpointer;
  readonly team?: Team;
  report(event: TrainEvent): void;
}

/** One run of a project: epochs, validation, the schedule and checkpoints. */
export class Trainer {
  readonly #setup: Setup;
  readonly #phases: Phases;
  #engine: Engine;
  #position = freshPosition();
  /** The last weights known to be good. */
  #snapshot: Parameters = new Map();
  /** Of the epochs so far that go into the final model. */
  #average?: Parameters;
  /** Whether the starting weights may be worth more than the first epoch's. */
  #pretrained = false;
  #running = false;
  /** Whether a stop has put the steps of an unfinished epoch in the snapshot. */
  #stoppedMidEpoch = false;

  /** Checks the graph against the data, and puts the network on the device. `values` hold `project.start.files`. */
  static async prepare(
    project: Project,
    dataset: Dataset,
    backend: Backend,
    values?: Parameters,
    { classes, vocabulary }: Partial<Pick<Model, 'classes' | 'vocabulary'>> = {},
  ): Promise<Trainer> {
    const network = resolveNetwork(project.graph, shapeOf(dataset));
    const given = values && classes ? withRenewedOutput(values, network, classes, dataset.classes) : values;
    const setup = { ...setupOf(project, dataset, network, given), inherited: vocabulary };
    // Loading comes first: it refuses a network that is too large before its weights are drawn.
    const trainer = new Trainer(setup, await loadEngine(setup, backend));
    const streams = new Map(dataset.streams.map((stream) => [stream.name, stream]));
    trainer.#snapshot = initialise(setup.network, streams, project.seed, given);
    trainer.#pretrained = (given?.size ?? 0) > 0;
    trainer.#engine.setParameters(trainer.#snapshot);
    return trainer;
  }

  /** On the same back end, the run then ends bit for bit as if it had not been broken off. */
  static async resume(
    project: Project,
    dataset: Dataset,
    backend: Backend,
    checkpoint: Checkpoint,
  ): Promise<Trainer> {
    const setup = setupAt(checkpoint, project, dataset);
    const trainer = new Trainer(setup, await loadEngine(setup, backend));
    await trainer.#restore(checkpoint);
    return trainer;
  }

  private constructor(setup: Setup, engine: Engine) {
    this.#setup = setup;
    this.#engine = engine;
    this.#phases = phasesOf(setup.project.schedule, setup.whole !== undefined);
  }

  /** The project's, with the kernels that were chosen. In a project, they make a run repeat this one's bits. */
  get compute(): Compute {
    return { ...this.#setup.project.compute, kernels: this.#engine.kernels };
  }

  /** Begun in the whole run. */
  get steps(): number {
    return this.#position.steps;
  }

  /** The weights at the end of the last epoch that was not rolled back. They are never written to. */
  get accepted(): Parameters {
    return this.#snapshot;
  }

  /** After a run: whether `model` gives anything but the starting weights. */
  get hasTrained(): boolean {
    return this.#stoppedMidEpoch || this.#position.epochs.some(({ accepted }) => accepted);
  }

  /**
   * Trains until the schedule ends or `control` stops it, then frees the device. Call it once.
   * With `checkpointing` it takes checkpoints, and goes back to the last if the device fails.
   */
  async run(
    control: RunControl,
    report: RunContext['report'],
    checkpointing?: Checkpointing,
    team?: Team,
  ): Promise<'finished' | 'stopped'> {
    const context = { control, report, team, checkpointer: checkpointing && new Checkpointer(checkpointing) };
    control.live = { ...this.#position.live, ...control.live };
    this.#running = true;
    try {
      await this.#runAndRecover(context);
      this.#running = false;
      if (!this.#position.schedule?.finished) return 'stopped';
      await this.#profile(report);
      return 'finished';
    } finally {
      this.#running = false;
      this.#engine.dispose();
    }
  }

  /**
   * During a run and after a stop, the weights as they stand. After the schedule's end, the last that it accepted.
   * After a failure, the last that were good.
   */
  async model(): Promise<Model> {
    const { project, dataset, classCounts } = this.#setup;
    const { detection } = this.#position;
    const present = this.#running ? await this.#engine.getParameters().catch(() => undefined) : undefined;
    return {
      graph: project.graph,
      frontEnd: dataset.frontEnd,
      streams: shapeOf(dataset).streams,
      classes: dataset.classes,
      ...(dataset.vocabulary && { vocabulary: dataset.vocabulary }),
      classCounts,
      ...splitOf(this.#setup),
      ...(detection && { threshold: detection.threshold }),
      ...(this.#isFinishing && { finishedOnAll: true, heldOut: detection?.heldOut }),
      parameters: present && allFinite(present) ? present : this.#snapshot,
    };
  }

  /** Whether the cv set is being trained on, or has been. */
  get #isFinishing(): boolean {
    return this.#position.schedule?.heldOutEpochs !== undefined;
  }

  async #runAndRecover(context: RunContext): Promise<void> {
    try {
      await this.#runEpochs(context);
    } catch (error) {
      if (!context.checkpointer) throw error;
      const { backend, checkpoint } = await context.checkpointer.recover(error);
      this.#engine.dispose();
      this.#engine = await loadEngine({ ...this.#setup, project: checkpoint.project }, backend);
      await this.#restore(checkpoint);
      await this.#runAndRecover(context);
    }
  }

  async #runEpochs(context: RunContext): Promise<void> {
    const position = this.#position;
    if (!position.schedule) {
      const score = this.#pretrained ? await this.#validate(0, context) : undefined;
      if (context.control.stopped) return;
      if (score?.objective !== undefined) context.report({ kind: 'baseline', cvObjective: score.objective });
      position.schedule = scheduleStart(score);
      await this.#checkpoint(context);
    }
    // A pass gives the results of every step before it pauses. With a team, steps may be under way elsewhere.
    if (!context.team) context.control.checkpointInPause = () => this.#checkpoint(context);
    while (!position.schedule.finished) {
      const epoch = position.schedule.epoch + 1;
      await this.#train(position.schedule, context);
      if (!context.control.stopped) await this.#addToAverage(epoch);
      const cv = await this.#validate(epoch, context);
      if (context.control.stopped) {
        await this.#checkpoint(context);
        await this.#takeSnapshot(epoch);
        this.#stoppedMidEpoch = position.pass.steps > 0;
        return;
      }
      context.report({ kind: 'epoch', ...(await this.#endEpoch(position.schedule, cv)) });
      await this.#checkpoint(context);
    }
  }

  /** Keeps or undoes the epoch, as the schedule decides, and makes ready for the next. */
  async #endEpoch(before: ScheduleState, cv: Totals | undefined): Promise<EpochMetrics> {
    const { project, dataset } = this.#setup;
    const { update, criterion } = project;
    const position = this.#position;
    const onAllData = this.#isFinishing;
    const state = afterEpoch(this.#phases, before, cv ?? position.pass.totals);
    if (state.accepted && cv?.clips && needsOf(project).detects)
      position.detection = {
        threshold: thresholdFor(cv.clips),
        heldOut: this.#phases.finishing > 0 ? cv.clips : undefined,
      };
    if (state.accepted) await this.#takeSnapshot(state.epoch);
    else this.#engine.setParameters(this.#snapshot);
    if (restartsEachEpoch(update) || !state.accepted) {
      this.#engine.resetOptimiser();
      position.age = 0;
    }
    const { cvSpeakers } = dataset.report;
    const validated = position.epochs.findLast((epoch) => epoch.accepted && !epoch.onAllData);
    const heldOutAccuracy = validated?.cvUtteranceAccuracy ?? validated?.cvAccuracy;
    const metrics = {
      ...metricsOf(state, position.pass, cv, this.#engine.criteria, criterion.kind, unitOf(project.graph)),
      ...(onAllData ? { onAllData, heldOutAccuracy } : cvSpeakers && { cvSpeakers }),
    };
    position.epochs.push(metrics);
    position.schedule = state;
    position.pass = freshPass();
    return metrics;
  }

  async #train(state: ScheduleState, context: RunContext): Promise<void> {
    const { project, whole, cv } = this.#setup;
    const { control, checkpointer, report } = context;
    // The jobs have examples of the training set only.
    const [train, team] = this.#isFinishing ? [whole!] : [this.#setup.train, context.team];
    const { pass } = this.#position;
    const { totals } = pass;
    const epoch = state.epoch + 1;
    const counter = new StepCounter(
      { ...project, schedule: this.#phases },
      train.examples,
      state,
      this.#position,
      control,
      team?.jobs,
    );
    const work = {
      epochs: (state.heldOutEpochs ?? this.#phases.epochs) + this.#phases.finishing,
      trainFrames: train.examples,
      cvFrames: cv?.examples ?? 0,
    };
    const meter = new ProgressMeter(work, epoch, control.seconds, pass.cursor);
    const started = control.seconds - pass.seconds;
    const slices =
      team?.pass(this.#engine, epoch, counter, control) ??
      train.pass(this.#engine, epoch, counter.next, control, pass.cursor);
    for await (const results of slices) {
      if (!totals.add(results).finite) throw this.#diverged(epoch, 'the loss');
      pass.seconds = control.seconds - started;
      const progress = meter.add(results, control.seconds, control.paused);
      if (progress)
        report({
          kind: 'progress',
          ...progress,
          step: this.#position.steps,
          learningRate: pass.learningRate,
        });
      control.checkpointWanted ||= checkpointer?.due ?? false;
      const settled = totals.frames === pass.cursor;
      if (control.checkpointWanted && settled && !control.stopped) await this.#checkpoint(context);
    }
  }

  /** The last epoch is validated with the average, so that its figures are the final model's. */
  async #addToAverage(epoch: number): Promise<void> {
    const schedule = this.#phases;
    const { pass } = this.#position;
    const count = averagedBy(schedule, epoch);
    if (count === 0 || pass.averaged) return;
    this.#average = meanWith(await this.#engine.getParameters(), count, this.#average);
    pass.averaged = true;
    if (epoch === schedule.epochs) this.#engine.setParameters(this.#average);
  }

  async #validate(epoch: number, { control, report }: RunContext): Promise<Totals | undefined> {
    const { cv } = this.#setup;
    if (!cv || control.stopped || this.#isFinishing) return undefined;
    report({ kind: 'validating', epoch });
    const totals = new Totals();
    for await (const results of cv.pass(this.#engine, 0, EVALUATION, control, 0)) {
      if (!totals.add(results).finite) throw this.#diverged(epoch, 'the cv loss');
    }
    return totals;
  }

  async #checkpoint({ control, checkpointer }: RunContext): Promise<void> {
    control.checkpointWanted = false;
    this.#position.live = control.live;
    await checkpointer?.save({
      ...this.#setup,
      project: { ...this.#setup.project, compute: this.compute },
      engine: this.#engine,
      position: this.#position,
      accepted: this.#snapshot,
      average: this.#average,
    });
  }

  async #restore(checkpoint: Checkpoint): Promise<void> {
    ({ accepted: this.#snapshot, average: this.#average } = await restoreTensors(checkpoint, this.#engine));
    this.#position = checkpoint.position;
  }

  async #takeSnapshot(epoch: number): Promise<void> {
    const present = await this.#engine.getParameters();
    if (!allFinite(present)) throw this.#diverged(epoch, 'a weight');
    this.#snapshot = present;
  }

  #diverged(epoch: number, what: string): UserError {
    if (epoch === 0)
      return new UserError(
        `With the starting parameters, ${what} is not a finite number. Check them with "info".`,
      );
    const range = ' Or use float32: mixed precision holds no weight or signal above 65,504.';
    return new UserError(
      `Training diverged in epoch ${epoch}: ${what} is no longer a finite number. ` +
        (this.hasTrained ? 'The model is back at its last good weights. ' : '') +
        'Lower the learning rate or the weight decay.' +
        (this.compute.precision === 'mixed' ? range : ''),
    );
  }

  /** Comes after the last snapshot, so that its steps can change nothing. */
  async #profile(report: RunContext['report']): Promise<void> {
    // Part of a step on lattices is the host's, which no op's time would show.
    if (describeCriterion(this.#setup.project.criterion).lattices) return;
    const profile = await this.#engine.profile();
    if (profile) report({ kind: 'profile', ...profile });
  }
}

function allFinite(parameters: Parameters): boolean {
  return [...parameters.values()].every(({ data }) => firstNotFinite(data) < 0);
}
