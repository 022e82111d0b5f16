// Recipes name files by the paths of their author's machine.
import type { FileHost } from '../../base/host.ts';
import { join, openIfThere } from '../../data/files/locate.ts';
import { baseName, folderOf, isLitter, TailIndex, tailsOf } from '../../data/files/paths.ts';
import { RecipeFault } from './lua/values.ts';
import type { NamedFile } from './types.ts';

export class FileFinder {
  readonly missing: NamedFile[] = [];
  readonly #folder: string;
  readonly #given: TailIndex;
  readonly #files: FileHost;
  /** By the path as it is written. */
  readonly #found = new Map<string, string | undefined>();

  static async among(recipe: string, otherPaths: readonly string[], files: FileHost): Promise<FileFinder> {
    const given = new Set<string>();
    for (const path of otherPaths) {
      for (const file of await files.list(path)) if (!isLitter(file, path)) given.add(file);
    }
    return new FileFinder(folderOf(recipe), new TailIndex([...given]), files);
  }

  private constructor(folder: string, given: TailIndex, files: FileHost) {
    this.#folder = folder;
    this.#given = given;
    this.#files = files;
  }

  /** Undefined for a file that is missing, which is then listed. */
  async find(file: NamedFile): Promise<string | undefined> {
    if (this.#found.has(file.path)) return this.#found.get(file.path);
    const found = await this.#search(file);
    const [rival] = [...this.#found].find(([, other]) => found && other === found) ?? [];
    if (rival && this.#exact(rival) !== this.#exact(file.path)) {
      throw new RecipeFault(
        file.line,
        `${rival} and ${file.path} both match ${found} alone. Give each of them in its own folder.`,
      );
    }
    this.#found.set(file.path, found);
    if (!found) this.missing.push(file);
    return found;
  }

  #exact(written: string): string {
    const path = written.replaceAll('\\', '/');
    return /^([a-z]:)?\//i.test(path) ? path : join(this.#folder, path);
  }

  /** The path itself comes first, as for NERV; then what ends like it among those given, or in the recipe's folder. */
  async #search({ path: written, line }: NamedFile): Promise<string | undefined> {
    const exact = this.#exact(written);
    if (await openIfThere(this.#files, exact)) return exact;
    const { paths } = this.#given.best(exact);
    if (paths.length === 1) return paths[0];
    const beside = this.#folder + baseName(exact);
    if (paths.includes(beside)) return beside;
    if (paths.length > 1)
      throw new RecipeFault(
        line,
        `${written} could be ${paths.slice(0, 3).join(' or ')}. Give only one of them.`,
      );
    const tails = tailsOf(written.replaceAll('\\', '/')).filter((tail) => !tail.includes('../'));
    for (const path of tails.map((tail) => this.#folder + tail)) {
      if (await openIfThere(this.#files, path)) return path;
    }
    return undefined;
  }
}
