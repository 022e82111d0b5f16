import { create } from 'zustand';
import { messageOf } from '../../base/errors.ts';
import { type Combining, PACKING } from '../../data/sequence/packing.ts';
import type { Combined } from '../../worker/combiner.ts';
import { followWorker } from '../worker-client.ts';

interface Combine {
  readonly files: File[];
  readonly settings: Combining;
  /** The examples read so far, while the work goes on. */
  readonly read?: number;
  readonly result?: Combined;
  readonly problem?: string;
}

export const useCombine = create<Combine>(() => ({ files: [], settings: PACKING }));

/** Changes the files or the settings, and combines afresh. */
export async function combineWith(change: Partial<Pick<Combine, 'files' | 'settings'>>): Promise<void> {
  useCombine.setState(change);
  const { files, settings } = useCombine.getState();
  if (files.length === 0) return;
  useCombine.setState({ read: 0, result: undefined, problem: undefined });
  const show = (read: number): void => useCombine.setState({ read });
  const outcome = await followWorker(show, (studio, onProgress) =>
    studio.combiner.combine(files, settings, onProgress),
  ).then(
    (result) => ({ result }),
    (error: unknown) => ({ problem: messageOf(error) }),
  );
  useCombine.setState({ ...outcome, read: undefined });
}
