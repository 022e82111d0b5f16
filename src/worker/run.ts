import { messageOf } from '../base/errors.ts';
import type { Parameters } from '../network/initialise.ts';
import { type LiveSettings, RunControl } from '../train/control.ts';
import type { Model } from '../train/model.ts';
import type { Trainer } from '../train/trainer.ts';
import { bestEpoch, passedBest, type RunEvent, type RunRecord, withEvent } from './run-record.ts';
import { saveRun } from './saved-run.ts';

/** An epoch's model is saved unless one was this recently. */
const SAVE_SECONDS = 10;

export interface RunResult {
  readonly record: RunRecord;
  /** Why the run failed, or why its model could not be saved. */
  readonly problem?: string;
}

/** One run: it follows a trainer's events, and saves its models and curves on the way and at the end. */
export class Run {
  readonly control = new RunControl();
  #record: RunRecord;
  #best?: Parameters;
  readonly #report: (event: RunEvent) => void;

  constructor(record: RunRecord, report: (event: RunEvent) => void) {
    this.#record = record;
    this.#report = report;
  }

  change(change: LiveSettings): void {
    this.control.live = { ...this.control.live, ...change };
    this.#take({ kind: 'live', change });
  }

  async follow(trainer: Trainer, dataIdentity: number): Promise<RunResult> {
    this.#record = { ...this.#record, dataIdentity };
    let savedAt = -Infinity;
    let saving: Promise<unknown> | undefined;
    const onEvent = (event: RunEvent): void => {
      this.#take(event);
      if (event.kind !== 'epoch') return;
      if (bestEpoch(this.#record) === event) this.#best = trainer.accepted;
      if (this.control.seconds - savedAt < SAVE_SECONDS) return;
      savedAt = this.control.seconds;
      saving = this.#save(trainer.model(), structuredClone(this.#record));
    };

    let failure: string | undefined;
    const outcome = await trainer.run(this.control, onEvent).catch((error: unknown) => {
      failure = messageOf(error);
      return 'failed' as const;
    });
    const record = { ...this.#record, outcome, validating: false };
    await saving;
    // A run that ended before its first step has learnt nothing, and is not kept.
    const unsaved = record.latest && (await this.#save(trainer.model(), record));
    return { record, problem: failure ?? unsaved };
  }

  #take(event: RunEvent): void {
    this.#record = withEvent(this.#record, event);
    this.#report(event);
  }

  /** Gives a message if it fails. */
  async #save(coming: Promise<Model>, record: RunRecord): Promise<string | undefined> {
    const parameters = passedBest(record) ? this.#best : undefined;
    try {
      const model = await coming;
      await saveRun(record, { model, best: parameters && { ...model, parameters } });
      return undefined;
    } catch (error) {
      return (
        `The browser could not store the model (${messageOf(error)}). ` +
        'Export it before you train again, and delete some runs to make room.'
      );
    }
  }
}
