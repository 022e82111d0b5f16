import { create } from 'zustand';
import type { Project } from '../../train/project.ts';
import type { RunRecord } from '../../worker/runs/record.ts';
import { same } from '../project/changes.ts';
import { unpinned } from '../project/training-settings.ts';
import type { Launch } from './start.ts';

export type Phase = 'idle' | 'starting' | 'running' | 'paused' | 'stopping';

export interface Runs {
  /** The one current model: it is drawn, scored and exported, and Train can go on from it. */
  readonly record?: RunRecord;
  /** The open project's, oldest first. The one under way joins them when it ends. */
  readonly runs: readonly RunRecord[];
  /** What the user has said of Train. It holds while that run is the current one. */
  readonly choice?: { readonly run: string; readonly goOn: boolean };
}

/** A run of a sweep. */
export interface Queued extends Launch {
  readonly id: string;
  readonly name: string;
}

export interface RunState extends Runs {
  readonly phase: Phase;
  /** The id of the last current run that was stored, which a reload falls back on. */
  readonly before?: string;
  /** The ids of those that are drawn together. */
  readonly compared: readonly string[];
  /** The runs of a sweep that have yet to end. The first may have begun. */
  readonly queue: readonly Queued[];
  /** How many live changes and thresholds are not stored yet. */
  readonly saving: number;
}

export const useRun = create<RunState>(() => ({
  phase: 'idle',
  runs: [],
  compared: [],
  queue: [],
  saving: 0,
}));

export function isActive({ phase }: RunState): boolean {
  return phase !== 'idle';
}

/** With the one under way. */
export function allRuns({ runs, record }: Pick<RunState, 'runs' | 'record'>): readonly RunRecord[] {
  if (!record || runs.includes(record)) return runs;
  const place = runs.findIndex(({ id }) => id === record.id);
  return place < 0 ? [...runs, record] : runs.with(place, record);
}

/** Those that the browser would not store. */
export function unsavedRuns(state = useRun.getState()): RunRecord[] {
  return allRuns(state).filter(({ unsaved }) => unsaved);
}

/** Those of a sweep that have not begun. */
export function waiting(state: RunState): readonly Queued[] {
  const [first, ...rest] = state.queue;
  return allRuns(state).some(({ id }) => id === first?.id) ? rest : state.queue;
}

/** Train then goes on from it, and it is among the curves that are drawn. */
export function makeCurrent(record: RunRecord | undefined): void {
  useRun.setState(({ compared }) => ({
    record,
    choice: record && { run: record.id, goOn: true },
    compared: record ? withCompared(compared, record.id) : [],
  }));
}

/** While runs are compared, the current one is among them. */
export function withCompared(compared: readonly string[], id: string): readonly string[] {
  return compared.length === 0 || compared.includes(id) ? compared : [...compared, id];
}

/** In more than their names, kernels, drawings and where their weights come from. */
export function differ(a: Project, b: Project): boolean {
  const settings = (project: Project): object => ({
    ...unpinned(project),
    name: '',
    lineage: undefined,
    places: undefined,
    start: undefined,
  });
  return !same(settings(a), settings(b));
}
