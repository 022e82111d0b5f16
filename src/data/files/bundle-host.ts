import type { ByteSource } from '../../base/bytes.ts';
import type { FileHost, ScratchFile } from '../../base/host.ts';
import { type Bundle, openBundle } from './bundle.ts';
import { openIfThere } from './locate.ts';
import { endingOf, isLitter } from './paths.ts';
import { Scratch } from './scratch.ts';

/** `dir/*.wav` is the WAV files in a folder. With `**` as a last folder, it is those below it too. */
const PATTERN = /^((?:.*?\/)??)(\*\*\/)?\*(\.\w+)?$/;

/**
 * Lets a zip or tar file be listed like a folder, with members such as `takes.tar.gz/one/a.wav`, and lets
 * `list` take a pattern. The list of a folder shows a bundle in it as one file.
 */
export function withBundles(files: FileHost): BundleHost {
  return files instanceof BundleHost ? files : new BundleHost(files);
}

export class BundleHost implements FileHost {
  readonly gunzip: FileHost['gunzip'];
  readonly #files: FileHost;
  readonly #scratch: Scratch;
  readonly #bundles = new Map<string, Promise<Bundle>>();

  constructor(files: FileHost) {
    this.gunzip = files.gunzip;
    this.#files = files;
    this.#scratch = new Scratch(files);
  }

  async open(path: string): Promise<ByteSource> {
    const inside = await this.#opened(path);
    if (inside?.has(path)) return inside.open(path);
    try {
      return await this.#files.open(path);
    } catch (error) {
      const bundle = await this.#around(path);
      if (bundle?.has(path)) return bundle.open(path);
      throw error;
    }
  }

  async list(path: string): Promise<string[]> {
    const [pattern, folder, deep, ending = ''] = PATTERN.exec(path) ?? [];
    if (!pattern) return this.#list(path.replace(/(?<=.)\/$/, ''));
    const paths = await this.list(folder || '.');
    return paths
      .map((found) => (folder ? found : found.replace(/^\.\//, '')))
      .filter((found) => endingOf(found) === ending.toLowerCase() && !isLitter(found, folder))
      .filter((found) => deep || !found.includes('/', folder.length));
  }

  /** As `list`, but a bundle that `path` itself names stays one file. */
  async listWithoutUnpacking(path: string): Promise<string[]> {
    const paths = await this.#files.list(path);
    return paths.length > 0 ? paths : this.list(path);
  }

  scratch(): Promise<ScratchFile> {
    return this.#files.scratch();
  }

  /** Removes what was unpacked. */
  close(): Promise<void> {
    this.#bundles.clear();
    return this.#scratch.close();
  }

  async #list(path: string): Promise<string[]> {
    let paths = await this.#files.list(path);
    if (paths.length === 0) paths = (await this.#around(path))?.below(path) ?? [];
    if (paths.length !== 1 || paths[0] !== path) return paths;
    const members = (await this.#bundleAt(path))?.below(path);
    // An .npz of one array is read as that array, under the file's name.
    return !members || (members.length === 1 && endingOf(path) === '.npz') ? paths : members;
  }

  /** The innermost bundle that is open already and that `path` lies in. */
  #opened(path: string): Promise<Bundle> | undefined {
    for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) {
      const bundle = this.#bundles.get(path.slice(0, end));
      if (bundle) return bundle;
    }
    return undefined;
  }

  /** The innermost bundle that `path` lies in, which may have to be found and opened. */
  async #around(path: string): Promise<Bundle | undefined> {
    let around: Bundle | undefined;
    for (let end = path.indexOf('/', 1); end > 0; end = path.indexOf('/', end + 1)) {
      around = (await this.#bundleAt(path.slice(0, end))) ?? around;
    }
    return around;
  }

  async #bundleAt(path: string): Promise<Bundle | undefined> {
    if (this.#bundles.has(path)) return this.#bundles.get(path);
    const outer = await this.#opened(path);
    if (outer && !outer.has(path)) return undefined;
    const source = await (outer?.open(path) ?? openIfThere(this.#files, path));
    const open = source && (await openBundle(source, this.#files));
    if (open && !this.#bundles.has(path)) {
      const opening = open(path, this.#scratch, outer);
      this.#bundles.set(path, opening);
      opening.catch(() => this.#bundles.delete(path));
    }
    return this.#bundles.get(path);
  }
}
