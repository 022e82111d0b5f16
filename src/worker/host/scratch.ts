// Scratch files in the origin's private file system. Each worker has a folder, and holds a lock of the
// same name for as long as it lives, so a folder with no lock is a leftover and one with a lock is in use.
import type { ByteSink, ByteSource } from '../../base/bytes.ts';
import { messageOf, UserError } from '../../base/errors.ts';
import type { ScratchFile } from '../../base/host.ts';
import { namesIn } from './private-folders.ts';
import { yieldIfBusy } from './turn.ts';

const PREFIX = 'nerv-scratch-';
/** Long enough for the browser to have copied the largest file into the user's downloads. */
const DOWNLOAD_LIFE_MS = 10 * 60_000;

let ownFolder: Promise<FileSystemDirectoryHandle> | undefined;
let filesMade = 0;

class NoRoom extends UserError {}

export class PrivateFile implements ScratchFile {
  readonly #folder: FileSystemDirectoryHandle;
  readonly #handle: FileSystemFileHandle;
  readonly #access: FileSystemSyncAccessHandle;
  #size = 0;

  static async create(): Promise<PrivateFile> {
    try {
      const folder = await (ownFolder ??= claimFolder());
      const handle = await folder.getFileHandle(String(filesMade++), { create: true });
      return new PrivateFile(folder, handle, await handle.createSyncAccessHandle());
    } catch (error) {
      throw noRoom(messageOf(error));
    }
  }

  /** If `produce` fails, no file is left. */
  static async filledBy(produce: (sink: ByteSink) => Promise<void>): Promise<PrivateFile> {
    const file = await PrivateFile.create();
    try {
      await produce(file);
      return file;
    } catch (error) {
      await file.remove();
      throw error;
    }
  }

  private constructor(
    folder: FileSystemDirectoryHandle,
    handle: FileSystemFileHandle,
    access: FileSystemSyncAccessHandle,
  ) {
    this.#folder = folder;
    this.#handle = handle;
    this.#access = access;
  }

  async write(bytes: Uint8Array): Promise<void> {
    try {
      const written = this.#access.write(bytes, { at: this.#size });
      if (written !== bytes.length) throw new Error('it is full');
      this.#size += written;
    } catch (error) {
      throw noRoom(messageOf(error));
    }
    await yieldIfBusy();
  }

  async finish(name: string): Promise<ByteSource> {
    const size = this.#size;
    const read: ByteSource['read'] = async (at, length) => {
      await yieldIfBusy();
      const bytes = new Uint8Array(Math.max(0, Math.min(length, size - at)));
      return bytes.subarray(0, this.#access.read(bytes, { at }));
    };
    return { name, size, read };
  }

  /** Ends writing, and gives the file in a form that the page can download. */
  toFile(): Promise<File> {
    this.#access.close();
    return this.#handle.getFile();
  }

  /** Ends writing, and makes it a lasting file. */
  async keepAs(folder: FileSystemDirectoryHandle, name: string): Promise<void> {
    try {
      this.#access.flush();
      this.#access.close();
      await this.#handle.move(folder, name);
    } catch (error) {
      await this.remove();
      throw noRoom(messageOf(error));
    }
  }

  async remove(): Promise<void> {
    this.#access.close();
    await this.#folder.removeEntry(this.#handle.name);
  }
}

/**
 * A file for the user to download, which is removed after a while. If the browser's storage has no room, it is made in
 * memory, for a download is then the only way to keep one's work.
 */
export async function fileToDownload(produce: (sink: ByteSink) => Promise<void>): Promise<Blob> {
  try {
    const made = await PrivateFile.filledBy(produce);
    setTimeout(() => made.remove().catch(() => {}), DOWNLOAD_LIFE_MS);
    return await made.toFile();
  } catch (error) {
    if (!(error instanceof NoRoom)) throw error;
  }
  const parts: Blob[] = [];
  await produce({
    write(bytes) {
      parts.push(new Blob([bytes.slice()]));
      return yieldIfBusy();
    },
  });
  return new Blob(parts);
}

/** Removes the folders of workers that are gone. */
export async function removeLeftovers(): Promise<void> {
  const root = await navigator.storage.getDirectory();
  for (const name of (await namesIn(root)).filter((other) => other.startsWith(PREFIX))) {
    await navigator.locks.request(name, { ifAvailable: true }, async (lock) => {
      if (lock) await root.removeEntry(name, { recursive: true });
    });
  }
}

async function claimFolder(): Promise<FileSystemDirectoryHandle> {
  const name = PREFIX + crypto.randomUUID();
  await new Promise<void>((held, refused) => {
    navigator.locks.request(name, () => new Promise(() => held())).catch(refused);
  });
  return (await navigator.storage.getDirectory()).getDirectoryHandle(name, { create: true });
}

function noRoom(cause: string): UserError {
  return new NoRoom(
    `The browser's storage cannot take a temporary file (${cause}). Free some disk space, ` +
      'and open the studio in an ordinary window, from this machine or over https.',
  );
}
