// What dropping files gives. All of it can be sent between threads.
import type { FrontEnd } from '../config.ts';
import type { Format } from '../files/format.ts';
import type { Decision, PlannedFile, Task } from '../plan/plan.ts';

/** A file, or a folder that stands for all the recordings or feature files in it. */
export interface DroppedFile extends PlannedFile {
  /** Absent if it was not looked at. */
  readonly format?: Format;
}

/** A choice's value by its question's id. */
export type Answers = Readonly<Record<string, string>>;

export interface Drop {
  readonly files: DroppedFile[];
  /** Those that have been answered too. */
  readonly questions: Decision[];
  /** The settings that the files and the answers call for. */
  readonly frontEnd: Partial<FrontEnd>;
  /** What the labels in use call for. Absent if the files were not looked at. */
  readonly task?: Task;
}

export interface DropOptions {
  readonly answers?: Answers;
  /** Settings that the user has fixed, and that need no question. */
  readonly frontEnd?: Partial<FrontEnd>;
  /** The model that is to be trained further. The files change nothing in its front end, and add no stream. */
  readonly model?: { readonly frontEnd: FrontEnd; readonly streams: readonly { readonly name: string }[] };
  /** That of a preset which the user has chosen. It settles whether labels are read as text. */
  readonly task?: Task;
  /** Whether the files are for sequence training, which takes lattices and alignments of transition-ids. */
  readonly lattices?: boolean;
  readonly signal?: AbortSignal;
  /** Counts files. The total grows as bundles are opened. */
  readonly onProgress?: (done: number, total: number) => void;
}
