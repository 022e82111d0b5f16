import { lazy, type ReactElement, Suspense } from 'react';
import { RunFigures } from './run-figures.tsx';
import { isActive, useRun } from './store.ts';

/** Kept out of the first load. If it cannot be fetched, the run goes on without its curves. */
const Charts = lazy(() =>
  import('./charts.tsx').catch(() => ({
    default: () => <p className="charts-hint muted">The charts could not be loaded. Reload after the run.</p>,
  })),
);

export function RunPanel(): ReactElement {
  const empty = useRun((run) => !run.record && !isActive(run));
  return (
    <section className="run-panel" aria-label="Curves">
      <RunFigures />
      {empty ? (
        <div className="charts-hint">
          <p>
            Press <strong>Train</strong> to watch the network learn.
          </p>
          <p className="muted">Its cross entropy and accuracy are drawn here.</p>
        </div>
      ) : (
        <Suspense>
          <Charts />
        </Suspense>
      )}
    </section>
  );
}
