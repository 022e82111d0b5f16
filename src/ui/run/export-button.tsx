import { proxy } from 'comlink';
import { Download } from 'lucide-react';
import { type ReactElement, useState } from 'react';
import { useProject } from '../project/store.ts';
import { download } from '../shell/download.ts';
import { Meter } from '../shell/meter.tsx';
import { showProblem } from '../shell/notices.ts';
import { callWorker } from '../worker-client.ts';
import { differ, useRun } from './store.ts';

export function ExportButton(): ReactElement {
  const [exported, setExported] = useState<number>();
  const hasModel = useRun((run) => run.record !== undefined);
  return (
    <span className="export">
      <button
        type="button"
        disabled={!hasModel || exported !== undefined}
        onClick={() => exportModel(setExported)}
      >
        <Download /> Export .nerv
      </button>
      {exported !== undefined && <Meter label="Export" share={exported} />}
    </span>
  );
}

async function exportModel(show: (share: number | undefined) => void): Promise<void> {
  show(0);
  const record = useRun.getState().record!;
  const now = useProject.getState();
  // A model of earlier data must not go out under the present name.
  const { name } = differ(record.project, now) ? record.project : now;
  let writing = true;
  const onProgress = proxy((share: number) => void (writing && show(share)));
  try {
    download(
      await callWorker((studio) => studio.exportModel(record.id, onProgress)),
      `${name || 'model'}.nerv`,
    );
  } catch (error) {
    showProblem(error);
  }
  writing = false;
  show(undefined);
}
