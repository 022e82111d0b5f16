import type { CvSpeakers } from '../data/check/report.ts';
import type { Profile } from '../engine/profile.ts';
import type { CriterionKind } from './criterion.ts';
import type { Unit } from './needs.ts';

/** One line of `metrics.jsonl`. Cross entropy and accuracy are of frames unless named otherwise, accuracy from 0 to 1. */
export interface EpochMetrics {
  readonly epoch: number;
  /** Set where cross entropy and accuracy are not of frames. That of tokens is 1 less their error rate. */
  readonly unit?: Exclude<Unit, 'frames'>;
  readonly trainTokenErrorRate?: number;
  readonly cvTokenErrorRate?: number;
  /** Set for an epoch that trained on the cv set too, and so has no cv figures. */
  readonly onAllData?: true;
  /** Of such an epoch: the headline accuracy on the cv set while that was still held out. */
  readonly heldOutAccuracy?: number | null;
  /** Training frames in this epoch. */
  readonly frames: number;
  readonly trainCe: number;
  readonly trainAccuracy: number;
  /** Null when there is no cv set. */
  readonly cvCe: number | null;
  readonly cvAccuracy: number | null;
  /** The headline where each utterance has one label, and absent elsewhere. See `Evaluation`. */
  readonly cvUtteranceAccuracy?: number;
  /** Unless they are held out, the cv figures may not hold for new speakers. */
  readonly cvSpeakers?: CvSpeakers;
  /** Over the training pass: reading included, validation and pauses not. */
  readonly framesPerSecond: number;
  /** At the epoch's end. */
  readonly learningRate: number;
  /** False if the epoch made the model worse and was rolled back. */
  readonly accepted: boolean;
  /** With a sequence criterion: which it is, and its objective per frame, by which epochs are judged. Higher is better. */
  readonly criterion?: CriterionKind;
  readonly trainObjective?: number;
  readonly cvObjective?: number;
  /** With several criteria, the others' loss per training frame, by id. */
  readonly otherLosses?: Readonly<Record<string, number>>;
}

/** The training steps since the last report. Sent a few times a second. */
export interface Progress {
  /** From 1. */
  readonly epoch: number;
  /** The most that the run will have. Runs of the first release lack it. */
  readonly epochs?: number;
  /** How much of this epoch's training pass is done, from 0 to 1. */
  readonly fraction: number;
  readonly step: number;
  readonly crossEntropy: number;
  readonly accuracy: number;
  /** Of a sequence criterion, per frame. */
  readonly objective?: number;
  readonly framesPerSecond: number;
  /** Until the last epoch allowed ends; the schedule may stop sooner. */
  readonly secondsLeft: number;
  readonly learningRate: number;
}

export type TrainEvent =
  | ({ readonly kind: 'progress' } & Progress)
  | { readonly kind: 'validating'; readonly epoch: number }
  /** With a sequence criterion: the cv objective of the starting weights. */
  | { readonly kind: 'baseline'; readonly cvObjective: number }
  | ({ readonly kind: 'epoch' } & EpochMetrics)
  /** Once, after a run that went to its end. */
  | ({ readonly kind: 'profile' } & Profile);
