import { Download } from 'lucide-react';
import { type ReactElement, useState } from 'react';
import { messageOf } from '../../base/errors.ts';
import type { Output } from '../../worker/models/writing.ts';
import { Meter } from '../controls/meter.tsx';
import { Problem } from '../controls/problem.tsx';
import { showProblem } from '../shell/notices.ts';
import { cancelExport, exportFile, useExport } from './store.ts';

interface Props {
  readonly output: Output;
  readonly suffix: string;
  /** Why there is nothing to download. */
  readonly refusal?: string;
  /** While the form is not filled in. */
  readonly disabled?: boolean;
}

export function DownloadRow({ output, suffix, refusal, disabled }: Props): ReactElement {
  const progress = useExport((state) => state.progress);
  const [failure, setFailure] = useState<{ suffix: string; message: string }>();
  const problem = refusal ?? (failure?.suffix === suffix && failure.message);
  const start = (button: HTMLElement): void => {
    setFailure(undefined);
    // The writing goes on if the dialog is closed.
    exportFile(output, suffix).catch((error) =>
      button.isConnected ? setFailure({ suffix, message: messageOf(error) }) : showProblem(error),
    );
  };
  return (
    <>
      <Problem message={problem} />
      <div className="download-row">
        {progress && <Meter label={progress.task} share={progress.fraction} />}
        <button
          type="button"
          className={progress ? '' : 'primary'}
          disabled={!progress && (disabled || refusal !== undefined)}
          onClick={({ currentTarget }) => (progress ? cancelExport() : start(currentTarget))}
        >
          {!progress && <Download />} {progress ? 'Cancel' : 'Download'}
        </button>
      </div>
    </>
  );
}
