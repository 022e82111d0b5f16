import { type ByteSource, memorySource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import { DEMO_PREFIX, type FileHost, type ScratchFile } from '../../base/host.ts';
import { countWhile } from '../../base/lists.ts';
import { FileReads } from './file-reads.ts';
import { PrivateFile } from './scratch.ts';

/** The user's files by path. A handle is opened only if its file is needed: a folder may hold very many. */
export type UserFiles = ReadonlyMap<string, File | FileSystemFileHandle>;

/** The files that the user gave, and the demo corpus. */
export class BrowserFiles implements FileHost {
  readonly #pageUrl: string;
  #files: UserFiles = new Map();
  #sorted: string[] = [];
  readonly #opened = new Map<string, Promise<ByteSource>>();
  readonly #reads = new FileReads();

  /** The files of one pick, by their names, of which no two are equal. */
  static of(picked: readonly File[]): BrowserFiles {
    const host = new BrowserFiles(location.href);
    host.growTo(new Map(picked.map((file) => [file.name, file])));
    return host;
  }

  constructor(pageUrl: string) {
    this.#pageUrl = pageUrl;
  }

  /** Takes a new set of files, unless one of the old is not among them. */
  growTo(files: UserFiles): boolean {
    if (!this.#sorted.every((path) => files.has(path))) return false;
    this.#files = files;
    this.#sorted = [...files.keys()].sort();
    return true;
  }

  async open(path: string): Promise<ByteSource> {
    if (path.startsWith(DEMO_PREFIX)) return this.#fetchDemo(path);
    const file = this.#files.get(path);
    if (!file) throw new UserError(`${path} is not among the files that were added. Add it.`);
    if (!this.#opened.has(path)) this.#opened.set(path, this.#reads.open(path, file));
    return this.#opened.get(path)!;
  }

  async list(path: string): Promise<string[]> {
    if (path.startsWith(DEMO_PREFIX) || this.#files.has(path)) return [path];
    // What lies below `a` sorts from `a/` up to `a0`, for `0` is the character after `/`.
    const folder = path.replace(/\/$/, '');
    const before = (bound: string): number => countWhile(this.#sorted, (other) => other < bound);
    return this.#sorted.slice(before(`${folder}/`), before(`${folder}0`));
  }

  scratch(): Promise<ScratchFile> {
    return PrivateFile.create();
  }

  async #fetchDemo(path: string): Promise<ByteSource> {
    const url = new URL(`demo/${path.slice(DEMO_PREFIX.length)}`, this.#pageUrl);
    const response = await fetch(url).catch(() => undefined);
    if (!response?.ok) throw new UserError(`${url} could not be loaded. Check that the server is running.`);
    return memorySource(path, new Uint8Array(await response.arrayBuffer()));
  }
}
