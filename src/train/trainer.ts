import type { Backend } from '../backends/backend.ts';
import { RESULT_COLUMNS } from '../backends/ops.ts';
import { UserError } from '../base/errors.ts';
import { firstNotFinite } from '../base/matrix.ts';
import { Random } from '../base/random.ts';
import type { Dataset } from '../data/types.ts';
import { contextOf, resolveNetwork } from '../network/analyse.ts';
import { initialise, type Parameters } from '../network/initialise.ts';
import type { RunControl } from './control.ts';
import { Engine } from './engine.ts';
import type { TrainEvent } from './events.ts';
import { type Feeds, feedsOf } from './feed.ts';
import { shapeOf, type Model } from './model.ts';
import { EVALUATION, type NextKnobs } from './pass.ts';
import { ProgressMeter } from './progress.ts';
import type { Project } from './project.ts';
import { afterEpoch, rateScale, scheduleStart, type ScheduleState } from './schedule.ts';
import { usesLattices } from './sequence/criterion.ts';
import { checkStart } from './starting.ts';
import { Totals } from './totals.ts';
import { coefficientsOf, optimiserOf, restartsEachEpoch } from './update-rule.ts';

interface Setup extends Feeds {
  readonly project: Project;
  readonly dataset: Dataset;
  readonly engine: Engine;
  /** Whether the starting weights may be worth more than the first epoch's. */
  readonly pretrained: boolean;
}

/** The caller's side of a run. */
interface Session {
  readonly control: RunControl;
  report(event: TrainEvent): void;
}

/** One run of a project: epochs, validation and the schedule. */
export class Trainer {
  readonly #setup: Setup;
  /** The last weights known to be good. */
  #snapshot: Parameters;
  /** Steps since the optimiser's state was cleared. */
  #age = 0;
  #steps = 0;
  #running = false;

  /** Checks the graph against the data, and puts the network on the device. `given` holds `project.start.files`. */
  static async prepare(
    project: Project,
    dataset: Dataset,
    backend: Backend,
    given?: Parameters,
  ): Promise<Trainer> {
    const { batching, criterion, seed } = project;
    const network = resolveNetwork(project.graph, shapeOf(dataset));
    checkStart(network, project.start, given);
    const feeds = feedsOf(project, dataset, contextOf(network), given);
    const lattices = usesLattices(criterion) ? criterion : undefined;
    const optimiser = { ...optimiserOf(project.update, batching.batchSize), lattices };
    // Loading comes first: it refuses a network that is too large before its weights are drawn.
    const engine = await Engine.load(backend, network, feeds.capacity, optimiser);
    const streams = new Map(dataset.streams.map((stream) => [stream.name, stream]));
    const setup = { project, dataset, engine, ...feeds, pretrained: (given?.size ?? 0) > 0 };
    return new Trainer(setup, initialise(network, streams, seed, given));
  }

  private constructor(setup: Setup, start: Parameters) {
    this.#setup = setup;
    this.#snapshot = start;
    setup.engine.setParameters(start);
  }

  /** The weights at the end of the last epoch that was not rolled back. They are never written to. */
  get accepted(): Parameters {
    return this.#snapshot;
  }

  /** Trains until the schedule ends or `control` stops it, then frees the device. Call it once. */
  async run(control: RunControl, report: Session['report']): Promise<'finished' | 'stopped'> {
    this.#running = true;
    try {
      await this.#runEpochs({ control, report });
      this.#running = false;
      if (control.stopped) return 'stopped';
      await this.#profile(report);
      return 'finished';
    } finally {
      this.#running = false;
      this.#setup.engine.dispose();
    }
  }

  /**
   * During a run and after a stop, the weights as they stand. After the schedule's end, the last that it accepted.
   * After a failure, the last that were good.
   */
  async model(): Promise<Model> {
    const { project, dataset, engine, classCounts } = this.#setup;
    const present = this.#running ? await engine.getParameters().catch(() => undefined) : undefined;
    return {
      graph: project.graph,
      frontEnd: dataset.frontEnd,
      streams: shapeOf(dataset).streams,
      classes: dataset.classes,
      classCounts,
      parameters: present && allFinite(present) ? present : this.#snapshot,
    };
  }

  async #runEpochs(session: Session): Promise<void> {
    const { project, engine, pretrained } = this.#setup;
    const { control } = session;
    const baseline = pretrained ? await this.#validate(0, session) : undefined;
    if (baseline?.objective !== undefined && !control.stopped)
      session.report({ kind: 'baseline', cvObjective: baseline.objective });
    let state = scheduleStart(baseline);
    while (!state.finished && !control.stopped) {
      const epoch = state.epoch + 1;
      const started = control.seconds;
      const { totals: train, learningRate } = await this.#train(state, session);
      const seconds = control.seconds - started;
      const cv = await this.#validate(epoch, session);
      if (control.stopped) return this.#takeSnapshot(epoch);

      state = afterEpoch(project.schedule, state, cv ?? train);
      if (state.accepted) await this.#takeSnapshot(epoch);
      else engine.setParameters(this.#snapshot);
      const others = train.otherLosses.map((loss, i) => [engine.criteria[i + 1], loss / train.frames]);
      session.report({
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
        ...(train.objective !== undefined && {
          criterion: project.criterion.kind,
          trainObjective: train.objective,
          cvObjective: cv?.objective,
        }),
        ...(others.length > 0 && { otherLosses: Object.fromEntries(others) }),
      });
    }
  }

  async #train(
    state: ScheduleState,
    { control, report }: Session,
  ): Promise<{ totals: Totals; learningRate: number }> {
    const { project, engine, train, cv } = this.#setup;
    const {
      update,
      schedule,
      batching: { batchSize },
      seed,
    } = project;
    const epoch = state.epoch + 1;
    if (restartsEachEpoch(update) || !state.accepted) {
      engine.resetOptimiser();
      this.#age = 0;
    }

    const masks = new Random(seed, 'masks', epoch);
    let [queued, learningRate] = [0, 0];
    const next: NextKnobs = (frames) => {
      const present = { ...update, ...control.live };
      learningRate =
        present.learningRate * rateScale(schedule, state, (queued + frames / 2) / train.examples);
      queued += frames;
      const facts = { rate: learningRate, batchSize, frames, age: ++this.#age };
      return { ...coefficientsOf(present, facts), random: masks.below(2 ** 32) };
    };

    const work = {
      epochs: schedule.epochs,
      trainFrames: train.examples,
      cvFrames: cv?.examples ?? 0,
    };
    const meter = new ProgressMeter(work, epoch, control.seconds);
    const totals = new Totals();
    for await (const results of train.pass(engine, epoch, next, control)) {
      if (!totals.add(results).finite) throw diverged(epoch, 'the loss');
      this.#steps +=
        results.objective === undefined ? Math.ceil(results[0].length / RESULT_COLUMNS / batchSize) : 1;
      const progress = meter.add(results, control.seconds, control.paused);
      if (progress) report({ kind: 'progress', ...progress, step: this.#steps, learningRate });
    }
    return { totals, learningRate };
  }

  async #validate(epoch: number, { control, report }: Session): Promise<Totals | undefined> {
    const { engine, cv } = this.#setup;
    if (!cv || control.stopped) return undefined;
    report({ kind: 'validating', epoch });
    const totals = new Totals();
    for await (const results of cv.pass(engine, 0, EVALUATION, control)) {
      if (!totals.add(results).finite) throw diverged(epoch, 'the cv loss');
    }
    return totals;
  }

  async #takeSnapshot(epoch: number): Promise<void> {
    const present = await this.#setup.engine.getParameters();
    if (!allFinite(present)) throw diverged(epoch, 'a weight');
    this.#snapshot = present;
  }

  /** Comes after the last snapshot, so that its steps can change nothing. They use the examples still on the device. */
  async #profile(report: Session['report']): Promise<void> {
    const { project, engine, train } = this.#setup;
    // Part of a step on lattices is the host's, which no op's time would show.
    if (usesLattices(project.criterion)) return;
    const frames = Math.min(engine.batchSize, train.capacity.examples);
    const profile = await engine.profile({ ...EVALUATION(frames), frames, cursor: 0 });
    if (profile) report({ kind: 'profile', ...profile });
  }
}

function allFinite(parameters: Parameters): boolean {
  return [...parameters.values()].every(({ data }) => firstNotFinite(data) < 0);
}

function diverged(epoch: number, what: string): UserError {
  if (epoch === 0)
    return new UserError(
      `With the starting parameters, ${what} is not a finite number. Check them with "info".`,
    );
  return new UserError(
    `Training diverged in epoch ${epoch}: ${what} is no longer a finite number. ` +
      'The model is back at its last good weights. Lower the learning rate or the weight decay.',
  );
}
