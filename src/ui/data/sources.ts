// Adding, reaching again and removing the user's files.
import { create } from 'zustand';
import { UserError } from '../../base/errors.ts';
import type { DroppedFile } from '../../data/drop/types.ts';
import type { UserFiles } from '../../worker/host/files.ts';
import { same } from '../project/changes.ts';
import { useJob } from '../project/job.ts';
import { MY_WORDS, nameAfter } from '../project/name.ts';
import { projectFileAmong } from '../project/recognise.ts';
import { clearProblem, showProblem } from '../shell/notices.ts';
import { callWorker, onWorkerStart } from '../worker-client.ts';
import { type Item, itemOfHandle } from './gather.ts';
import { CLIPS, isDropped, NO_INTAKE, pathOf, shelve, type Source, useIntake } from './intake.ts';
import { returnToDemo } from './roles.ts';

interface Reach {
  /** The files of each source that this visit can read, by its path. */
  readonly open: ReadonlyMap<string, UserFiles>;
  /** How many drops are still being listed. */
  readonly listing: number;
}

export const useReach = create<Reach>(() => ({ open: new Map(), listing: 0 }));

onWorkerStart((studio) => void studio.data.setFiles(allFiles()));

export function missingSources(
  sources = useIntake.getState().sources,
  open = useReach.getState().open,
): Source[] {
  return sources.filter((source) => !open.has(pathOf(source)));
}

export function addItems(coming: Promise<Item[]> | Item[]): Promise<void> {
  clearProblem();
  return whileListing(async () => {
    const items = (await coming).filter(({ files }) => files.size > 0);
    if (items.length === 0)
      throw new UserError('There were no files in that. Add features and their labels.');
    const projectFile = await projectFileAmong(items);
    if (projectFile) return (await import('../project/transfer.ts')).openProjectFile(projectFile);
    const { sources: known, lastShelf, arrivals = [] } = useIntake.getState();
    const added = shelve(items, lastShelf, missingSources());
    const sources = new Map([...known, ...added].map((source) => [pathOf(source), source]));
    if (known.length === 0) nameAfter(items);
    useIntake.setState({
      sources: [...sources.values()],
      lastShelf: added.reduce((last, { shelf }) => Math.max(last, shelf), lastShelf),
      stale: true,
      arrivals: [...arrivals, ...added.filter(({ shelf }) => shelf > lastShelf).map(pathOf)],
    });
    reach(added.map((source, i) => [source, items[i]]));
  });
}

/** The clips are one source, whose files come and go. */
export function setRecorded(files: UserFiles, recorded: readonly DroppedFile[]): Promise<void> {
  return whileListing(async () => {
    const { sources, recorded: before = [] } = useIntake.getState();
    if (!same(recorded, before)) {
      if (sources.length === 0) nameAfter([{ name: MY_WORDS, files }]);
      useJob.setState({ picked: 'keywords' });
      useIntake.setState({ sources: [CLIPS, ...sources.filter(isDropped)], recorded, stale: true });
    }
    if (files.size > 0) reach([[CLIPS, { name: CLIPS.name, files }]]);
    else if (!useIntake.getState().sources.every(isDropped)) removeSources([CLIPS]);
  });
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
    if (found.length > 0) reach(found);
  });
}

/** A folder is listed again. A file that came with no handle cannot be read once it has changed, and must be added again. */
export function rereadSources(): Promise<void> {
  return whileListing(async () => {
    const open = new Map(useReach.getState().open);
    const found: [Source, Item][] = [];
    for (const source of useIntake.getState().sources.filter((own) => open.has(pathOf(own)))) {
      const item = source.handle && (await itemOfHandle(source.handle).catch(() => undefined));
      if (item) found.push([source, item]);
      else if (source.handle || (await hasChanged(open.get(pathOf(source))!))) open.delete(pathOf(source));
    }
    useReach.setState({ open });
    useIntake.setState({ stale: true });
    reach(found, true);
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

export function removeSources(unwanted: readonly Source[]): void {
  clearProblem();
  const gone = new Set(unwanted.map(pathOf));
  const sources = useIntake.getState().sources.filter((source) => !gone.has(pathOf(source)));
  if (sources.length === 0) returnToDemo();
  useIntake.setState(
    (intake) => (sources.length > 0 ? { ...intake, sources, stale: true } : NO_INTAKE),
    true,
  );
  setOpen(new Map([...useReach.getState().open].filter(([path]) => !gone.has(path))));
}

function reach(found: readonly [Source, Item][], afresh?: boolean): void {
  const open = new Map(useReach.getState().open);
  for (const [source, { files }] of found) {
    open.set(pathOf(source), new Map(Array.from(files, ([path, file]) => [`${source.shelf}/${path}`, file])));
  }
  setOpen(open, afresh);
}

function setOpen(open: Reach['open'], afresh?: boolean): void {
  useReach.setState({ open });
  callWorker((studio) => studio.data.setFiles(allFiles(), afresh)).catch(showProblem);
}

function allFiles(): UserFiles {
  return new Map([...useReach.getState().open.values()].flatMap((files) => [...files]));
}

async function whileListing(work: () => Promise<void>): Promise<void> {
  useReach.setState(({ listing }) => ({ listing: listing + 1 }));
  await work().catch(showProblem);
  useReach.setState(({ listing }) => ({ listing: listing - 1 }));
}
