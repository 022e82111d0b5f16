import { create } from 'zustand';
import type { RunRecord } from '../../worker/run-record.ts';

interface RunState {
  readonly phase: 'idle' | 'starting' | 'running' | 'paused' | 'stopping';
  /** Of the model that an export would give. */
  readonly record?: RunRecord;
  /** The share written, during an export. */
  readonly exported?: number;
}

export const useRun = create<RunState>(() => ({ phase: 'idle' }));

export function isActive({ phase }: RunState): boolean {
  return phase !== 'idle';
}
