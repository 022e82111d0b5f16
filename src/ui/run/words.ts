// A run's state and figures, as every view puts them.
import type { Mark, RunRecord } from '../../worker/runs/record.ts';
import type { Phase } from './store.ts';

const PHASES = { starting: 'Starting', running: 'Training', paused: 'Paused', stopping: 'Stopping' };
const OUTCOMES = { finished: 'Finished', stopped: 'Stopped', failed: 'Failed', imported: 'Imported' };

export function stateOf(phase: Phase, record: RunRecord | undefined): string {
  if (phase !== 'idle') return phase === 'running' && record?.validating ? 'Validating' : PHASES[phase];
  if (!record) return 'Idle';
  return record.outcome ? OUTCOMES[record.outcome] : 'Interrupted';
}

export function describeMark({ learningRate, momentum }: Mark): string {
  return Object.entries({ rate: learningRate, momentum })
    .flatMap(([name, value]) => (value === undefined ? [] : `${name} ${value}`))
    .join(', ');
}

export function formatLoss(value: number): string {
  return value < 1000 ? value.toFixed(3) : value.toExponential(1);
}
