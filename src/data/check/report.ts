// What the check before training found, as plain data that can cross to another thread.
import { UserError } from '../../base/errors.ts';
import type { SetName } from '../config.ts';
import type { Classes } from '../types.ts';
import type { FindingKind } from './findings.ts';

export interface DataReport {
  readonly sets: readonly SetReport[];
  readonly classes: Classes;
  /** With transcripts, the classes are tokens of these units, and the vocabulary has so many words. */
  readonly text?: { readonly units: 'letters' | 'phones'; readonly words: number };
  /** How the cv set was split off from the training data, if it was. */
  readonly split?: SplitReport;
  /** Present if there is a cv set. */
  readonly cvSpeakers?: CvSpeakers;
  /** Errors first. */
  readonly findings: readonly Finding[];
}

export interface SplitReport {
  readonly by: 'speaker' | 'utterance';
  readonly seed: number;
  /** The names of the cv speakers, if it went by speaker. */
  readonly heldOut: readonly string[];
  /** How many utterances are copies of another, and stayed on its side. */
  readonly copies: number;
  /** Why it did not go by speaker, or not by today's rule. */
  readonly reason?: string;
}

/** Whether the cv speakers are in the training set too. Only `held-out` ones predict how new speakers will do. */
export const CV_SPEAKERS = ['held-out', 'shared', 'unknown'] as const;
export type CvSpeakers = (typeof CV_SPEAKERS)[number];

export interface SetReport {
  readonly name: SetName;
  /** These count what can be used. */
  readonly utterances: number;
  readonly frames: number;
  readonly hours: number;
  /** The frames that have a label and pass the selection by weight. */
  readonly examples: number;
  readonly skippedUtterances: number;
  /** Of each stream, after the front end. */
  readonly widths: Readonly<Record<string, number>>;
  /** The weight of each class among the examples: for plain labels, its number of frames. */
  readonly histogram: readonly number[];
}

export interface Finding {
  readonly kind: FindingKind;
  /** An error stops the run. A warning says that data was left out or figures may mislead; a note, neither. */
  readonly severity: 'error' | 'warning' | 'note';
  readonly set: SetName;
  readonly title: string;
  readonly remedy: string;
  readonly count: number;
  /** The first thousand. A finding about a whole set has one case, with no key. */
  readonly cases: readonly { readonly key?: string; readonly detail?: string }[];
}

/** The check found that the data cannot be trained on. */
export class DataRefusal extends UserError {
  readonly report: DataReport;

  constructor(message: string, report: DataReport) {
    super(message);
    this.report = report;
  }
}

/** A set has features, and nothing that could label them. */
export class NoLabels extends UserError {}

export interface DataProgress {
  /** Such as "Reading train/feats.ark". */
  readonly task: string;
  /** Of this task, from 0 to 1. */
  readonly fraction: number;
}

/** How a caller follows and stops long work. */
export interface Watch {
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: DataProgress) => void;
}
