// Opens this tab's project, and saves every change to it.
import { create } from 'zustand';
import { shallow } from 'zustand/shallow';
import { messageOf } from '../../base/errors.ts';
import type { Project } from '../../train/project.ts';
import { removeCheckpointsOf } from '../../worker/runs/checkpoints.ts';
import { loadRecords } from '../../worker/runs/saved.ts';
import { useIntake } from '../data/intake.ts';
import { loadClips, saveClips, useClips } from '../record/store.ts';
import { useRun } from '../run/store.ts';
import { restoreRuns, storedRuns } from '../run/stored.ts';
import { useProjectId } from './id.ts';
import { newJob, restoreJob, taskOfNetwork, useJob } from './job.ts';
import {
  claimProject,
  listProjects,
  loadEntry,
  openEntry,
  type StoredProject,
  storeProject,
} from './database.ts';
import { useProject } from './store.ts';

/** A tab keeps to its own project over a reload. A new tab takes the one that was opened last. */
const OPEN_KEY = 'nerv-studio/open-project';
export const LINK_PREFIX = '#project=';

interface StorageState {
  /** Writes under way. */
  readonly writes: number;
  /** Why the project is not being saved. */
  readonly problem?: string;
  /** Why it is not the project that the user may expect. */
  readonly notice?: string;
}

export const useStorage = create<StorageState>(() => ({ writes: 0 }));

let saveDue = false;

/** Whatever cannot be opened is left as it is. The page then begins a new project, which its first change stores. */
export async function restoreProject(): Promise<void> {
  try {
    await claimProject(useProjectId.getState().id);
    const last = sessionStorage.getItem(OPEN_KEY) ?? localStorage.getItem(OPEN_KEY);
    if (!(await openLink()) && last) await openStored(last);
  } catch (error) {
    return failed(error);
  }
  useProject.subscribe(saveSoon);
  useIntake.subscribe(saveSoon);
  useJob.subscribe(saveSoon);
  useClips.subscribe(
    (now, before) => (now.clips === before.clips && now.words === before.words) || saveSoon(),
  );
  useRun.subscribe((now, before) => shallow(storedRuns(now), storedRuns(before)) || saveSoon());
  addEventListener('hashchange', () => location.hash.startsWith(LINK_PREFIX) && location.reload());
}

export function presentProject(): StoredProject {
  return {
    project: useProject.getState(),
    intake: useIntake.getState(),
    job: useJob.getState(),
    words: useClips.getState().words,
    ...storedRuns(),
  };
}

export async function saveProject(): Promise<void> {
  const { id } = useProjectId.getState();
  useStorage.setState(({ writes }) => ({ writes: writes + 1 }));
  const clipsSaved = saveClips(id);
  try {
    rememberOpen(id);
    await storeProject(id, presentProject());
    useStorage.setState({ problem: undefined });
  } catch (error) {
    failed(error);
  }
  await clipsSaved;
  useStorage.setState(({ writes }) => ({ writes: writes - 1 }));
}

/** One action may change several stores, and a reload must not find only some of those changes. */
function saveSoon(): void {
  if (saveDue) return;
  saveDue = true;
  queueMicrotask(() => {
    saveDue = false;
    void saveProject();
  });
}

/** By a reload, so that nothing of this project lingers in the page or its worker. */
export function switchProject(id: string): void {
  rememberOpen(id);
  location.reload();
}

function rememberOpen(id: string): void {
  for (const storage of [sessionStorage, localStorage]) storage.setItem(OPEN_KEY, id);
}

async function openStored(id: string): Promise<void> {
  const owned = await claimProject(id);
  const entry = await loadEntry(id);
  if (entry === undefined) return openLatest();
  try {
    const { project, intake, job, words = [], ...ofRuns } = openEntry(entry);
    const runs = owned ? await loadRecords(id) : [];
    const clips = await loadClips(id);
    const hasRecorded = words.length + clips.length > 0 || intake?.recorded;
    const recording = hasRecorded ? await import('../record/actions.ts') : undefined;
    useProject.setState(owned ? project : copyOf(project), true);
    if (intake) useIntake.setState(intake, true);
    restoreJob(job);
    recording?.setClips(clips, words);
    if (!owned) return;
    restoreRuns(ofRuns, runs);
    useProjectId.setState({ id });
    rememberOpen(id);
    // A run that was cut off in its first moments has a checkpoint, but was never listed.
    const listed = runs.map((run) => run.id);
    await removeCheckpointsOf(id, listed).catch(() => {});
  } catch (error) {
    useStorage.setState({
      notice: `${messageOf(error)}\nIt is left as it is, under Projects. This is a new project.`,
    });
  }
}

async function openLatest(): Promise<void> {
  const latest = (await listProjects()).find(({ problem }) => !problem);
  const instead = latest ? `“${latest.name}”, which was saved last` : 'a new one';
  useStorage.setState({ notice: `The project that was to be opened has been deleted. This is ${instead}.` });
  if (latest) await openStored(latest.id);
}

function copyOf(project: Project): Project {
  const notice = `“${project.name}” is open in another tab, so this is a copy of it, without its runs. Your first change saves the copy.`;
  useStorage.setState({ notice });
  return { ...project, name: `${project.name.slice(0, 190)} (copy)` };
}

/** A link makes a new project, so it never replaces the reader's own. */
async function openLink(): Promise<boolean> {
  const { hash, pathname, search } = location;
  if (!hash.startsWith(LINK_PREFIX)) return false;
  try {
    const { readLink } = await import('./link.ts');
    useProject.setState(await readLink(hash.slice(LINK_PREFIX.length)), true);
    useJob.setState({ ...newJob(taskOfNetwork(useProject.getState())), showsNetwork: true });
    await saveProject();
    return true;
  } catch (error) {
    useStorage.setState({ notice: messageOf(error) });
    return false;
  } finally {
    history.replaceState(null, '', pathname + search);
  }
}

function failed(error: unknown): void {
  useStorage.setState({ problem: `The browser's storage cannot be used (${messageOf(error)}).` });
}
