import type { ReactElement } from 'react';
import { lazyView } from '../shell/lazy-view.tsx';
import { isActive, useRun } from './store.ts';

const Charts = lazyView(() => import('./charts.tsx'));

export function CurvesTab(): ReactElement {
  const empty = useRun((run) => !run.record?.latest && !isActive(run) && run.compared.length === 0);
  if (!empty) return <Charts />;
  return (
    <div className="hint">
      <p>
        Press <strong>Train</strong> to watch the network learn.
      </p>
      <p className="muted">Its cross entropy and accuracy are drawn here.</p>
    </div>
  );
}
