// Paths here use `/`, and are only ever names: nothing is resolved against a file system.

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

const LITTER = /^(\.[^.].*|__MACOSX|Thumbs\.db|desktop\.ini)$/i;

/** What operating systems and version control leave in a folder. The folder itself may be a hidden one. */
export function isLitter(path: string, folder: string): boolean {
  return partsOf(path)
    .slice(partsOf(folder).length)
    .some((part) => LITTER.test(part));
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

/** The tails of the least depth at which different paths all differ. */
export function distinctTails(paths: readonly string[]): string[] {
  const different = new Set(paths.map((path) => partsOf(path).join('/'))).size;
  for (let depth = 1; ; depth++) {
    const tails = paths.map((path) => tailOf(path, depth));
    if (new Set(tails).size >= different) return tails;
  }
}

/** Finds, among many paths, those that end most like a given one. It branches only where it is asked to. */
export class TailIndex {
  readonly paths: string[];
  readonly #depth: number;
  #branches?: Map<string, TailIndex>;

  constructor(paths: string[], depth = 0) {
    this.paths = paths;
    this.#depth = depth;
  }

  /** The paths that share the longest tail with `path`, and that tail's number of parts. */
  best(path: string): { paths: readonly string[]; depth: number } {
    const depth = this.#depth;
    const part = partsOf(path).at(-1 - depth);
    const branch = part === undefined ? undefined : this.#branch(part);
    return branch?.best(path) ?? { paths: depth === 0 ? [] : this.paths, depth };
  }

  #branch(part: string): TailIndex | undefined {
    const depth = this.#depth;
    if (this.paths.length === 1) {
      return partsOf(this.paths[0]).at(-1 - depth) === part
        ? new TailIndex(this.paths, depth + 1)
        : undefined;
    }
    if (!this.#branches) {
      this.#branches = new Map();
      for (const path of this.paths) {
        const own = partsOf(path).at(-1 - depth) ?? '';
        if (!this.#branches.has(own)) this.#branches.set(own, new TailIndex([], depth + 1));
        this.#branches.get(own)!.paths.push(path);
      }
    }
    return this.#branches.get(part);
  }
}
