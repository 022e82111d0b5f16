import { useState, type ReactElement } from 'react';
import { messageOf } from '../../base/errors.ts';
import { precisionNote } from '../../engine/compute.ts';
import { commit } from '../graph/history.ts';
import { useProject } from '../project/store.ts';
import { unpinned } from '../project/training-settings.ts';
import { callWorker } from '../worker-client.ts';
import { useBackend } from './store.ts';
import { cardAdvice } from './describe.ts';

/** What the form does not show of how the next run will be computed. */
export function ComputeNotes(): ReactElement {
  const compute = useProject((project) => project.compute);
  const info = useBackend((backend) => backend.info);
  const notes = info ? [precisionNote(compute, info), cardAdvice(info, navigator.userAgent)] : [];
  return (
    <>
      {notes.map(
        (note) =>
          note && (
            <p key={note} className="note">
              {note}
            </p>
          ),
      )}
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
      {info?.kind === 'webgpu' && !compute.kernels && <ForgetKernels />}
    </>
  );
}

function ForgetKernels(): ReactElement {
  const [said, say] = useState('');
  const forget = (): Promise<void> =>
    callWorker((studio) => studio.runs.forgetKernels()).then(
      () => say('The next run times its kernels afresh.'),
      (error: unknown) => say(messageOf(error)),
    );
  return (
    <>
      <button type="button" className="link" onClick={forget}>
        Forget the tuned kernels
      </button>
      {said && (
        <p className="note" role="status">
          {said}
        </p>
      )}
    </>
  );
}
