// The plan: every decision that is made about the data, as plain values that can cross to another thread.
import { UserError } from '../../base/errors.ts';
import type { DataFile } from '../config.ts';
import type { Column } from '../importers/columns.ts';

/** What is learnt: a class for each frame, one for each recording, or the words that are said. */
export const TASKS = ['frames', 'keywords', 'transcripts'] as const;
export type Task = (typeof TASKS)[number];

export interface DataPlan {
  /** Absent where no labels are read. */
  readonly task?: Task;
  readonly files: readonly PlannedFile[];
  readonly decisions: readonly Decision[];
  readonly tables: readonly TablePlan[];
}

export interface PlannedFile extends DataFile {
  /** What it is, such as "Kaldi archive of matrices, 39 columns". */
  readonly description?: string;
}

/** Made by the user, by a model's record or by a convention with one reading. Otherwise it is a question. */
export interface Decision {
  /** Stays the same when more files are given. */
  readonly id: string;
  /** What it is about, such as "Labels". */
  readonly title?: string;
  /** The question that it answers. */
  readonly text: string;
  readonly choices: readonly Choice[];
  /** The value of the choice in force. Without one, the data are not ready to train on. */
  readonly answer?: string;
  /** Who or what made it. */
  readonly reason?: string;
}

export interface Choice {
  readonly value: string;
  readonly label: string;
  /** What choosing it does to the project. Without one, it is an answer for the files that were dropped. */
  readonly change?: Change;
}

/** A setting of the project by its path, and its new value. With none, the setting is cleared. */
export interface Change {
  readonly path: readonly string[];
  readonly value?: string | number;
}

/** The first of several tables with the same header stands for them all. */
export interface TablePlan {
  readonly path: string;
  readonly columns: readonly Column[];
  /** The cells of its first few rows. */
  readonly rows: readonly (readonly string[])[];
}

export function isOpen({ answer }: Decision): boolean {
  return answer === undefined;
}

/** The data cannot be used until these are answered. */
export class OpenQuestions extends UserError {
  readonly questions: readonly Decision[];

  constructor(questions: readonly Decision[]) {
    super(questions.map(({ text }) => text).join('\n'));
    this.questions = questions;
  }
}

/** A copy of a project, or of a part of one, with the change made. */
export function withChange<T extends object>(document: T, { path: [key, ...rest], value }: Change): T {
  const { [key]: old, ...others } = document as Record<string, object | undefined>;
  const changed = rest.length > 0 ? withChange(old ?? {}, { path: rest, value }) : value;
  return (changed === undefined ? others : { ...document, [key]: changed }) as T;
}

export function valueAt(document: unknown, path: readonly string[]): unknown {
  return path.reduce(
    (group, key) => (group && Object.hasOwn(group, key) ? Reflect.get(group, key) : undefined),
    document,
  );
}
