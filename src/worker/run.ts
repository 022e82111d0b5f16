import { messageOf } from '../base/errors.ts';
import type { RunControl } from '../train/control.ts';
import type { TrainEvent } from '../train/events.ts';
import type { Project } from '../train/project.ts';
import type { Trainer } from '../train/trainer.ts';
import { newRecord, type RunRecord, withEvent } from './run-record.ts';
import { saveRun } from './saved-run.ts';

/** An epoch's model is saved unless one was this recently. */
const SAVE_SECONDS = 10;

export interface RunResult {
  readonly record: RunRecord;
  /** Why the run failed, or why its model could not be saved. */
  readonly problem?: string;
}

/** Runs a trainer to its end, and saves its model and curves then and on the way. */
export async function runAndSave(
  trainer: Trainer,
  project: Project,
  control: RunControl,
  report: (event: TrainEvent) => void,
): Promise<RunResult> {
  let record = newRecord(project);
  let savedAt = -Infinity;
  let saving: Promise<string | undefined> | undefined;
  const onEvent = (event: TrainEvent): void => {
    record = withEvent(record, event);
    report(event);
    if (event.kind !== 'epoch' || control.seconds - savedAt < SAVE_SECONDS) return;
    savedAt = control.seconds;
    saving = save(trainer, structuredClone(record));
  };

  let failure: string | undefined;
  const outcome = await trainer.run(control, onEvent).catch((error: unknown) => {
    failure = messageOf(error);
    return 'failed' as const;
  });
  record = { ...record, outcome, validating: false };
  await saving;
  // A run that ended before its first step has learnt nothing, and must not replace the one before.
  const unsaved = record.latest && (await save(trainer, record));
  return { record, problem: failure ?? unsaved };
}

/** Gives a message if it fails. */
async function save(trainer: Trainer, record: RunRecord): Promise<string | undefined> {
  try {
    await saveRun(record, await trainer.model());
    return undefined;
  } catch (error) {
    return `The browser could not store the model (${messageOf(error)}). Export it before you close the page.`;
  }
}
