// The project's words and clips, and their place in IndexedDB: an entry for each clip, so that a take writes only its own.
import { delMany, getMany, keys, setMany } from 'idb-keyval';
import { create } from 'zustand';
import type { Clip } from '../../worker/projects/clips.ts';

interface Recorded {
  /** In the order in which they were named. Some may have no clip yet. */
  readonly words: readonly string[];
  readonly clips: readonly Clip[];
  /** Whether the browser has refused to store some of the clips. */
  readonly unsaved?: boolean;
}

export const useClips = create<Recorded>(() => ({ words: [], clips: [] }));

/** What the browser has, by key. */
let stored = new Map<string, Clip>();
let saving = Promise.resolve();

export async function loadClips(projectId: string): Promise<Clip[]> {
  // Another tab may delete one meanwhile.
  const clips = (await getMany<Clip>(await keysOf(projectId))).filter((clip) => clip !== undefined);
  stored = byKey(projectId, clips);
  return clips.sort((a, b) => a.id - b.id);
}

/** Stores the open project's clips as they are now. Those that find no room stay in memory, for the next try. */
export function saveClips(projectId: string): Promise<void> {
  return (saving = saving.then(async () => {
    const wanted = byKey(projectId, useClips.getState().clips);
    const gone = [...stored.keys()].filter((key) => key.startsWith(prefixOf(projectId)) && !wanted.has(key));
    const fresh = [...wanted].filter(([key, clip]) => stored.get(key) !== clip);
    try {
      if (gone.length > 0) await delMany(gone);
      for (const key of gone) stored.delete(key);
      if (fresh.length > 0) await setMany(fresh);
      stored = wanted;
      useClips.setState({ unsaved: false });
    } catch {
      useClips.setState({ unsaved: true });
    }
  }));
}

/** For a project that is not open. */
export function storeClips(projectId: string, clips: readonly Clip[]): Promise<void> {
  return setMany([...byKey(projectId, clips)]);
}

export async function deleteClipsOf(projectId: string): Promise<void> {
  await delMany(await keysOf(projectId));
}

function byKey(projectId: string, clips: readonly Clip[]): Map<string, Clip> {
  return new Map(clips.map((clip) => [prefixOf(projectId) + clip.id, clip]));
}

async function keysOf(projectId: string): Promise<string[]> {
  return (await keys<string>()).filter((key) => key.startsWith(prefixOf(projectId)));
}

function prefixOf(projectId: string): string {
  return `nerv-studio/clip/${projectId}/`;
}
