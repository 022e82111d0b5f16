import { Download } from 'lucide-react';
import type { ReactElement } from 'react';
import { firstFew } from '../../base/units.ts';
import { besideItsFiles, commandFor } from '../../worker/models/repeat.ts';
import { CopyButton } from '../controls/copy-button.tsx';
import { download } from '../controls/download.ts';
import { useRun } from '../run/store.ts';
import { jobOfRun } from '../run/subject.ts';

const NAMES_QUOTED = 8;

export function CommandForm(): ReactElement {
  const { from, marks, outcome } = useRun((run) => run.record!);
  const job = jobOfRun();
  const { project, names } = besideItsFiles(job.project);
  const { file, command } = commandFor(project, job.backend);
  const differences = [
    from && `This run went on from the weights of ${from}, which the command does not have.`,
    marks.length > 0 && 'You changed settings during this run. The command keeps those that it began with.',
    outcome === 'stopped' && 'You stopped this run. The command runs the whole schedule.',
    outcome === 'imported' && 'This model was not trained here. The command trains on from it.',
  ].filter((difference) => typeof difference === 'string');
  return (
    <>
      <p className="muted">
        Save the run’s settings{' '}
        {names.length > 0 ? `in the folder that holds ${firstFew(names, NAMES_QUOTED)}` : 'anywhere'}, and run
        this there in a POSIX shell.
      </p>
      <code className="command" data-testid="command">
        {command}
      </code>
      {differences.map((difference) => (
        <p key={difference} className="callout warning">
          {difference}
        </p>
      ))}
      <div className="download-row">
        <CopyButton label="Copy the command" text={command} />
        <button
          type="button"
          className="primary"
          onClick={() => download(new Blob([JSON.stringify(project, null, 2)]), file)}
        >
          <Download /> Save the settings
        </button>
      </div>
    </>
  );
}
