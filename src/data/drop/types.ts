// What dropping files gives. All of it can be sent between threads.
import type { DataFile, FrontEnd } from '../config.ts';
import type { Format } from '../files/format.ts';

/** A file, or a folder that stands for all the recordings or feature files in it. */
export interface DroppedFile extends DataFile {
  /** Absent if it was not looked at. */
  readonly format?: Format;
  /** What it is, such as "Kaldi archive of matrices, 39 columns". */
  readonly description: string;
  /** Why its role is `ignored`. */
  readonly reason?: string;
}

export interface Question {
  /** Stays the same when more files are dropped. */
  readonly id: string;
  readonly text: string;
  readonly choices: readonly { readonly value: string; readonly label: string }[];
  /** The value in force. Without one, the data are not ready to train on. */
  readonly answer?: string;
}

/** A choice's value by its question's id. */
export type Answers = Readonly<Record<string, string>>;

export interface Drop {
  readonly files: DroppedFile[];
  readonly questions: Question[];
  /** The settings that the files and the answers call for. */
  readonly frontEnd: Partial<FrontEnd>;
}

export interface DropOptions {
  readonly answers?: Answers;
  /** Settings that the user has fixed, and that need no question. */
  readonly frontEnd?: Partial<FrontEnd>;
  /** Whether the files are for sequence training, which takes lattices and alignments of transition-ids. */
  readonly lattices?: boolean;
  readonly signal?: AbortSignal;
  /** Counts files. The total grows as bundles are opened. */
  readonly onProgress?: (done: number, total: number) => void;
}
