// A run's state and figures, as every view puts them.
import { formatCount } from '../../base/units.ts';
import { keptEpoch, type Mark, type RunRecord } from '../../worker/runs/record.ts';
import type { Phase } from './store.ts';

const PHASES = { starting: 'Starting', running: 'Training', paused: 'Paused', stopping: 'Stopping' };
const OUTCOMES = { finished: 'Finished', stopped: 'Stopped', failed: 'Failed', imported: 'Imported' };

export function stateOf(phase: Phase, record: RunRecord | undefined): string {
  if (phase !== 'idle') return phase === 'running' && record?.validating ? 'Validating' : PHASES[phase];
  if (!record) return 'Idle';
  return record.outcome ? OUTCOMES[record.outcome] : 'Interrupted';
}

/** A run that went to its end has the weights of the epoch that it kept. `step` is that of a run under way. */
export function describeWeights(record: RunRecord, step?: number): string {
  const { name, latest } = record;
  const kept = step === undefined ? keptEpoch(record) : undefined;
  if (!latest) return name;
  if (kept === undefined) return `${name}, step ${formatCount(step ?? latest.step)}`;
  return name.endsWith(`, epoch ${kept}`) ? name : `${name}, epoch ${kept}`;
}

export function describeMark({ learningRate, momentum }: Mark): string {
  return Object.entries({ rate: learningRate, momentum })
    .flatMap(([name, value]) => (value === undefined ? [] : `${name} ${value}`))
    .join(', ');
}

export function formatLoss(value: number): string {
  return value < 1000 ? value.toFixed(3) : value.toExponential(1);
}
