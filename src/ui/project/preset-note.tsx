import type { ReactElement } from 'react';
import { presetFor, PRESETS } from '../../train/presets.ts';
import { undo, useHistory } from '../graph/history.ts';
import { suggestion, useJob } from './job.ts';

/** With the graph out of sight, this is where its change is told and can be taken back. */
export function PresetNote(): ReactElement | null {
  const { task, picked } = useJob();
  const isLast = useHistory(({ past }) => past.at(-1)?.changes.some(({ path }) => path[0] === 'graph'));
  if (task === picked || !isLast || !suggestion()) return null;
  return (
    <p className="note" role="status">
      The labels chose the preset “{PRESETS[presetFor(task)].title}”.{' '}
      <button type="button" className="link" onClick={takeBack}>
        Keep the earlier network
      </button>
    </p>
  );
}

function takeBack(): void {
  undo();
  useJob.setState({ showsNetwork: true });
}
