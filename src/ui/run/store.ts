import { create } from 'zustand';
import type { Project } from '../../train/project.ts';
import type { RunRecord } from '../../worker/runs/record.ts';
import { same } from '../project/changes.ts';
import { unpinned } from '../project/unpinned.ts';

export type Phase = 'idle' | 'starting' | 'running' | 'paused' | 'stopping';

interface RunState {
  readonly phase: Phase;
  /** The current run: it is drawn and exported, and Train goes on from it. */
  readonly record?: RunRecord;
  /** The open project's, oldest first. The one under way joins them when it ends. */
  readonly runs: readonly RunRecord[];
  /** The ids of those that are drawn together. */
  readonly compared: readonly string[];
  /** The runs of a sweep that have yet to start. */
  readonly queue: readonly { readonly name: string; readonly project: Project }[];
}

export const useRun = create<RunState>(() => ({ phase: 'idle', runs: [], compared: [], queue: [] }));

export function isActive({ phase }: RunState): boolean {
  return phase !== 'idle';
}

/** With the one under way. */
export function allRuns({ runs, record }: Pick<RunState, 'runs' | 'record'>): readonly RunRecord[] {
  if (!record || runs.includes(record)) return runs;
  const place = runs.findIndex(({ id }) => id === record.id);
  return place < 0 ? [...runs, record] : runs.with(place, record);
}

/** In more than their names and kernels. */
export function differ(a: Project, b: Project): boolean {
  const settings = (project: Project): Project => ({ ...unpinned(project), name: '', lineage: undefined });
  return !same(settings(a), settings(b));
}
