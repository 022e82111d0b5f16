import { get, set } from 'idb-keyval';
import { create } from 'zustand';
import { messageOf } from '../../base/errors.ts';
import { sum } from '../../base/lists.ts';
import { type Combining, PACKING } from '../../data/sequence/packing.ts';
import type { Combined } from '../../worker/combiner.ts';
import { useProjectId } from '../project/id.ts';
import { combineKey } from '../project/database.ts';
import { saveProject } from '../project/storage.ts';
import { followWorker } from '../worker-client.ts';

/** Storing a file copies it, so larger ones are asked for again after a reload. */
const MAX_KEPT_BYTES = 200e6;

/** What lasts over a reload. */
interface Kept {
  readonly names: readonly string[];
  /** None if they were too large to keep. */
  readonly files: File[];
  readonly settings: Combining;
}

interface Combine extends Kept {
  /** The examples read so far, while the work goes on. */
  readonly read?: number;
  readonly result?: Combined;
  readonly problem?: string;
}

export const useCombine = create<Combine>(() => ({ names: [], files: [], settings: PACKING }));

const KEY = combineKey(useProjectId.getState().id);

/** The last of the changes, which are made in turn. The first takes up what the project had before a reload. */
let latest = get<Kept>(KEY).then(
  (kept) => kept && combine(kept),
  () => {},
);

/** Changes the files or the settings, and combines afresh. */
export function combineWith(change: Partial<Pick<Kept, 'files' | 'settings'>>): Promise<void> {
  return (latest = latest.then(async () => {
    const { files, settings, names } = { ...useCombine.getState(), ...change };
    const wanted = { files, settings, names: change.files?.map(({ name }) => name) ?? names };
    await Promise.all([combine(wanted), keep(wanted)]);
  }));
}

async function combine(wanted: Kept): Promise<void> {
  const { files, settings } = wanted;
  if (files.length === 0) return useCombine.setState(wanted);
  useCombine.setState({ ...wanted, read: 0 }, true);
  const show = (read: number): void => useCombine.setState({ read });
  const outcome = await followWorker(show, (studio, onProgress) =>
    studio.combiner.combine(files, settings, onProgress),
  ).then(
    (result) => ({ result }),
    (error: unknown) => ({ problem: messageOf(error) }),
  );
  useCombine.setState({ ...outcome, read: undefined });
}

/** Where the storage has no room for the files, the rest is kept. If it has none at all, the project says so. */
async function keep(kept: Kept): Promise<void> {
  const bare = { ...kept, files: [] };
  const small = sum(kept.files.map(({ size }) => size)) <= MAX_KEPT_BYTES;
  const stored = set(KEY, small ? kept : bare).catch(() => set(KEY, bare));
  await Promise.allSettled([stored, saveProject()]);
}
