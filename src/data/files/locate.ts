// Lists often come from another machine or folder, so their paths are matched by how they end.
import type { ByteSource } from '../../base/bytes.ts';
import { unlessUserError, UserError } from '../../base/errors.ts';
import type { FileHost } from '../../base/host.ts';
import { getOrInsert } from '../../base/lists.ts';
import type { DataFile } from '../config.ts';
import { baseName, folderOf, partsOf, TailIndex, tailsOf } from './paths.ts';

/** How far above a list its files are looked for: Kaldi's data/train/split8/1 is four below the recipe. */
const FOLDERS_ABOVE = 4;

export class AmbiguousPath extends UserError {
  /** The folder that each of the equal matches lies in, before the matching tail. */
  readonly roots: readonly string[];

  constructor(path: string, list: string, matches: readonly string[], tail: string) {
    super(
      `${list} names ${path}, which could be ${matches.slice(0, 3).join(' or ')}. ` +
        'Give only one of them, or mend the paths in the list.',
    );
    this.roots = matches.map((match) => match.slice(0, -tail.length));
  }
}

export function openIfThere(files: FileHost, path: string): Promise<ByteSource | undefined> {
  return files.open(path).catch(unlessUserError);
}

export class Locator {
  readonly #files: FileHost;
  readonly #known: readonly Pick<DataFile, 'path' | 'searchIn'>[];
  readonly #indexes = new Map<string, Promise<TailIndex>>();
  /** Where each folder of each list turned out to be, so that a list of many files costs one search. */
  readonly #moved = new Map<string, string>();
  /** By list: how it wrote each file that was found. */
  readonly #claimed = new Map<string, Map<string, string>>();

  constructor(files: FileHost, known: readonly Pick<DataFile, 'path' | 'searchIn'>[]) {
    this.#files = files;
    this.#known = known;
  }

  /** Opens the file that `written` stands for in the list at `list`. */
  async open(written: string, list: string): Promise<ByteSource> {
    const path = written.replaceAll('\\', '/');
    const place = `${list}\n${folderOf(path)}`;
    const moved = this.#moved.get(place);
    const likely = moved === undefined ? undefined : await openIfThere(this.#files, moved + baseName(path));
    if (likely) return this.#claim(path, list, likely);

    const found = await this.#search(path, list);
    this.#moved.set(place, folderOf(found));
    return this.#claim(path, list, await this.#files.open(found));
  }

  /** The toolkits start at the working directory. That gives way only to a file that came with the list. */
  async #search(path: string, list: string): Promise<string> {
    const relative = await this.#relative(path, list);
    if (!(await openIfThere(this.#files, path))) return relative ?? this.#byTail(path, list);
    if (relative === undefined || relative === path) return path;
    return (await this.#index()).best(relative).paths.includes(relative) ? relative : path;
  }

  /** The whole path, taken from the list's folder or the nearest one above it. */
  async #relative(path: string, list: string): Promise<string | undefined> {
    if (/^([a-z]:)?\//i.test(path)) return undefined;
    for (const folder of foldersAbove(list)) {
      const joined = join(folder, path);
      if (await openIfThere(this.#files, joined)) return joined;
    }
    return undefined;
  }

  async #byTail(path: string, list: string): Promise<string> {
    const searchIn = this.#known.find((file) => file.path === list)?.searchIn;
    const indexed = (await this.#index(searchIn)).best(path);
    for (const tail of tailsOf(path)) {
      const matches = new Set(partsOf(tail).length === indexed.depth ? indexed.paths : []);
      // A bare name far from the list is no evidence.
      const folders = foldersAbove(list).slice(0, tail.includes('/') ? undefined : 1);
      for (const folder of searchIn || matches.size ? [] : folders) {
        if (await openIfThere(this.#files, folder + tail)) matches.add(folder + tail);
      }
      if (matches.size > 1) throw new AmbiguousPath(path, list, [...matches], tail);
      for (const match of matches) return match;
    }
    throw new UserError(
      `${list} names ${path}, which is not there, and no file that was given ends like it. ` +
        'Add the folder that holds it, or mend the paths in the list.',
    );
  }

  /** Speakers' folders repeat file names, so a missing file could otherwise be taken from the next speaker. */
  #claim(path: string, list: string, source: ByteSource): ByteSource {
    const claimed = getOrInsert(this.#claimed, list, () => new Map());
    const earlier = claimed.get(source.name);
    claimed.set(source.name, path);
    if (earlier === undefined) return source;
    const [rival, tail] = [earlier, path].map((own) => partsOf(own).slice(-2).join('/'));
    if (rival === tail || !rival.includes('/') || !tail.includes('/')) return source;
    throw new UserError(
      `${list} names both ${rival} and ${tail}, but only ${source.name} is there. Add the other.`,
    );
  }

  #index(searchIn = ''): Promise<TailIndex> {
    return getOrInsert(this.#indexes, searchIn, async () => {
      const paths = new Set<string>();
      for (const { path } of this.#known) for (const file of await this.#files.list(path)) paths.add(file);
      return new TailIndex([...paths].filter((path) => path.startsWith(searchIn)));
    });
  }
}

/** Nearest first. */
function foldersAbove(path: string): string[] {
  const folders = [folderOf(path)];
  while (folders.length <= FOLDERS_ABOVE && folders.at(-1)!.length > 1) {
    folders.push(folderOf(folders.at(-1)!.slice(0, -1)));
  }
  return folders;
}

export function join(folder: string, path: string): string {
  return partsOf(path).reduce((joined, part, i, parts) => {
    if (part === '..' && /[^./]\/$/.test(joined)) return folderOf(joined.slice(0, -1));
    return joined + part + (i < parts.length - 1 ? '/' : '');
  }, folder);
}
