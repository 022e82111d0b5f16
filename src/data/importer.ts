// What the readers of features and labels, in importers/ and kaldi/, are given and hand back.
import type { ByteSource } from '../base/bytes.ts';
import type { Matrix } from '../base/matrix.ts';
import type { Lattice } from '../formats/kaldi/lattice-types.ts';
import type { Block, StoredMatrix } from '../formats/kaldi/matrix-types.ts';
import type { Posteriors } from '../formats/kaldi/posteriors.ts';
import type { TimedLabel } from '../formats/spans.ts';
import type { FrontEnd, Role } from './config.ts';
import type { RowFiles } from './files/row-files.ts';
import type { Scratch } from './files/scratch.ts';
import type { SoundStore } from './importers/decoded.ts';
import type { Origin } from './importers/origins.ts';
import type { Context, Place, Sound } from './types.ts';

/** An open file. A gzipped one has been unpacked, and UTF-16 has become UTF-8, under the same name. */
export interface InputFile extends ByteSource {
  /** Its first 4 kB. */
  readonly head: Uint8Array;
  /** The same file without them, to be kept for each of perhaps a million. */
  readonly source: ByteSource;
}

/**
 * Takes in one set. All feature files are read before the label files, and a feature file that holds its own
 * labels adds them after the features of the same key.
 */
export interface Intake {
  readonly frontEnd: FrontEnd;
  /** The stream that features go to. */
  readonly stream: string;
  /** The files that the set's utterances came from so far, by which label files find them. */
  readonly origins: Origin[];
  /** What `make` gives, worked out once for all the set's rows: a shell's pattern makes a row of every file. */
  once<T>(make: (intake: Intake) => T): T;
  /** As in `Setting`. */
  readonly cutsAtPauses?: boolean;
  /** Whether a bad recording is skipped even if it is named by itself, and a missing one in any list. */
  readonly skipsUnreadable?: boolean;
  /** How many rows of labels serve the set. */
  readonly labelFiles: number;
  labelRows(): Promise<RowFiles[]>;
  /** The key of each recording that the project's manifests name. */
  manifestKeys(): Promise<ReadonlyMap<string, string>>;
  /** Where sound that would take long to decode again is kept, if it may be asked for. */
  readonly sounds?: SoundStore;
  /** New temporary storage, for the caller to close. */
  scratch(): Scratch;
  /** The project's files of a role that serve this set. */
  sideFiles(role: Role): AsyncIterable<InputFile>;
  /** Opens a path that stands in `list`: as written, or failing that the one file with the same tail. */
  openListed(path: string, list: ByteSource): Promise<InputFile>;
  /** A `Matrix` is copied to scratch, so its memory may be reused once the promise settles. */
  addFeatures(key: string, features: Features, details?: UtteranceDetails): Promise<void>;
  addLabels(key: string, labels: Labels): Promise<void>;
  /** For an utterance that has features. An `utt2spk` file overrides it. */
  addSpeaker(key: string, speaker: string): void;
  /** The keys that have features so far. */
  keys(): Iterable<string>;
  has(key: string): boolean;
  /** Leaves one utterance out and lists it in the report. `problem` gives the cause and the remedy. */
  skip(key: string, problem: string): void;
}

export type Features = Matrix | LocatedMatrix | DeferredMatrix | StreamedMatrix;

/** Frames that are too many to hold. They can be read once, in order. */
export interface StreamedMatrix {
  readonly rows: number;
  readonly cols: number;
  readonly blocks: AsyncIterable<Matrix>;
}

/** Part of a Kaldi matrix that is read where it lies. */
export interface LocatedMatrix extends Block {
  readonly source: ByteSource;
  readonly stored: StoredMatrix;
  /** Its bytes, if they happen to be in memory. They are not to be kept. */
  readonly bytes?: Uint8Array;
}

/** Frames whose values depend on the context asked for, and so are made afresh for every pass. */
export interface DeferredMatrix {
  readonly rows: number;
  readonly cols: number;
  /** Shared by all the utterances of a file, which it tells apart by `id`. */
  readonly reader: DeferredReader;
  readonly id: number;
}

/** Gives `left + rows + right` rows. Several calls may be under way at once. */
export type DeferredReader = (id: number, context: Context) => Promise<Matrix>;

export interface UtteranceDetails {
  /** Seconds from one frame to the next; 0.01 unless given. */
  readonly period?: number;
  /** The time at the middle of the first frame, by which timed labels are placed; half a period unless given. */
  readonly firstCentre?: number;
  /** What a validation split keeps together. An `utt2spk` file overrides it. */
  readonly speaker?: string;
  /** How many of the matrix's first and last rows are context only. No more context than that can be had. */
  readonly margin?: Context;
  /** Reads the recording that the features were made from. */
  readonly sound?: () => Promise<Sound>;
  readonly place?: Place;
}

/** A class is given by its number or by its name. */
export type Labels =
  | {
      readonly kind: 'frames';
      readonly classes: Int32Array | readonly string[];
      /** What a discriminative example brings with its alignment. */
      readonly denominator?: { readonly lattice: Lattice; readonly weight: number };
    }
  | { readonly kind: 'posteriors'; readonly posteriors: Posteriors }
  | { readonly kind: 'utterance'; readonly label: string }
  | { readonly kind: 'transcript'; readonly text: string }
  | {
      readonly kind: 'timed';
      /** In seconds from the start of the utterance. */
      readonly spans: readonly TimedLabel[];
      /** The class of frames that no span covers. Without it they are left out, and reported. */
      readonly gap?: string;
    };
