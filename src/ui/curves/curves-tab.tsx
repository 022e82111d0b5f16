import type { ReactElement } from 'react';
import { Hint } from '../controls/hint.tsx';
import { lazyView } from '../controls/lazy-view.tsx';
import { isActive, useRun } from '../run/store.ts';

const Charts = lazyView(() => import('./charts.tsx'));

export function CurvesTab(): ReactElement {
  const empty = useRun((run) => !run.record?.latest && !isActive(run) && run.compared.length === 0);
  if (!empty) return <Charts />;
  return (
    <Hint
      first={
        <>
          Press <strong>Train</strong> to watch the network learn.
        </>
      }
      then="Its progress is drawn here."
    />
  );
}
