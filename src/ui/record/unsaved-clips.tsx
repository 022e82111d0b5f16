import type { ReactElement } from 'react';
import { saveProject } from '../project/storage.ts';
import { showProblem } from '../shell/notices.ts';
import { downloadClips } from './actions.ts';

export default function UnsavedClips(): ReactElement {
  return (
    <div className="callout warning banner" role="alert">
      <p>
        The browser’s storage is full, so your last clips are not saved. They can be trained on, but a reload
        would lose them. Download them, or delete some runs or projects and save again.
      </p>
      <button type="button" onClick={() => downloadClips().catch(showProblem)}>
        Download them
      </button>
      <button type="button" onClick={saveProject}>
        Save again
      </button>
    </div>
  );
}
