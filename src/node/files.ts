import { closeSync, existsSync, fstatSync, mkdtempSync, openSync, readSync, rmSync } from 'node:fs';
import { open, readdir, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import type { ByteSource } from '../base/bytes.ts';
import { UserError } from '../base/errors.ts';
import { DEMO_PREFIX, type FileHost, type ScratchFile } from '../base/host.ts';
import { protectInput, releaseInputs, statOf } from './guard.ts';
import { writing } from './output.ts';

/** Well under the usual limit of 256 or 1,024 open files; a corpus may have a file an utterance. */
const MAX_OPEN_FILES = 64;
/** How long reads may follow each other before a signal such as Ctrl-C is let in. */
const TURN_MS = 50;

/** The built page, seen from the bundle. */
export const PAGE_FOLDER = fileURLToPath(new URL('../page/', import.meta.url));
const PUBLIC_FOLDER = existsSync(PAGE_FOLDER)
  ? PAGE_FOLDER
  : fileURLToPath(new URL('../../public/', import.meta.url));

function locate(path: string): string {
  return path.startsWith(DEMO_PREFIX) ? join(PUBLIC_FOLDER, 'demo', path.slice(DEMO_PREFIX.length)) : path;
}

function changed(name: string): UserError {
  return new UserError(`${name} has changed while in use. Restore it, and try again.`);
}

function openToRead(path: string, name: string): number {
  try {
    return openSync(path, 'r');
  } catch (error) {
    throw statOf(path) ? error : new UserError(`${name} has gone while in use. Restore it, and try again.`);
  }
}

interface OpenedFile extends ByteSource {
  readonly path: string;
  readonly mtimeNs: bigint;
}

export class NodeFiles implements FileHost {
  /** By path, oldest first. */
  readonly #descriptors = new Map<string, number>();
  #scratchFolder?: string;
  #scratchFiles = 0;
  #turnEnd = 0;
  #standardInput?: Promise<ByteSource>;

  async open(path: string): Promise<ByteSource> {
    return path === '-'
      ? (this.#standardInput ??= this.#spoolStandardInput())
      : this.#source(locate(path), path);
  }

  async list(path: string): Promise<string[]> {
    if (path === '-') return [path];
    const seen = new Set<string>();
    const found: string[] = [];
    const walk = async (at: string): Promise<void> => {
      const info = statOf(locate(at));
      if (info?.isFile()) found.push(at);
      if (!info?.isDirectory()) return;
      // Experiment folders are full of links, and one may lead back up.
      const real = await realpath(locate(at));
      if (seen.has(real)) return;
      seen.add(real);
      const entries = await readdir(real, { withFileTypes: true });
      const folder = at.replace(/\/*$/, '/');
      for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
        if (entry.isFile()) found.push(folder + entry.name);
        else await walk(folder + entry.name);
      }
    };
    await walk(path);
    return found.sort();
  }

  async scratch(): Promise<ScratchFile> {
    if (!this.#scratchFolder) {
      this.#scratchFolder = mkdtempSync(join(tmpdir(), 'nerv-studio-'));
      process.on('exit', this.close);
    }
    const path = join(this.#scratchFolder, String(this.#scratchFiles++));
    const handle = await open(path, 'wx');
    return {
      write: (bytes) => writing(`the temporary file ${path}`, () => handle.writeFile(bytes)),
      finish: async (name) => {
        await handle.close();
        return this.#source(path, name);
      },
      remove: async () => {
        await handle.close();
        this.#release(path);
        await rm(path, { force: true });
      },
    };
  }

  /** Synchronous, so that it can run as the process exits. */
  readonly close = (): void => {
    process.off('exit', this.close);
    releaseInputs(this);
    for (const path of this.#descriptors.keys()) this.#release(path);
    if (this.#scratchFolder) rmSync(this.#scratchFolder, { recursive: true, force: true });
    this.#scratchFolder = undefined;
  };

  async #spoolStandardInput(): Promise<ByteSource> {
    if (process.stdin.isTTY) {
      throw new UserError('"-" means standard input, but nothing is piped in. Pipe data in, or name a file.');
    }
    protectInput(this, 0);
    const spool = await this.scratch();
    for await (const bytes of process.stdin) await spool.write(bytes as Uint8Array);
    return spool.finish('standard input');
  }

  #source(path: string, name: string): ByteSource {
    const info = statOf(path);
    if (!info) throw new UserError(`${name}: no such file. Check the path.`);
    if (info.isDirectory()) throw new UserError(`${name} is a folder. Name a file in it.`);
    if (!info.isFile()) throw new UserError(`${name} is not a regular file. To pipe data in, name "-".`);
    protectInput(this, path, info);
    const file: OpenedFile = {
      name,
      size: Number(info.size),
      path,
      mtimeNs: info.mtimeNs,
      read: (offset, length) => this.#read(file, offset, Math.min(length, file.size - offset)),
    };
    return file;
  }

  // Synchronous: from the page cache that is several times quicker than a trip through the thread pool.
  async #read(file: OpenedFile, offset: number, length: number): Promise<Uint8Array> {
    const { path, name } = file;
    if (performance.now() > this.#turnEnd) {
      this.#turnEnd = performance.now() + TURN_MS;
      await setImmediate();
    }
    const descriptor = this.#descriptor(path, name);
    const info = fstatSync(descriptor, { bigint: true });
    if (Number(info.size) !== file.size || info.mtimeNs !== file.mtimeNs) throw changed(name);
    const bytes = new Uint8Array(Math.max(length, 0));
    for (let done = 0; done < length;) {
      const count = readSync(descriptor, bytes, done, length - done, offset + done);
      if (count === 0) throw changed(name);
      done += count;
    }
    return bytes;
  }

  #descriptor(path: string, name: string): number {
    let descriptor = this.#descriptors.get(path);
    if (descriptor === undefined) {
      if (this.#descriptors.size >= MAX_OPEN_FILES) this.#release(this.#descriptors.keys().next().value!);
      descriptor = openToRead(path, name);
      this.#descriptors.set(path, descriptor);
    }
    return descriptor;
  }

  #release(path: string): void {
    const descriptor = this.#descriptors.get(path);
    if (descriptor !== undefined) closeSync(descriptor);
    this.#descriptors.delete(path);
  }
}
