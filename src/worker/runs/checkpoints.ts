// Each run's checkpoints, as numbered files in a folder of the origin's private file system.
// Only the tab that holds a project's lock reaches those of its runs.
import type { ByteSink, ByteSource } from '../../base/bytes.ts';
import type { CheckpointStore } from '../../train/checkpoint.ts';
import { namesIn, removeEntries } from '../host/private-folders.ts';

const folderName = (runId: string): string => `nerv-checkpoints-${encodeURIComponent(runId)}`;

export class RunCheckpoints implements CheckpointStore {
  readonly #name: string;

  constructor(runId: string) {
    this.#name = folderName(runId);
  }

  /** What is written to a stream reaches its file only when the stream is closed, and then all at once. */
  async write(produce: (sink: ByteSink) => Promise<void>): Promise<void> {
    const root = await navigator.storage.getDirectory();
    const folder = await root.getDirectoryHandle(this.#name, { create: true });
    const before = (await this.#files()).at(0)?.name;
    const name = String(Number(before ?? 0) + 1);
    const stream = await (await folder.getFileHandle(name, { create: true })).createWritable();
    try {
      // A stream takes no view of shared memory, as wasm's is.
      await produce({ write: (bytes) => stream.write(new Uint8Array(bytes)) });
      await stream.close();
    } catch (error) {
      await stream.abort().catch(() => {});
      throw error;
    }
    await removeEntries(folder, (other) => other !== name && other !== before);
  }

  async list(): Promise<ByteSource[]> {
    return (await this.#files()).map((file) => ({
      name: `checkpoint ${file.name}`,
      size: file.size,
      read: async (at, length) => new Uint8Array(await file.slice(at, at + length).arrayBuffer()),
    }));
  }

  /** Newest first. A write that was cut off leaves an empty file, and Chrome's swap file beside it. */
  async #files(): Promise<File[]> {
    const root = await navigator.storage.getDirectory();
    if (!(await namesIn(root)).includes(this.#name)) return [];
    const folder = await root.getDirectoryHandle(this.#name);
    const names = (await namesIn(folder)).filter((name) => /^\d+$/.test(name));
    const files = await Promise.all(names.map(async (name) => (await folder.getFileHandle(name)).getFile()));
    return files.filter(({ size }) => size > 0).sort((a, b) => Number(b.name) - Number(a.name));
  }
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
