import type { BackendInfo } from '../../backends/backend.ts';
import type { ByteSink } from '../../base/bytes.ts';
import { messageOf } from '../../base/errors.ts';
import type { Model } from '../../inference/model.ts';
import type { Parameters } from '../../network/initialise.ts';
import type { Checkpointing } from '../../train/checkpointer.ts';
import { type LiveSettings, RunControl } from '../../train/control.ts';
import type { EpochMetrics } from '../../train/events.ts';
import type { Trainer } from '../../train/trainer.ts';
import { RunCheckpoints } from './checkpoint-store.ts';
import { removeCheckpoints } from './checkpoints.ts';
import { bestEpoch, passedBest, type RunEvent, type RunRecord, withEvent } from './record.ts';
import { type RunModels, saveRun } from './saved.ts';

const CHECKPOINT_SECONDS = 30;
/** An epoch may take less time than saving it, so its checkpoint is left out if there was one this recently. */
const RECENT_SECONDS = 10;

export interface RunResult {
  readonly record: RunRecord;
  /** Why the run failed, or why its model could not be saved. */
  readonly problem?: string;
}

/** One run: it follows a trainer's events, and saves its models and curves with each checkpoint and at the end. */
export class Run {
  readonly control = new RunControl();
  #record: RunRecord;
  #best?: Parameters;
  #savedAt = -Infinity;
  #skipCheckpoint = false;
  #over = false;
  readonly #awaitingCheckpoint: (() => void)[] = [];
  readonly #report: (event: RunEvent) => void;

  constructor(record: RunRecord, report: (event: RunEvent) => void) {
    this.#record = record;
    this.#report = report;
  }

  get id(): string {
    return this.#record.id;
  }

  /** All that is kept of it, if this is its model. */
  modelsWith(model: Model): RunModels {
    const parameters = passedBest(this.#record) ? this.#best : undefined;
    return { model, best: parameters && { ...model, parameters } };
  }

  /** Of a run that is resumed: the epochs up to its checkpoint, and the weights of the best. */
  takeUp(epochs: readonly EpochMetrics[], best: Parameters | undefined): void {
    this.#record = { ...this.#record, epochs: [...epochs] };
    this.#best = best;
  }

  /** Ends when a checkpoint has the change, or the run is over. */
  change(change: LiveSettings): Promise<void> {
    this.control.live = { ...this.control.live, ...change };
    this.control.requestCheckpoint();
    this.#take({ kind: 'live', change });
    return new Promise((kept) => (this.#over ? kept() : this.#awaitingCheckpoint.push(kept)));
  }

  noteBackend(info: BackendInfo): void {
    this.#take({ kind: 'backend', info });
  }

  async follow(
    trainer: Trainer,
    data: Pick<RunRecord, 'dataIdentity' | 'shape'>,
    reconnect: Checkpointing['reconnect'],
  ): Promise<RunResult> {
    this.#record = { ...this.#record, ...data };
    this.#take({ kind: 'tuned', compute: trainer.compute });
    const onEvent = (event: RunEvent): void => {
      // From its first step a run is the current one, so a reload must find it.
      if (event.kind === 'progress' && !this.#record.latest) this.control.requestCheckpoint();
      this.#take(event);
      if (event.kind !== 'epoch') return;
      if (bestEpoch(this.#record) === event) this.#best = trainer.accepted;
      const { checkpointWanted, seconds } = this.control;
      this.#skipCheckpoint = !checkpointWanted && seconds - this.#savedAt < RECENT_SECONDS;
    };

    let failure: string | undefined;
    const checkpointing = this.#checkpointing(trainer, reconnect);
    const outcome = await trainer.run(this.control, onEvent, checkpointing).catch((error: unknown) => {
      failure = messageOf(error);
      return 'failed' as const;
    });
    this.#record = { ...this.#record, outcome, validating: false };
    // A run that ended before its first step has learnt nothing, and is not kept.
    const unsaved = this.#record.latest && (await this.#save(trainer));
    const isOver = !this.#record.latest || (outcome === 'finished' && !unsaved);
    // Should this fail, they go when the run is deleted.
    if (isOver) await removeCheckpoints(this.id).catch(() => {});
    this.#over = true;
    this.#awaitingCheckpoint.forEach((kept) => kept());
    return { record: this.#record, problem: [failure, unsaved].filter(Boolean).join('\n') || undefined };
  }

  #checkpointing(trainer: Trainer, reconnect: Checkpointing['reconnect']): Checkpointing {
    const checkpoints = new RunCheckpoints(this.#record.id);
    const write = async (produce: (sink: ByteSink) => Promise<void>): Promise<void> => {
      if (this.#skipCheckpoint) return void (this.#skipCheckpoint = false);
      const awaiting = this.#awaitingCheckpoint.splice(0);
      // The curves go first, so that they always reach as far as the checkpoint. A stopped run is about to save them.
      if (this.#record.latest && !this.control.stopped) {
        await this.#save(trainer);
        this.#savedAt = this.control.seconds;
      }
      await checkpoints.write(produce).finally(() => awaiting.forEach((kept) => kept()));
    };
    return {
      store: { write, list: () => checkpoints.list() },
      seconds: CHECKPOINT_SECONDS,
      reconnect,
      warn: (message) => this.#report({ kind: 'warning', message }),
    };
  }

  #take(event: RunEvent): void {
    this.#record = withEvent(this.#record, event);
    this.#report(event);
  }

  /** Gives a message if it fails. */
  async #save(trainer: Trainer): Promise<string | undefined> {
    // Reports of progress come only now and then, and the model has every step.
    this.#record = { ...this.#record, latest: { ...this.#record.latest!, step: trainer.steps } };
    const record = structuredClone(this.#record);
    const problem = await trainer
      .model()
      .then((model) => saveRun(record, this.modelsWith(model)))
      .then(() => undefined, noRoom);
    this.#take({ kind: 'stored', failed: problem !== undefined });
    return problem;
  }
}

/** The error for a full disk has a name but no message. */
function noRoom(error: unknown): string {
  return (
    `The browser could not store the model (${messageOf(error) || String(error)}). ` +
    'Export it, or delete some runs to make room, before you close the page.'
  );
}
