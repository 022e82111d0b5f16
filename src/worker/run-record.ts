// What is kept of a run besides its model. The page and the worker each build it from the run's events.
import type { EpochMetrics, Progress, TrainEvent } from '../train/events.ts';
import type { Project } from '../train/project.ts';

/** Columns of equal length. Null where a row has no such value. */
export interface Curves {
  /** Epochs done, with their fraction. */
  readonly position: number[];
  readonly trainCe: (number | null)[];
  readonly trainAccuracy: (number | null)[];
  readonly cvCe: (number | null)[];
  readonly cvAccuracy: (number | null)[];
}

export interface RunRecord {
  /** As it was when the run began. */
  readonly project: Project;
  readonly curves: Curves;
  readonly epochs: readonly EpochMetrics[];
  readonly latest?: Progress;
  readonly validating: boolean;
  /** Absent while the run goes on, and so too if the page was closed on it. */
  readonly outcome?: 'finished' | 'stopped' | 'failed';
}

export function newRecord(project: Project): RunRecord {
  const curves = { position: [], trainCe: [], trainAccuracy: [], cvCe: [], cvAccuracy: [] };
  return { project, curves, epochs: [], validating: false };
}

/** The curves grow in place: a long run has too many rows to copy several times a second. */
export function withEvent(record: RunRecord, event: TrainEvent): RunRecord {
  switch (event.kind) {
    case 'progress':
      setRow(record.curves, event.epoch - 1 + event.fraction, {
        trainCe: event.crossEntropy,
        trainAccuracy: event.accuracy,
      });
      return { ...record, latest: event, validating: false };
    case 'validating':
      return { ...record, validating: true };
    case 'profile':
      return record;
    case 'epoch':
      setRow(record.curves, event.epoch, { cvCe: event.cvCe, cvAccuracy: event.cvAccuracy });
      return { ...record, epochs: [...record.epochs, event], validating: false };
  }
}

/** The epoch whose weights the model has, 0 for the starting ones. Undefined while it lies between two. */
export function keptEpoch({ outcome, epochs }: RunRecord): number | undefined {
  if (outcome !== 'finished' && outcome !== 'failed') return undefined;
  return epochs.findLast(({ accepted }) => accepted)?.epoch ?? 0;
}

function setRow(
  curves: Curves,
  position: number,
  values: Partial<Record<keyof Curves, number | null>>,
): void {
  const row = curves.position.length - (curves.position.at(-1) === position ? 1 : 0);
  const cells = { ...values, position };
  for (const key of Object.keys(curves) as (keyof Curves)[]) {
    curves[key][row] = cells[key] ?? curves[key][row] ?? null;
  }
}
