// What training sees of the data.
import type { Matrix } from '../base/matrix.ts';
import type { Augmentation } from './augment/options.ts';
import type { Chunking, Segment } from './buffer/planner.ts';
import type { Fingerprint } from './check/fingerprint.ts';
import type { DataReport } from './check/report.ts';
import type { Batching, FrontEnd } from './config.ts';
import type { DataPlan } from './plan/plan.ts';
import type { SequenceBuffer, SequenceOptions } from './sequence/steps.ts';
import type { Vocabulary } from './text/vocabulary.ts';

export interface StreamSummary {
  readonly name: string;
  /** Columns of one frame, after the front end and before splicing. */
  readonly width: number;
  /** Of each column, over the training set. */
  readonly mean: Float64Array;
  readonly variance: Float64Array;
}

export interface Classes {
  readonly count: number;
  /** Present when the labels have names. */
  readonly names?: readonly string[];
}

/** Checked data, ready to train on. */
export interface Dataset {
  readonly streams: readonly StreamSummary[];
  readonly classes: Classes;
  /** If the labels are transcripts. The classes are then their tokens. */
  readonly vocabulary?: Vocabulary;
  readonly train: Corpus;
  readonly cv?: Corpus;
  readonly test?: Corpus;
  /** If the cv set was split off: the training set with it. */
  readonly whole?: Corpus;
  readonly plan: DataPlan;
  readonly report: DataReport;
  /** Changes with anything in the data that a run depends on. */
  readonly fingerprint: Fingerprint;
  /** The priors in a file of class counts, if there is one. */
  readonly classCounts?: Float32Array;
  /** With the sample rate and labelling rule that the files called for. This is what a model carries. */
  readonly frontEnd: FrontEnd;
  /** Removes its scratch files. */
  close(): Promise<void>;
}

/** One set of labelled utterances. */
export interface Corpus {
  readonly utterances: number;
  readonly frames: number;
  /** Whether its utterances are Kaldi's examples, and so only pieces of speech. */
  readonly readyMade: boolean;
  /** Whether each utterance has one class, so that utterance accuracy is the figure that matters. */
  readonly oneLabelEach: boolean;
  keyOf(utterance: number): string;
  speakerOf(utterance: number): string | undefined;
  /** Seconds from one frame to the next. */
  periodOf(utterance: number): number;
  /** Of its transcript, normalised. */
  wordsOf(utterance: number): string[];
  placeOf(utterance: number): Place;
  framesOf(utterance: number, context: Context): Promise<Frames>;
  /** Nothing, if it came as features. */
  soundOf(utterance: number): Promise<Sound | undefined>;
  /** One utterance, whole, to be looked at. */
  excerpt(utterance: number, context: Context): Promise<Excerpt>;
  /** An utterance as it is, and as the first epoch with this seed has it. */
  preview(utterance: number, augmentation: Augmentation, seed: number): Promise<Preview>;
  /** Plans the SGD buffer for passes over this corpus. */
  buffer(options: BufferOptions): SgdBuffer;
  /** Plans passes of whole utterances. The data must have been opened with `lattices`. */
  sequences(options: SequenceOptions): SequenceBuffer;
}

/** Where an utterance lies in its recording, in seconds. Ready-made features stand for a recording of their own. */
export interface Place {
  /** The recording's key, with the spaces of its file's name. */
  readonly recording: string;
  readonly recordingEnd: number;
  readonly start: number;
  readonly end: number;
  /** From 0, if the data's own files choose one of several. */
  readonly channel?: number;
}

export interface Frames {
  /** By stream name, each with the context's rows around it. */
  readonly frames: ReadonlyMap<string, Matrix>;
  /** Those of the main stream, before the front end has normalised them. */
  readonly stored: Matrix;
  /** Seconds from one frame to the next, and from the utterance's start to the middle of its first frame. */
  readonly period: number;
  readonly firstCentre: number;
}

export interface Sound {
  /** On the scale of 16-bit integers. */
  readonly samples: Float32Array;
  readonly sampleRate: number;
}

/** The main stream's stored frames and their sound, without and with augmentation. */
export type Preview = Record<'plain' | 'augmented', { readonly frames: Matrix; readonly sound?: Sound }>;

export interface Excerpt {
  /** By stream name, each with the context's rows around it. */
  readonly frames: ReadonlyMap<string, Matrix>;
  /** The heaviest class of each frame, or −1 where the frame is no example. */
  readonly labels: Int32Array;
  /** Seconds from one frame to the next. */
  readonly period: number;
  readonly sound?: Sound;
}

/** Frames of context that every example needs, in every stream. */
export interface Context {
  readonly left: number;
  readonly right: number;
}

/** How a network needs its data. */
export interface Reading {
  readonly context: Context;
  /** Set if it looks along time, and so takes segments in place of frames. */
  readonly chunking?: Chunking;
}

export interface BufferOptions extends Batching, Reading {
  readonly augmentation?: Augmentation;
  readonly seed: number;
}

export interface SgdBuffer {
  /** No fill of any epoch exceeds these, so that device memory is allocated once. */
  readonly capacity: FillCapacity;
  /** Examples in one pass; an estimate where frames are drawn at random. */
  readonly examples: number;
  /**
   * One pass. Every fill but the last holds whole batches. A fill stays valid only until the next is
   * asked for: the trainer copies it to the device and asks at once, so reading overlaps training.
   */
  fills(epoch: number): AsyncGenerator<Fill, void>;
}

export interface FillCapacity {
  readonly examples: number;
  readonly rows: number;
  readonly targets: number;
  /** Frames in a step. */
  readonly batchSize: number;
  /** In a fill, and in a step. */
  readonly segments?: number;
  readonly batchSegments?: number;
}

/** The examples of one filling of the SGD buffer, with their frames unspliced. */
export interface Fill {
  readonly count: number;
  /**
   * By stream name. All streams have the same rows. Each run of frames has its context rows around it,
   * so that rows `centre − left` to `centre + right` are right for every example, with no clamping.
   */
  readonly frames: ReadonlyMap<string, Matrix>;
  /**
   * Four integers for each example, in the order of training: its centre row in `frames`, its first row in
   * `targets`, its number of rows there, and its utterance's number in the corpus.
   */
  readonly examples: Int32Array;
  /** Rows of (class, weight), frame weights multiplied in. A plain label is one row of weight 1. */
  readonly targets: Matrix;
  /** If the examples are the frames of segments, in order: those of each step. Otherwise a step takes a batch's worth. */
  readonly segments?: readonly (readonly Segment[])[];
}
