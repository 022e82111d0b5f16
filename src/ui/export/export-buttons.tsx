import { Download, Ellipsis } from 'lucide-react';
import { type ReactElement, useState } from 'react';
import { lazyView } from '../controls/lazy-view.tsx';
import { Meter } from '../controls/meter.tsx';
import { useRun } from '../run/store.ts';
import { showProblem } from '../shell/notices.ts';
import { exportFile, useExport } from './store.ts';

const ExportDialog = lazyView(() => import('./export-dialog.tsx'));

export function ExportButtons(): ReactElement {
  const [open, setOpen] = useState(false);
  const progress = useExport((state) => state.progress);
  const hasModel = useRun((run) => run.record !== undefined);
  return (
    <span className="export">
      <button
        type="button"
        disabled={!hasModel || progress !== undefined}
        onClick={() => exportFile({ ending: '.nerv' }, '.nerv').catch(showProblem)}
      >
        <Download /> Export .nerv
      </button>
      <button
        type="button"
        aria-label="More exports"
        title="More exports"
        disabled={!hasModel}
        onClick={() => setOpen(true)}
      >
        <Ellipsis />
      </button>
      {progress && <Meter label="Export" share={progress.fraction} />}
      {open && hasModel && <ExportDialog onClose={() => setOpen(false)} />}
    </span>
  );
}
