// The projects in IndexedDB. A tab holds a Web Lock on the one that it has open, and no other tab writes to that.
import { delMany, get, getMany, keys, set } from 'idb-keyval';
import { z } from 'zod';
import { messageOf, UserError } from '../../base/errors.ts';
import { parseVersioned } from '../../base/schema.ts';
import { parseProject, type Project } from '../../train/project.ts';
import { countRuns, deleteRunsOf } from '../../worker/runs/saved.ts';
import type { Intake } from '../data/intake.ts';
import { deleteClipsOf } from '../record/store.ts';
import type { StoredRuns } from '../run/stored.ts';
import type { JobState } from './job.ts';

const VERSION = 1;
const PREFIX = 'nerv-studio/project/';
/** A page that reloads may start before its own lock has been let go. */
const LOCK_WAIT_MS = 1500;

export interface StoredProject extends StoredRuns {
  readonly project: Project;
  readonly intake?: Intake;
  readonly job?: JobState;
  /** Those that were named for recording. Their clips are stored apart. */
  readonly words?: readonly string[];
}

export interface Listing {
  readonly id: string;
  readonly name: string;
  /** 0 if it has not been saved, or does not say when. */
  readonly savedAt: number;
  readonly runs: number;
  /** Why it cannot be opened. */
  readonly problem?: string;
}

const envelope = z.looseObject({ version: z.literal(VERSION) });
/** What can be told of any entry, however damaged or new. */
const label = z
  .object({
    savedAt: z.number().catch(0),
    project: z.object({ name: z.string() }).catch({ name: 'Unnamed' }),
  })
  .catch({ savedAt: 0, project: { name: 'Unnamed' } });

export function storeProject(id: string, stored: StoredProject): Promise<void> {
  return set(PREFIX + id, { ...stored, version: VERSION, savedAt: Date.now() });
}

/** Where the Combine view keeps what it has for the project. */
export function combineKey(id: string): string {
  return `nerv-studio/combine/${id}`;
}

export function loadEntry(id: string): Promise<unknown> {
  return get(PREFIX + id);
}

/** Throws if it is damaged or from a newer release. */
export function openEntry(entry: unknown): StoredProject {
  const origin = `The stored project “${label.parse(entry).project.name}”`;
  const stored = parseVersioned(envelope, VERSION, entry, origin);
  return { ...stored, project: parseProject(stored.project, origin) };
}

/** The last saved comes first. */
export async function listProjects(): Promise<Listing[]> {
  const stored = (await keys<string>()).filter((key) => key.startsWith(PREFIX));
  const listings = (await getMany<unknown>(stored)).map(async (entry, i) => {
    const id = stored[i].slice(PREFIX.length);
    const { savedAt, project } = label.parse(entry);
    return { id, name: project.name, savedAt, runs: await countRuns(id), problem: problemWith(entry) };
  });
  return (await Promise.all(listings)).sort((a, b) => b.savedAt - a.savedAt);
}

/** Takes the project's lock for as long as the page lives. False if another tab has it. */
export function claimProject(id: string): Promise<boolean> {
  if (!navigator.locks) throw new UserError('it needs a page that is served from this machine or over https');
  return new Promise((answer) => {
    const hold = (): Promise<never> => new Promise(() => answer(true));
    navigator.locks
      .request(PREFIX + id, { signal: AbortSignal.timeout(LOCK_WAIT_MS) }, hold)
      .catch(() => answer(false));
  });
}

export async function deleteProject({ id, name }: Listing): Promise<void> {
  await navigator.locks.request(PREFIX + id, { ifAvailable: true }, async (lock) => {
    if (!lock) throw new UserError(`“${name}” is open in another tab. Close that tab first.`);
    await deleteRunsOf(id);
    await deleteClipsOf(id);
    await delMany([PREFIX + id, combineKey(id)]);
  });
}

function problemWith(entry: unknown): string | undefined {
  try {
    openEntry(entry);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}
