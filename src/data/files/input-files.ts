import type { ByteSource } from '../../base/bytes.ts';
import type { FileHost } from '../../base/host.ts';
import type { DataFile } from '../config.ts';
import type { InputFile } from '../importer.ts';
import { SoundStore } from '../importers/decoded.ts';
import { Folders } from '../importers/folder.ts';
import { type BundleHost, withBundles } from './bundle-host.ts';
import { Locator } from './locate.ts';
import { sampleOf, unpacked } from './sample.ts';
import { Scratch } from './scratch.ts';

/** A list can name one archive a million times, or a million files once each. So few are forgotten while still young. */
const REMEMBERED_FILES = 512;

/** Opens files for importers. They stay readable until `close`. */
export class InputFiles {
  readonly scratch: Scratch;
  readonly sounds: SoundStore;
  readonly folders: Folders;
  #host: BundleHost;
  #ownsHost: boolean;
  #rows: readonly DataFile[];
  #locator: Locator;
  #listed = new Map<string, Promise<InputFile>>();

  /** `rows` are the project's files, among which a list's paths are looked for. */
  constructor(host: FileHost, rows: readonly DataFile[]) {
    this.#host = withBundles(host);
    this.#ownsHost = this.#host !== host;
    this.#rows = rows;
    this.#locator = new Locator(this.#host, rows);
    this.folders = new Folders(this.#host, rows);
    this.scratch = new Scratch(host);
    this.sounds = new SoundStore(new Scratch(host));
  }

  /** Storage that is closed on its own. */
  temporary(): Scratch {
    return new Scratch(this.#host);
  }

  /** Opens the same files, but is closed on its own. */
  fork(): InputFiles {
    return new InputFiles(this.#host, this.#rows);
  }

  /** The path itself if it is a file, or every file below it if it is a folder. */
  async expand(path: string): Promise<string[]> {
    const paths = await this.#host.list(path);
    return paths.length > 0 ? paths : [path];
  }

  async open(path: string): Promise<InputFile> {
    return this.#unpack(await this.#host.open(path));
  }

  /** As `open`, but enough only to tell what the file is. */
  async sample(path: string): Promise<InputFile> {
    return sampleOf(await this.#host.open(path));
  }

  #unpack(source: ByteSource): Promise<InputFile> {
    return unpacked(source, (blocks) => this.scratch.store(source.name, blocks), this.#host);
  }

  openListed(path: string, list: ByteSource): Promise<InputFile> {
    const key = `${list.name}\n${path}`;
    let file = this.#listed.get(key);
    if (!file) {
      if (this.#listed.size === REMEMBERED_FILES) this.#listed.clear();
      file = this.#locator.open(path, list.name).then((source) => this.#unpack(source));
      this.#listed.set(key, file);
    }
    return file;
  }

  async close(): Promise<void> {
    await this.scratch.close();
    await this.sounds.close();
    if (this.#ownsHost) await this.#host.close();
  }
}
