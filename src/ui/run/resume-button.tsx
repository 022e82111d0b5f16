import { History } from 'lucide-react';
import { type ReactElement, useEffect, useState } from 'react';
import { checkpointFiles } from '../../worker/runs/checkpoints.ts';
import { resumeRun } from './actions.ts';
import { isActive, useRun } from './store.ts';

/** There only while the current run has a checkpoint to go on from. */
export function ResumeButton(): ReactElement | false {
  const record = useRun((run) => (isActive(run) ? undefined : run.record));
  const id = record?.id;
  const [resumable, setResumable] = useState<string>();
  useEffect(() => {
    if (!id) return undefined;
    const listing = checkpointFiles(id).catch(() => []);
    void listing.then((found) => found.length > 0 && setResumable(id));
    return () => void listing.then(() => setResumable((shown) => (shown === id ? undefined : shown)));
  }, [id]);
  if (!record || resumable !== id || record.outcome === 'finished') return false;
  return (
    <button
      type="button"
      title={`Go on with ${record.name} from its last checkpoint, with its own settings.`}
      onClick={() => resumeRun(record)}
    >
      <History /> Resume
    </button>
  );
}
