// Paths here use `/`, and are only ever names: nothing is resolved against a file system.
import { countWhile } from '../../base/lists.ts';

export function partsOf(path: string): string[] {
  return path.split('/').filter((part) => part !== '' && part !== '.');
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** With its last `/`, so that a name can be added to it. */
export function folderOf(path: string): string {
  return path.slice(0, path.lastIndexOf('/') + 1);
}

const ENDING = /(?<=[^/])\.[a-z][a-z\d]{0,7}$/i;

/** In lower case and with its dot. A part that starts with a digit, as in `take.12`, is no ending. */
export function endingOf(path: string): string {
  return ENDING.exec(path)?.[0].toLowerCase() ?? '';
}

export function withoutEnding(path: string): string {
  return path.replace(ENDING, '');
}

export function stemOf(path: string): string {
  return withoutEnding(baseName(path));
}

/** With no separator left in it, a name cannot lead out of its folder. */
export function fileNameOf(name: string): string {
  return name.replace(/[\\/:*?"<>|\p{Cc}]/gu, '_');
}

/** Where Speech Commands keeps its noise, which is no class. */
export const NOISE_FOLDER = /(^|\/)_background_noise_\//;

/** Whether a file lies in a folder of noise that is below `folder`. */
export function isNoise(path: string, folder: string): boolean {
  return NOISE_FOLDER.test(path) && !NOISE_FOLDER.test(`${folder}/`);
}

const NOTES =
  /^(readme|licen[cs]e|copying|copyright|changelog|notice|authors|credits|citation)\b|\.(md|pdf|png|jpe?g|py|sh)$/i;

/** Whether its name says that it is about the data, and none of it. */
export function isNote(path: string): boolean {
  return NOTES.test(baseName(path));
}

/**
 * Gives each name a path of its own inside a folder, even where letter case is ignored. Slashes make folders, but no
 * part leads upwards or is hidden.
 */
export function pathMaker(ending: string): (name: string) => string {
  const taken = new Set<string>();
  return (name) => {
    const parts = partsOf(name).map((part) =>
      fileNameOf(part).replace(/^\.+/, (dots) => '_'.repeat(dots.length)),
    );
    const stem = parts.join('/') || '_';
    for (let copy = 1; ; copy++) {
      const path = `${stem}${copy > 1 ? `~${copy}` : ''}${ending}`;
      const folded = path.normalize().toLowerCase();
      if (taken.has(folded)) continue;
      taken.add(folded);
      return path;
    }
  };
}

const LITTER = /^(\.[^.].*|__MACOSX|Thumbs\.db|desktop\.ini)$/i;

/** What operating systems and version control leave in a folder. The folder itself may be a hidden one. */
export function isLitter(path: string, folder: string): boolean {
  return partsOf(path)
    .slice(partsOf(folder).length)
    .some((part) => LITTER.test(part));
}

/** Those of some sorted paths that lie below `folder`. They sort from `a/` up to `a0`, for `0` comes after `/`. */
export function pathsBelow(sorted: readonly string[], folder: string): string[] {
  const before = (bound: string): number => countWhile(sorted, (path) => path < bound);
  return sorted.slice(before(`${folder}/`), before(`${folder}0`));
}

/** The deepest folder that holds all of `paths`, with its last `/`. */
export function commonFolder(paths: readonly string[]): string {
  let folder = folderOf(paths[0]);
  for (const path of paths) while (!path.startsWith(folder)) folder = folderOf(folder.slice(0, -1));
  return folder;
}

/** Longest first. */
export function tailsOf(path: string): string[] {
  return partsOf(path).map((_, first, parts) => parts.slice(first).join('/'));
}

/** The last `depth` parts. */
function tailOf(path: string, depth: number): string {
  return depth === 1 ? baseName(path) : partsOf(path).slice(-depth).join('/');
}

/** The shortest names that tell apart these paths, which have no endings. */
export function keysOf(paths: readonly string[]): string[] {
  return distinctTails(paths).map(keyOf);
}

/** With no white space, so that Kaldi's tables can hold it. */
export function keyOf(name: string): string {
  return name.replace(/\s/g, '_');
}

/** The tails of the least depth at which different paths all differ. */
function distinctTails(paths: readonly string[]): string[] {
  let different: number | undefined;
  for (let depth = 1; ; depth++) {
    const tails = paths.map((path) => tailOf(path, depth));
    const count = new Set(tails).size;
    if (count === paths.length) return tails;
    different ??= new Set(paths.map((path) => partsOf(path).join('/'))).size;
    if (count >= different) return tails;
  }
}

/** Finds, among many paths, those that end most like a given one. It branches only where it is asked to. */
export class TailIndex {
  readonly #paths: string[];
  /** By the next part from the end. A branch with one path is just that path. */
  #branches?: Map<string, TailIndex | string>;

  constructor(paths: string[]) {
    this.#paths = paths;
  }

  /** The paths that share the longest tail with `path`, and that tail's number of parts. */
  best(path: string): { paths: readonly string[]; depth: number } {
    return this.#best(partsOf(path).reverse(), 0);
  }

  #best(parts: string[], depth: number): { paths: readonly string[]; depth: number } {
    const branch = (this.#branches ??= this.#branchAt(depth)).get(parts[depth]);
    if (branch === undefined) return { paths: depth === 0 ? [] : this.#paths, depth };
    if (branch instanceof TailIndex) return branch.#best(parts, depth + 1);
    const own = partsOf(branch).reverse();
    while (depth < parts.length && own[depth] === parts[depth]) depth++;
    return { paths: [branch], depth };
  }

  #branchAt(depth: number): Map<string, TailIndex | string> {
    const branches = new Map<string, TailIndex | string>();
    for (const path of this.#paths) {
      const part = partsOf(path).at(-1 - depth) ?? '';
      const branch = branches.get(part);
      if (branch instanceof TailIndex) branch.#paths.push(path);
      else branches.set(part, branch === undefined ? path : new TailIndex([branch, path]));
    }
    return branches;
  }
}
