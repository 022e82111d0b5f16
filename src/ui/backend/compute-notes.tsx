import type { ReactElement } from 'react';
import { precisionNote } from '../../engine/compute.ts';
import { commit } from '../graph/history.ts';
import { useProject } from '../project/store.ts';
import { unpinned } from '../project/unpinned.ts';
import { useBackend } from './store.ts';

/** What the form does not show of how the next run will be computed. */
export function ComputeNotes(): ReactElement {
  const compute = useProject((project) => project.compute);
  const note = useBackend(({ info }) => info && precisionNote(compute, info));
  return (
    <>
      {note && <p className="note">{note}</p>}
      {compute.kernels && (
        <>
          <p className="note">On {compute.kernels.adapter}, the kernels of an earlier run are used.</p>
          <button
            type="button"
            className="link"
            onClick={() => commit({ compute: unpinned(useProject.getState()).compute })}
          >
            Let the tuner choose
          </button>
        </>
      )}
    </>
  );
}
