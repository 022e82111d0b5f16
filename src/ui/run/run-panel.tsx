import type { ReactElement } from 'react';
import { formatCount, formatDuration, formatPercent } from '../../base/units.ts';
import type { RunRecord } from '../../worker/run-record.ts';
import { Chart, type Measure } from './chart.tsx';
import { isActive, useRun } from './store.ts';

const MEASURES: readonly Measure[] = [
  {
    title: 'Cross entropy',
    columns: ['trainCe', 'cvCe'],
    format: (value) => (value < 1000 ? value.toFixed(3) : value.toExponential(1)),
    tick: (value) => (value < 1000 ? String(value) : value.toExponential(0)),
  },
  {
    title: 'Accuracy',
    columns: ['trainAccuracy', 'cvAccuracy'],
    format: formatPercent,
    tick: (share) => `${Math.round(100 * share)} %`,
    top: 1,
  },
];

const PHASES = { starting: 'Starting', running: 'Training', paused: 'Paused', stopping: 'Stopping' };
const OUTCOMES = { finished: 'Finished', stopped: 'Stopped', failed: 'Failed' };

export function RunPanel(): ReactElement {
  const empty = useRun((run) => !run.record && !isActive(run));
  return (
    <section className="run-panel" aria-label="Curves">
      <Figures />
      <div className="charts">
        {MEASURES.map((measure) => (
          <Chart key={measure.title} measure={measure} />
        ))}
        {empty && (
          <p className="charts-hint">
            Press <strong>Train</strong> to watch the network learn.
          </p>
        )}
      </div>
    </section>
  );
}

function Figures(): ReactElement {
  const phase = useRun((run) => run.phase);
  const record = useRun((run) => (run.phase === 'starting' ? undefined : run.record));
  const latest = record?.latest;
  const live = phase !== 'idle';
  const state = !live
    ? ending(record)
    : phase === 'running' && record?.validating
      ? 'Validating'
      : PHASES[phase];
  const lastEpoch = record?.epochs.at(-1);
  const speed = live ? latest?.framesPerSecond : (lastEpoch ?? latest)?.framesPerSecond;
  return (
    <div className="run-figures">
      <span className={`run-state ${state.toLowerCase()}`} data-testid="state">
        {state}
      </span>
      <dl>
        <Figure name="Epoch" value={latest && `${latest.epoch} / ${record.epochLimit}`} />
        <Figure name="Rate" value={latest && String(Number(latest.learningRate.toPrecision(3)))} />
        <Figure name="Frames/s" value={speed === undefined ? undefined : formatCount(speed)} />
        <Figure
          name="Time left"
          value={live && latest ? `≤ ${formatDuration(latest.secondsLeft)}` : undefined}
        />
      </dl>
    </div>
  );
}

function ending(record: RunRecord | undefined): string {
  if (!record) return 'Ready';
  return record.outcome ? OUTCOMES[record.outcome] : 'Interrupted';
}

function Figure({ name, value = '–' }: { name: string; value?: string }): ReactElement {
  return (
    <div>
      <dt>{name}</dt>
      <dd data-testid={name}>{value}</dd>
    </div>
  );
}
