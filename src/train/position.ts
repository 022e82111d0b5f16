import { z } from 'zod';
import { Totals } from '../engine/totals.ts';
import type { Model } from '../inference/model.ts';
import type { LiveSettings } from './control.ts';
import type { EpochMetrics } from './events.ts';
import type { Unit } from './needs.ts';
import type { ScheduleState } from './schedule.ts';

/** How far an epoch's training pass has come. */
export interface PassState {
  steps: number;
  /** The frames of the steps begun: where in the epoch's data the next one starts. */
  cursor: number;
  /** Time spent, pauses apart. */
  seconds: number;
  /** Of the last step. */
  learningRate: number;
  readonly totals: Totals;
  /** Set once the pass is over and its weights have gone into the average. */
  averaged?: true;
}

/** Where a run stands between two steps. With its tensors, this is all that is needed to go on. */
export interface Position {
  /** Absent until the starting weights have been validated. */
  schedule?: ScheduleState;
  /** Begun in the whole run. */
  steps: number;
  /** Steps since the optimiser's state was cleared. */
  age: number;
  pass: PassState;
  live: LiveSettings;
  readonly epochs: EpochMetrics[];
  /** Of a keyword detector, from the last epoch that was validated and kept. */
  detection?: Pick<Model, 'threshold' | 'heldOut'>;
}

export function freshPass(): PassState {
  return { steps: 0, cursor: 0, seconds: 0, learningRate: 0, totals: new Totals() };
}

export function freshPosition(): Position {
  return { steps: 0, age: 0, pass: freshPass(), live: {}, epochs: [] };
}

/** Of the epoch that has led to `state`. */
export function metricsOf(
  { epoch, accepted }: ScheduleState,
  { totals, seconds, learningRate }: PassState,
  cv: Totals | undefined,
  criteria: readonly string[],
  criterion: EpochMetrics['criterion'],
  unit: Unit,
): EpochMetrics {
  const others = totals.otherLosses.map((loss, i) => [criteria[i + 1], loss / totals.frames]);
  return {
    epoch,
    frames: totals.frames,
    trainCe: totals.crossEntropy,
    trainAccuracy: totals.accuracy,
    cvCe: cv?.crossEntropy ?? null,
    cvAccuracy: cv?.accuracy ?? null,
    ...(cv?.utteranceAccuracy !== undefined && { cvUtteranceAccuracy: cv.utteranceAccuracy }),
    ...(unit !== 'frames' && { unit }),
    ...(unit === 'tokens' && { trainTokenErrorRate: 1 - totals.accuracy }),
    ...(unit === 'tokens' && cv && { cvTokenErrorRate: 1 - cv.accuracy }),
    framesPerSecond: totals.frames / seconds || 0,
    learningRate,
    accepted,
    ...(others.length > 0 && { otherLosses: Object.fromEntries(others) }),
    ...(totals.objective !== undefined && {
      criterion,
      trainObjective: totals.objective,
      cvObjective: cv?.objective,
    }),
  };
}

/** A checkpoint is our own writing and has a checksum, so its figures are not examined one by one. */
export const positionSchema = z
  .custom<Position>((value) => typeof value === 'object' && value !== null && 'pass' in value)
  .transform((stored) => ({
    ...stored,
    // Format 1 had no cursor, and went by the rows of results, which were then one a frame.
    pass: {
      ...stored.pass,
      cursor: stored.pass.cursor ?? stored.pass.totals.frames,
      totals: Object.assign(new Totals(), stored.pass.totals),
    },
  }));
