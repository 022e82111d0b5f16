import { Download, Pause, Play, Square } from 'lucide-react';
import type { ReactElement } from 'react';
import { Meter } from '../shell/meter.tsx';
import { exportModel, pause, resume, stop, train } from './actions.ts';
import { useRun } from './store.ts';

/** One button does all of these, so that it keeps its place and the keyboard's focus. */
const MAIN_BUTTON = {
  idle: { label: 'Train', icon: Play, act: train },
  starting: { label: 'Pause', icon: Pause, act: undefined },
  running: { label: 'Pause', icon: Pause, act: pause },
  paused: { label: 'Continue', icon: Play, act: resume },
  stopping: { label: 'Pause', icon: Pause, act: undefined },
};

export function RunButtons(): ReactElement {
  const phase = useRun((run) => run.phase);
  const { label, icon: Icon, act } = MAIN_BUTTON[phase];
  return (
    <div className="button-row">
      <ExportButton />
      <button type="button" disabled={phase === 'idle' || phase === 'stopping'} onClick={stop}>
        <Square /> Stop
      </button>
      <button type="button" className="primary" aria-disabled={!act} onClick={act}>
        <Icon /> {label}
      </button>
    </div>
  );
}

function ExportButton(): ReactElement {
  const exported = useRun((run) => run.exported);
  const hasModel = useRun((run) => run.record !== undefined);
  return (
    <span className="export">
      <button type="button" disabled={!hasModel || exported !== undefined} onClick={exportModel}>
        <Download /> Export .nerv
      </button>
      {exported !== undefined && <Meter label="Export" share={exported} />}
    </span>
  );
}
