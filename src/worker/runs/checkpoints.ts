// Each run's checkpoints, as numbered files in a folder of the origin's private file system.
// Only the tab that holds a project's lock reaches those of its runs.
import { namesIn, removeEntries } from '../host/private-folders.ts';

const folderName = (runId: string): string => `nerv-checkpoints-${encodeURIComponent(runId)}`;

export async function checkpointFolder(runId: string): Promise<FileSystemDirectoryHandle> {
  return (await navigator.storage.getDirectory()).getDirectoryHandle(folderName(runId), { create: true });
}

/** Newest first. */
export async function checkpointFiles(runId: string): Promise<File[]> {
  const root = await navigator.storage.getDirectory();
  if (!(await namesIn(root)).includes(folderName(runId))) return [];
  const folder = await root.getDirectoryHandle(folderName(runId));
  const names = (await namesIn(folder)).filter((name) => /^\d+$/.test(name));
  const files = await Promise.all(names.map(async (name) => (await folder.getFileHandle(name)).getFile()));
  return files.filter(({ size }) => size > 0).sort((a, b) => Number(b.name) - Number(a.name));
}

export function removeCheckpoints(runId: string): Promise<void> {
  return removeFolders((name) => name === folderName(runId));
}

/** Of all the project's runs but the `kept`. */
export function removeCheckpointsOf(projectId: string, kept: readonly string[] = []): Promise<void> {
  const spared = new Set(kept.map(folderName));
  return removeFolders((name) => name.startsWith(folderName(`${projectId}/`)) && !spared.has(name));
}

/** A browser that gives no private file system has none to remove. */
async function removeFolders(unwanted: (name: string) => boolean): Promise<void> {
  const root = await navigator.storage?.getDirectory().catch(() => undefined);
  if (root) await removeEntries(root, unwanted);
}
