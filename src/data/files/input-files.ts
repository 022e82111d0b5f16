import type { ByteSource } from '../../base/bytes.ts';
import { unlessUserError } from '../../base/errors.ts';
import type { FileHost } from '../../base/host.ts';
import { getOrInsert } from '../../base/lists.ts';
import type { DataFile } from '../config.ts';
import type { InputFile } from '../importer.ts';
import { SoundStore } from '../importers/decoded.ts';
import { Folders } from '../importers/folder.ts';
import { type BundleHost, withBundles } from './bundle-host.ts';
import { Locator } from './locate.ts';
import { keysOf } from './paths.ts';
import { type RowFiles, rowFilesOf } from './row-files.ts';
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
  #rowFiles = new Map<string, Promise<RowFiles>>();
  #held?: Promise<Set<string>>;
  #manifestKeys?: Promise<Map<string, string>>;

  /** `rows` are the project's files, among which a list's paths are looked for. */
  constructor(host: FileHost, rows: readonly DataFile[], folders?: Folders) {
    this.#host = withBundles(host);
    this.#ownsHost = this.#host !== host;
    this.#rows = rows;
    this.#locator = new Locator(this.#host, rows);
    this.folders = folders ?? new Folders(this.#host, rows);
    this.scratch = new Scratch(host);
    this.sounds = new SoundStore(new Scratch(host));
  }

  /** Storage that is closed on its own. */
  temporary(): Scratch {
    return new Scratch(this.#host);
  }

  /** Opens the same files, but is closed on its own. */
  fork(): InputFiles {
    return new InputFiles(this.#host, this.#rows, this.folders);
  }

  filesOf(row: DataFile): Promise<RowFiles> {
    const id = [row.role, row.set, row.stream, row.path].join(' ');
    return getOrInsert(this.#rowFiles, id, () => rowFilesOf(row, this));
  }

  /** The files that the lists of the cv and test sets name. */
  held(): Promise<Set<string>> {
    const find = async (): Promise<Set<string>> => {
      const held = new Set<string>();
      for (const row of this.#rows.filter(
        ({ role, set }) => role === 'features' && ['cv', 'test'].includes(set),
      )) {
        const { list, paths, open } = await this.filesOf(row);
        for (const path of list ? paths : []) {
          // The list's own set reports a file that is missing.
          const file = await open(path).catch(unlessUserError);
          if (file) held.add(file.name);
        }
      }
      return held;
    };
    return (this.#held ??= find());
  }

  /** By the name of each recording in a manifest. They differ over all sets, as those of folders do. */
  manifestKeys(): Promise<Map<string, string>> {
    const make = async (): Promise<Map<string, string>> => {
      const lists: (readonly string[])[] = [];
      for (const row of this.#rows)
        if (row.role === 'features') lists.push((await this.filesOf(row)).names ?? []);
      const names = lists.flat();
      return new Map(keysOf(names).map((key, i) => [names[i], key]));
    };
    return (this.#manifestKeys ??= make());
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
