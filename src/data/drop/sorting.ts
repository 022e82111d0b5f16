// The state of one recognition: what each item offers, what has been decided and what has been asked.
import { UserError } from '../../base/errors.ts';
import type { FileHost } from '../../base/host.ts';
import { groupsOf, sum } from '../../base/lists.ts';
import { type DataFile, type FrontEnd, MAIN_STREAM, type Role, type SetName } from '../config.ts';
import { type Format, FORMATS } from '../files/format.ts';
import { InputFiles } from '../files/input-files.ts';
import { baseName, endingOf, folderOf } from '../files/paths.ts';
import type { InputFile } from '../importer.ts';
import type { Decision, Task } from '../plan/plan.ts';
import { ALWAYS_GROUPED, type Item } from './items.ts';
import type { Offer } from './offer.ts';
import type { Answers, DropOptions } from './types.ts';

export interface Entry extends Item {
  fault?: string;
  hint?: SetName;
  offer: Offer;
  /** Its part in the project, once it has one. */
  use?: Pick<DataFile, 'role' | 'set' | 'stream'>;
  searchIn?: string;
  reason?: string;
}

/** Entries that belong together, such as ali.1.gz to ali.30.gz. */
export class Source {
  readonly entries: readonly Entry[];
  readonly names: ReadonlySet<string>;
  readonly path: string;
  readonly offer: Offer;
  readonly hint?: SetName;

  constructor(entries: readonly Entry[]) {
    this.entries = entries;
    this.names = new Set(entries.flatMap((entry) => entry.offer.names));
    ({ path: this.path, offer: this.offer, hint: this.hint } = entries[0]);
  }

  /** The files that hold its values. */
  get storage(): string[] {
    return this.entries.flatMap((entry) => entry.offer.targets ?? entry.members);
  }
}

/** Not one in brackets, which is how a browser tells apart two files of one name. */
const JOB_NUMBER = /(?<![(\d])\d+/g;

/** Groups the files of a job array: those that differ in a number alone, and share no utterance. */
export function sourcesOf(entries: readonly Entry[]): Source[] {
  const idOf = ({ path, format, hint, offer }: Entry): string => {
    const name = ALWAYS_GROUPED.includes(format) ? endingOf(path) : baseName(path).replace(JOB_NUMBER, '#');
    return [folderOf(path), name, format, hint, offer.width].join('\n');
  };
  return groupsOf(entries, idOf).flatMap((jobs) => {
    const whole = new Source(jobs);
    const apart = whole.names.size === sum(jobs.map((job) => new Set(job.offer.names).size));
    return apart ? [whole] : jobs.map((job) => new Source([job]));
  });
}

export function sharedCount(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  if (a.size > b.size) return sharedCount(b, a);
  let count = 0;
  for (const name of a) count += Number(b.has(name));
  return count;
}

export class Sorting {
  readonly entries: readonly Entry[];
  readonly files: FileHost;
  inputs: InputFiles;
  questions: Decision[] = [];
  readonly frontEnd: Partial<FrontEnd> = {};
  /** Settings that the user has fixed, which are neither asked about nor changed. */
  readonly fixed: Partial<FrontEnd>;
  readonly model: DropOptions['model'];
  readonly forLattices: boolean;
  /** What the user's preset or model is for, if there is one. */
  readonly task?: Task;
  /** The paths as they were given. */
  readonly dropped: ReadonlySet<string>;
  readonly #answers: Answers;

  constructor(
    entries: readonly Entry[],
    dropped: readonly string[],
    files: FileHost,
    { answers = {}, frontEnd = {}, model, lattices = false, task }: DropOptions,
  ) {
    this.dropped = new Set(dropped);
    this.task = model ? (model.frontEnd.text ? 'transcripts' : 'frames') : lattices ? 'frames' : task;
    this.forLattices = lattices;
    this.fixed = frontEnd;
    this.model = model;
    this.entries = entries;
    this.files = files;
    this.inputs = new InputFiles(files, entries.map(rowOf));
    this.#answers = answers;
  }

  /** Those that have been neither used nor set aside. */
  undecided(format?: Format): Entry[] {
    return this.entries.filter(
      (entry) => !entry.use && !entry.reason && (!format || entry.format === format),
    );
  }

  /** An entry that a second set uses too serves them all. */
  assign(entries: readonly Entry[], role: Role, set: DataFile['set'], stream = MAIN_STREAM): void {
    for (const entry of entries)
      entry.use = { role, set: entry.use && entry.use.set !== set ? 'all' : set, stream };
  }

  setAside(entries: readonly Entry[], reason: string): void {
    for (const entry of entries) entry.reason ??= reason;
  }

  /** The user's answer; or else that of the convention, where the files have one reading. */
  ask(
    question: Omit<Decision, 'answer' | 'reason'>,
    convention?: Required<Pick<Decision, 'answer' | 'reason'>>,
  ): string | undefined {
    const { id, choices } = question;
    const answer = choices.find(({ value }) => value === this.#answers[id])?.value;
    const decision = {
      ...question,
      ...(answer === undefined ? convention : { answer, reason: 'as answered' }),
    };
    if (!this.questions.some((own) => own.id === id)) this.questions.push(decision);
    return decision.answer;
  }

  /** For a file that cannot be read, and whose absence would change the run without stopping it. */
  confirmWithout({ path, format, fault }: Entry): void {
    const choices = [{ value: 'yes', label: 'going on without it' }];
    const text = `${fault!.includes(path) ? '' : `${path} (${FORMATS[format]}) cannot be used. `}${fault}`;
    this.ask({ id: `${WITHOUT}${path}`, title: path, text, choices });
  }

  /** The only one, or the one that the user names. */
  pick<T extends { readonly path: string }>(id: string, text: string, rivals: readonly T[]): T | undefined {
    if (rivals.length < 2) return rivals[0];
    const answer = this.ask({ id, text, choices: rivals.map(({ path }) => ({ value: path, label: path })) });
    return rivals.find(({ path }) => path === answer);
  }

  /** Reads an entry, or sets it aside with what is wrong with it. */
  async attempt<T>(entry: Entry, read: (file: InputFile) => Promise<T>): Promise<T | undefined> {
    try {
      return await read(await this.inputs.open(entry.path));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      entry.fault = entry.reason = error.message;
      return undefined;
    }
  }

  /** Says which folder an entry's paths are to be looked for in. */
  async searchIn(entry: Entry, folder: string): Promise<void> {
    entry.searchIn = folder;
    await this.inputs.close();
    this.inputs = new InputFiles(this.files, this.entries.map(rowOf));
  }
}

export function rowOf({ path, use, hint, searchIn }: Entry): DataFile {
  return {
    path,
    ...(use ?? { role: 'ignored', set: hint ?? 'all', stream: MAIN_STREAM }),
    ...(searchIn ? { searchIn } : {}),
  };
}

/** Starts the id of a question about a file that cannot be read. */
export const WITHOUT = 'without ';
export const AWAITS_ANSWER = 'It waits for an answer to a question.';

/** Why a rival was passed over, where `chosen` may be unknown as yet. */
export function passedOver(chosen?: { readonly path: string }): string {
  return chosen ? `${chosen.path} was chosen instead.` : AWAITS_ANSWER;
}
