import type { ReactElement } from 'react';
import { CopyButton } from '../controls/copy-button.tsx';
import { Hint } from '../controls/hint.tsx';
import { Meter } from '../controls/meter.tsx';
import { Problem } from '../controls/problem.tsx';
import { isActive, useRun } from '../run/store.ts';
import { usePanel } from '../shell/panel-store.ts';
import { isDone, type Row } from './plan.ts';
import { cellsOf, factsOf, HEADINGS, markdownOf } from './report.ts';
import { startBenchmark, stopBenchmark, useBenchmark } from './store.ts';

const CLASSES = [undefined, undefined, undefined, 'number', 'number', 'notes'];

export default function BenchmarkTab(): ReactElement {
  const benchmark = useBenchmark();
  const { abort, rows, problem } = benchmark;
  const training = useRun(isActive);
  const done = rows.filter(isDone).length;
  return (
    <div className="tool-view benchmark">
      <div className="tool-row">
        <button type="button" disabled={training} onClick={abort ? stopBenchmark : start}>
          {abort ? 'Stop measuring' : 'Measure this machine'}
        </button>
        {done > 0 && (
          <CopyButton label="Copy as Markdown" text={markdownOf(benchmark, navigator.userAgent)} />
        )}
        <span className="muted" role="status">
          {statusOf(done, rows.length, abort !== undefined)}
        </span>
        {abort && <Meter label="Benchmark" share={done / rows.length} />}
      </div>
      <Problem message={problem} />
      {rows.length === 0 ? (
        <Hint
          first={training ? 'Wait for the run to end, or stop it.' : 'See how fast this machine trains.'}
          then="Three networks are timed on each back end, in about a minute. Your project stays as it is."
        />
      ) : (
        <>
          <Speeds rows={rows} current={abort && done} />
          <dl className="machine">
            {factsOf(benchmark, navigator.userAgent).map(([name, value]) => (
              <div key={name}>
                <dt>{name}</dt>
                <dd>{value}</dd>
              </div>
            ))}
          </dl>
        </>
      )}
    </div>
  );
}

function Speeds({ rows, current }: { rows: readonly Row[]; current?: number }): ReactElement {
  return (
    <table className="rows" aria-label="Speeds">
      <thead>
        <tr>
          {HEADINGS.map((heading, column) => (
            <th key={heading} scope="col" className={CLASSES[column]}>
              {heading}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, i) => (
          <tr key={i} aria-current={i === current}>
            {cellsOf(row).map((cell, column) => (
              <td key={column} className={CLASSES[column]}>
                {cell}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function start(): void {
  usePanel.setState({ enlarged: true });
  void startBenchmark();
}

function statusOf(done: number, all: number, running: boolean): string {
  if (all === 0) return running ? 'Looking for back ends…' : '';
  if (done === all) return 'Done.';
  return running ? `Measuring ${done + 1} of ${all}…` : `Stopped after ${done} of ${all}.`;
}
