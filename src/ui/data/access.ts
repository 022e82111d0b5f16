// Which of the user's files this visit can read, and opening them again.
import { create } from 'zustand';
import type { UserFiles } from '../../worker/host/files.ts';
import { showProblem } from '../shell/notices.ts';
import { callWorker, onWorkerStart } from '../worker-client.ts';
import { type Item, itemOfHandle } from './gather.ts';
import { pathOf, type Source, useIntake } from './intake.ts';

interface Access {
  /** The files of each source that this visit can read, by its path. */
  readonly open: ReadonlyMap<string, UserFiles>;
  /** How many drops are still being listed. */
  readonly listing: number;
}

export const useAccess = create<Access>(() => ({ open: new Map(), listing: 0 }));

onWorkerStart((studio) => void studio.data.setFiles(allFiles()));

export function missingSources(
  sources = useIntake.getState().sources,
  open = useAccess.getState().open,
): Source[] {
  return sources.filter((source) => !open.has(pathOf(source)));
}

/** Opens missing sources by their handles. The browser lets a page ask for permission only after a click. */
export function reconnect(how: 'queryPermission' | 'requestPermission'): Promise<void> {
  return whileListing(async () => {
    const found: [Source, Item][] = [];
    for (const source of missingSources()) {
      // A source that was refused, or has moved, stays on the list of those to add again.
      const permission = await source.handle?.[how]?.().catch(() => undefined);
      const item = permission === 'granted' && (await itemOfHandle(source.handle!).catch(() => undefined));
      if (item) found.push([source, item]);
    }
    if (found.length > 0) openSources(found);
  });
}

/** A folder is listed again. A file that came with no handle cannot be read once it has changed, and must be added again. */
export function rereadSources(): Promise<void> {
  return whileListing(async () => {
    const open = new Map(useAccess.getState().open);
    const found: [Source, Item][] = [];
    for (const source of useIntake.getState().sources.filter((own) => open.has(pathOf(own)))) {
      const item = source.handle && (await itemOfHandle(source.handle).catch(() => undefined));
      if (item) found.push([source, item]);
      else if (source.handle || (await hasChanged(open.get(pathOf(source))!))) open.delete(pathOf(source));
    }
    useAccess.setState({ open });
    useIntake.setState({ stale: true });
    openSources(found, true);
  });
}

async function hasChanged(files: UserFiles): Promise<boolean> {
  try {
    for (const file of files.values()) if (file instanceof File) await file.slice(0, 1).arrayBuffer();
    return false;
  } catch {
    return true;
  }
}

export function openSources(found: readonly [Source, Item][], afresh?: boolean): void {
  const open = new Map(useAccess.getState().open);
  for (const [source, { files }] of found) {
    open.set(pathOf(source), new Map(Array.from(files, ([path, file]) => [`${source.shelf}/${path}`, file])));
  }
  setOpen(open, afresh);
}

export function setOpen(open: Access['open'], afresh?: boolean): void {
  useAccess.setState({ open });
  callWorker((studio) => studio.data.setFiles(allFiles(), afresh)).catch(showProblem);
}

function allFiles(): UserFiles {
  return new Map([...useAccess.getState().open.values()].flatMap((files) => [...files]));
}

export async function whileListing(work: () => Promise<void>): Promise<void> {
  useAccess.setState(({ listing }) => ({ listing: listing + 1 }));
  await work().catch(showProblem);
  useAccess.setState(({ listing }) => ({ listing: listing - 1 }));
}
