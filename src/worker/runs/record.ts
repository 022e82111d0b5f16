// What is kept of a run besides its model. The page and the worker each build it from the run's events.
import type { BackendInfo } from '../../backends/backend.ts';
import type { Compute } from '../../engine/compute.ts';
import type { Profile } from '../../engine/profile.ts';
import type { DataShape } from '../../network/definition.ts';
import type { LiveSettings } from '../../train/control.ts';
import { describeCriterion } from '../../train/criterion.ts';
import type { EpochMetrics, Progress, TrainEvent } from '../../train/events.ts';
import type { Project } from '../../train/project.ts';

export const OUTCOMES = ['finished', 'stopped', 'failed', 'imported'] as const;

/** Columns of equal length. Null where a row has no such value. */
export interface Curves {
  /** Epochs done, with their fraction. */
  readonly position: number[];
  readonly trainCe: (number | null)[];
  readonly trainAccuracy: (number | null)[];
  readonly cvCe: (number | null)[];
  readonly cvAccuracy: (number | null)[];
  /** Only a run with one label for each utterance has this, from its first epoch's end. */
  cvUtteranceAccuracy?: (number | null)[];
  /** Only a run on lattices has these. */
  readonly trainObjective?: (number | null)[];
  readonly cvObjective?: (number | null)[];
}

/** A change that the user made during the run. */
export interface Mark extends LiveSettings {
  readonly position: number;
}

export type RunEvent =
  | TrainEvent
  | { readonly kind: 'live'; readonly change: LiveSettings }
  /** At the start, and when another takes the place of a failed GPU. */
  | { readonly kind: 'backend'; readonly info: BackendInfo }
  | { readonly kind: 'tuned'; readonly compute: Compute }
  /** After each attempt to store the run. */
  | { readonly kind: 'stored'; readonly failed: boolean }
  /** Of a fault that the run has outlived. */
  | { readonly kind: 'warning'; readonly message: string };

export interface RunRecord {
  /** Its project's id, a slash, and a part of its own. */
  readonly id: string;
  readonly name: string;
  /** In milliseconds since 1970. */
  readonly startedAt: number;
  /** As it was when the run began, with the kernels that were chosen for it. */
  readonly project: Project;
  /** The `identityOf` the data that it was trained on. */
  readonly dataIdentity?: number;
  /** The widths of its model's inputs and classes. Runs of the first release lack it. */
  readonly shape?: DataShape;
  /** The name of the run whose weights it went on from. */
  readonly from?: string;
  /** Of an imported model whose file does not say how its features are made. */
  readonly foreign?: boolean;
  /** What an imported model's own toolkit would do in training, and we cannot. */
  readonly untrainable?: readonly string[];
  /** Whether the browser would not store it, so that only the worker's memory has its model. */
  readonly unsaved?: boolean;
  /** The last that it trained on. */
  readonly backend?: BackendInfo;
  readonly curves: Curves;
  readonly epochs: readonly EpochMetrics[];
  readonly marks: readonly Mark[];
  readonly latest?: Progress;
  readonly profile?: Profile;
  readonly validating: boolean;
  /** Absent while the run goes on, and so too if the page was closed on it. */
  readonly outcome?: (typeof OUTCOMES)[number];
}

export function newRecord(id: string, name: string, project: Project): RunRecord {
  const curves = {
    position: [],
    trainCe: [],
    trainAccuracy: [],
    cvCe: [],
    cvAccuracy: [],
    ...(describeCriterion(project.criterion).objective && { trainObjective: [], cvObjective: [] }),
  };
  return { id, name, startedAt: Date.now(), project, curves, epochs: [], marks: [], validating: false };
}

/** The curves grow in place: a long run has too many rows to copy several times a second. */
export function withEvent(record: RunRecord, event: RunEvent): RunRecord {
  switch (event.kind) {
    case 'progress':
      setRow(record.curves, event.epoch - 1 + event.fraction, {
        trainCe: event.crossEntropy,
        trainAccuracy: event.accuracy,
        trainObjective: event.objective,
      });
      return { ...record, ...historyUpTo(record, event.epoch), latest: event, validating: false };
    case 'baseline':
      setRow(record.curves, 0, { cvObjective: event.cvObjective });
      return { ...record };
    case 'validating':
      return { ...record, validating: true };
    case 'profile':
      return { ...record, profile: { byOp: event.byOp, byLayer: event.byLayer } };
    case 'epoch':
      if (event.cvUtteranceAccuracy !== undefined)
        record.curves.cvUtteranceAccuracy ??= record.curves.position.map(() => null);
      setRow(record.curves, event.epoch, {
        cvCe: event.cvCe,
        cvUtteranceAccuracy: event.cvUtteranceAccuracy,
        cvAccuracy: event.cvAccuracy,
        cvObjective: event.cvObjective,
      });
      return { ...record, epochs: [...record.epochs.slice(0, event.epoch - 1), event], validating: false };
    case 'live':
      return { ...record, marks: withMark(record, event.change) };
    case 'backend':
      return { ...record, backend: event.info };
    case 'tuned':
      return { ...record, project: { ...record.project, compute: event.compute } };
    case 'stored':
      return { ...record, unsaved: event.failed || undefined };
    case 'warning':
      return record;
  }
}

/** The epoch whose weights the model has, 0 for the starting ones. Undefined while it lies between two. */
export function keptEpoch({ outcome, epochs }: RunRecord): number | undefined {
  if (outcome !== 'finished' && outcome !== 'failed') return undefined;
  return epochs.findLast(({ accepted }) => accepted)?.epoch ?? 0;
}

/** Of those that were not rolled back, the first with the lowest cv cross entropy, or the highest cv objective. */
export function bestEpoch({ epochs }: RunRecord): EpochMetrics | undefined {
  const cost = ({ cvCe, cvObjective }: EpochMetrics): number =>
    cvObjective === undefined ? cvCe! : -cvObjective;
  return epochs
    .filter(({ accepted, cvCe }) => accepted && cvCe !== null)
    .reduce<EpochMetrics | undefined>(
      (best, epoch) => (best && cost(best) <= cost(epoch) ? best : epoch),
      undefined,
    );
}

/** The best epoch, if the run's model is not that one's. Its weights are stored as well. */
export function passedBest(record: RunRecord): number | undefined {
  const best = bestEpoch(record)?.epoch;
  return best === keptEpoch(record) ? undefined : best;
}

/** The run as it stood when `epoch` ended. */
export function upToEpoch(record: RunRecord, epoch: number): RunRecord {
  const rows = record.curves.position.findLastIndex((position) => position <= epoch) + 1;
  const columns = Object.entries(record.curves).map(([key, column]) => [key, column.slice(0, rows)]);
  return {
    ...record,
    curves: Object.fromEntries(columns),
    epochs: record.epochs.slice(0, epoch),
    marks: record.marks.filter(({ position }) => position < epoch),
    latest: record.latest && { ...record.latest, epoch, learningRate: record.epochs[epoch - 1].learningRate },
    outcome: 'finished',
  };
}

/** After a return to a checkpoint, what lay beyond the curves' end has not happened. */
function historyUpTo({ curves, epochs, marks }: RunRecord, epoch: number): Partial<RunRecord> {
  const end = curves.position.at(-1)!;
  return {
    ...(epochs.length >= epoch && { epochs: epochs.slice(0, epoch - 1) }),
    ...(marks.some(({ position }) => position > end) && {
      marks: marks.filter(({ position }) => position <= end),
    }),
  };
}

/** Changes with no step between them are one mark. */
function withMark({ marks, curves }: RunRecord, change: LiveSettings): Mark[] {
  const position = curves.position.at(-1) ?? 0;
  const same = marks.find((mark) => mark.position === position);
  return [...marks.filter((mark) => mark !== same), { ...same, ...change, position }];
}

/** The row becomes the last, so the curves are cut back when training returns to a checkpoint. */
function setRow(
  curves: Curves,
  position: number,
  values: Partial<Record<keyof Curves, number | null>>,
): void {
  const row = curves.position.findLastIndex((other) => other < position) + 1;
  const rows = curves.position[row] === position ? row + 1 : row;
  const cells = { ...values, position };
  for (const key of Object.keys(curves) as (keyof Curves)[]) {
    curves[key]!.length = rows;
    curves[key]![row] = cells[key] ?? curves[key]![row] ?? null;
  }
}
