import { create } from 'zustand';
import type { Project } from '../../train/project.ts';
import type { RunRecord } from '../../worker/run-record.ts';

export type Phase = 'idle' | 'starting' | 'running' | 'paused' | 'stopping';

interface RunState {
  readonly phase: Phase;
  /** Of the model that an export would give. */
  readonly record?: RunRecord;
  /** The share written, during an export. */
  readonly exported?: number;
}

export const useRun = create<RunState>(() => ({ phase: 'idle' }));

export function isActive({ phase }: RunState): boolean {
  return phase !== 'idle';
}

/** In more than their names. */
export function differ(a: Project, b: Project): boolean {
  return JSON.stringify({ ...a, name: '' }) !== JSON.stringify({ ...b, name: '' });
}
