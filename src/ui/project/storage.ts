// Keeps the project in IndexedDB, together with what the page knows of its files.
import { del, get, update } from 'idb-keyval';
import { create } from 'zustand';
import { messageOf } from '../../base/errors.ts';
import { parseProject } from '../../train/project.ts';
import { type Intake, useIntake } from '../data/intake.ts';
import { download } from '../shell/download.ts';
import { useProject } from './store.ts';

const KEY = 'nerv-studio/project';

interface Stored {
  readonly project: unknown;
  readonly intake?: Intake;
}

interface StorageState {
  /** Writes under way. */
  readonly writes: number;
  /** Why the project is not being saved. */
  readonly problem?: string;
  /** Whether that is because a project which cannot be opened is in the way. */
  readonly occupied?: boolean;
}

export const useStorage = create<StorageState>(() => ({ writes: 0 }));

/** Opens the stored project, if there is one, and from then on saves every change. */
export async function restoreProject(): Promise<void> {
  try {
    const stored = await get<Stored>(KEY);
    if (stored !== undefined && mayReplace(stored)) {
      useProject.setState(open(stored), true);
      if (stored.intake) useIntake.setState(stored.intake, true);
    }
  } catch (error) {
    failed(error);
  }
  useProject.subscribe(save);
  useIntake.subscribe(save);
}

export async function downloadStoredProject(): Promise<void> {
  const stored = await get<Stored>(KEY);
  download(new Blob([JSON.stringify(stored?.project ?? stored, null, 2)]), 'project.json');
}

export async function discardStoredProject(): Promise<void> {
  await del(KEY);
  await save();
}

async function save(): Promise<void> {
  useStorage.setState(({ writes }) => ({ writes: writes + 1 }));
  // Judged inside the transaction, because another tab may run a newer release.
  await update<Stored>(KEY, (stored) =>
    stored === undefined || mayReplace(stored) ? present() : stored,
  ).catch(failed);
  useStorage.setState(({ writes }) => ({ writes: writes - 1 }));
}

function present(): Stored {
  useStorage.setState({ problem: undefined, occupied: false });
  return { project: useProject.getState(), intake: useIntake.getState() };
}

function open(stored: Stored | null): ReturnType<typeof parseProject> {
  return parseProject(stored?.project, 'The stored project');
}

function mayReplace(stored: Stored): boolean {
  try {
    open(stored);
    return true;
  } catch (error) {
    useStorage.setState({ problem: messageOf(error), occupied: true });
    return false;
  }
}

function failed(error: unknown): void {
  useStorage.setState({ problem: `The browser's storage cannot be used (${messageOf(error)}).` });
}
