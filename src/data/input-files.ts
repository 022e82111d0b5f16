import type { ByteSource } from '../base/bytes.ts';
import { UserError } from '../base/errors.ts';
import type { FileHost } from '../base/host.ts';
import { gunzip, isGzip } from '../formats/gzip.ts';
import type { InputFile } from './importer.ts';
import { Scratch, Spool } from './scratch.ts';

const HEAD_BYTES = 4096;
/** A list can name one archive a million times, or a million files once each. */
const REMEMBERED_FILES = 4096;

/** Opens files for importers. They stay readable until `close`. */
export class InputFiles {
  readonly scratch: Scratch;
  #host: FileHost;
  #listed = new Map<string, Promise<InputFile>>();

  constructor(host: FileHost) {
    this.#host = host;
    this.scratch = new Scratch(host);
  }

  /** Opens the same files, but is closed on its own. */
  fork(): InputFiles {
    return new InputFiles(this.#host);
  }

  /** The path itself if it is a file, or every file below it if it is a folder. */
  async expand(path: string): Promise<string[]> {
    const paths = await this.#host.list(path);
    return paths.length > 0 ? paths : [path];
  }

  async open(path: string): Promise<InputFile> {
    const file = await withHead(await this.#host.open(path));
    if (!isGzip(file.head)) return file;
    const spool = new Spool(this.scratch);
    for await (const bytes of gunzip(file)) await spool.append(bytes);
    return withHead(await spool.finish(file.name));
  }

  openListed(path: string, list: ByteSource): Promise<InputFile> {
    const key = `${list.name}\n${path}`;
    let file = this.#listed.get(key);
    if (!file) {
      if (this.#listed.size === REMEMBERED_FILES) this.#listed.clear();
      this.#listed.set(key, (file = this.#openListed(path, list)));
    }
    return file;
  }

  close(): Promise<void> {
    return this.scratch.close();
  }

  async #openListed(path: string, list: ByteSource): Promise<InputFile> {
    if ((await this.#host.list(path)).length === 0)
      throw new UserError(`${list.name} names ${path}, which is missing.`);
    return this.open(path);
  }
}

async function withHead(source: ByteSource): Promise<InputFile> {
  const head = await source.read(0, HEAD_BYTES);
  return {
    name: source.name,
    size: source.size,
    head,
    read: (offset, length) => source.read(offset, length),
  };
}
