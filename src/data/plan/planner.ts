// The state of planning how a project's files are read: what they hold, and what has been decided so far.
import { unlessUserError } from '../../base/errors.ts';
import { getOrInsert } from '../../base/lists.ts';
import type { Table } from '../../formats/tables/table.ts';
import type { TranscriptEntry } from '../../formats/transcripts/entry.ts';
import { type DataConfig, type DataFile, type FrontEnd, frontEndSchema } from '../config.ts';
import type { InputFiles } from '../files/input-files.ts';
import { type RowFiles, sampleTranscripts } from '../files/row-files.ts';
import { type Column, columnsOf } from '../importers/columns.ts';
import { type Choice, type Decision, type TablePlan, valueAt, withChange } from './plan.ts';

export interface OpenTable {
  readonly files: RowFiles;
  readonly table: Table;
  readonly columns: readonly Column[];
}

/** A decision that is kept in a setting of the front end. */
export interface SettingDecision extends Pick<Decision, 'title' | 'text'> {
  readonly path: readonly string[];
  readonly choices: readonly (Omit<Choice, 'value'> & { readonly value: string | number })[];
  /** The one reading that the files have, if they have one. An `implied` one need not be written down. */
  readonly convention?: {
    readonly value: string | number;
    readonly reason: string;
    readonly implied?: boolean;
  };
  /** Describes a value that is set, but is not among the choices. */
  labelOf?(value: string): string;
}

export class Planner {
  readonly data: DataConfig;
  /** The front end that a model was trained with. */
  readonly record?: FrontEnd;
  readonly inputs: InputFiles;
  readonly decisions: Decision[] = [];
  readonly tablePlans: TablePlan[] = [];
  readonly features: RowFiles[] = [];
  readonly labels: RowFiles[] = [];
  /** The first of each row that leads to tables. */
  readonly tables: OpenTable[] = [];
  /** The first few of each row of transcripts, or else of each manifest that has its own. */
  readonly transcripts: { readonly files: RowFiles; readonly sample: readonly TranscriptEntry[] }[] = [];
  frontEnd: FrontEnd;
  readonly #found = new Map<unknown, unknown>();

  constructor(data: DataConfig, frontEnd: FrontEnd, inputs: InputFiles, record?: FrontEnd) {
    [this.data, this.frontEnd, this.inputs, this.record] = [data, frontEnd, inputs, record];
  }

  /** Looks at the rows of these sets. The first set is the one that decides for the others. */
  async survey(sets: readonly DataFile['set'][]): Promise<void> {
    const place = ({ set }: DataFile): number => (set === 'all' ? 0 : sets.indexOf(set));
    for (const row of this.data.files.filter((own) => place(own) >= 0).sort((a, b) => place(a) - place(b))) {
      if (row.role !== 'features' && row.role !== 'labels' && row.role !== 'metadata') continue;
      const files = await this.inputs.filesOf(row);
      if (row.role !== 'metadata') this[row.role].push(files);
      if (row.role === 'labels' && ['transcripts', 'sidecar', 'manifest'].includes(files.format))
        this.transcripts.push({ files, sample: await sampleTranscripts(files) });
      // The importer reports a table that cannot be read.
      const table = files.format === 'table' && (await openTable(files).catch(unlessUserError));
      if (table)
        this.tables.push({ files, table, columns: columnsOf(table.layout, row.role, this.frontEnd) });
    }
    for (const files of this.labels.length === 0 ? this.features : [])
      if (files.sample?.length) this.transcripts.push({ files, sample: files.sample });
  }

  /** What `find` gives, which is worked out only once. */
  once<T>(find: (planner: Planner) => T): T {
    return getOrInsert(this.#found, find, () => find(this)) as T;
  }

  /** The features of the first set. */
  get leading(): RowFiles[] {
    const sets = this.features.map(({ row }) => row.set);
    return this.features.filter(({ row }) => [sets.find((set) => set !== 'all'), 'all'].includes(row.set));
  }

  /** The tables of a role that have a column of this use. */
  tablesWith(use: Column['use'], role?: DataFile['role']): OpenTable[] {
    return this.tables.filter(
      ({ files, columns }) =>
        files.row.role === (role ?? files.row.role) && columns.some((own) => own.use === use),
    );
  }

  /** Whether a setting is the model's own, and so nothing that the user has asked of these files. */
  isRecorded(path: readonly string[]): boolean {
    const [own, recorded] = [this.frontEnd, this.record].map((settings) =>
      JSON.stringify(valueAt(settings, path)),
    );
    return own === recorded;
  }

  /** Gives the value in force, if there is one. */
  decide({ path, choices, convention, labelOf = String, ...question }: SettingDecision): string | undefined {
    const given = valueAt(this.frontEnd, path) as string | number | undefined;
    const value = given ?? convention?.value;
    const answer = value === undefined ? undefined : String(value);
    if (given === undefined && convention && !convention.implied) this.set(path, convention.value);
    const isNew = value !== undefined && !choices.some((choice) => choice.value === value);
    this.decisions.push({
      id: path.join('.'),
      ...question,
      choices: [...(isNew ? [{ value, label: labelOf(answer!) }] : []), ...choices].map((choice) => ({
        change: { path: ['frontEnd', ...path], value: choice.value },
        ...choice,
        value: String(choice.value),
      })),
      answer,
      reason: given === undefined ? convention?.reason : this.isRecorded(path) ? 'as in the model' : 'as set',
    });
    return answer;
  }

  /** A line of the plan that follows from other lines. */
  state(id: string, title: string, label: string): void {
    this.decisions.push({ id, title, text: title, choices: [{ value: id, label }], answer: id });
  }

  set(path: readonly string[], value?: string | number): void {
    this.frontEnd = frontEndSchema.parse(withChange(this.frontEnd, { path, value }));
  }
}

/** Its reader stays out of the page's first load. */
async function openTable({ open, paths }: RowFiles): Promise<Table> {
  return (await import('../../formats/tables/table.ts')).Table.open(await open(paths[0]));
}
