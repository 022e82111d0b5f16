// What the page remembers of the user's files. The project holds only the outcome: paths, roles and sets.
import { create } from 'zustand';
import { DEMO_PREFIX } from '../../base/host.ts';
import { groupBy } from '../../base/lists.ts';
import type { DataFile } from '../../data/config.ts';
import type { Answers, Drop, DroppedFile } from '../../data/drop/types.ts';
import type { ImportedRecipe } from '../../worker/data/intake.ts';
import type { Item } from './gather.ts';

/** A file or folder that the user added. */
export interface Source extends Omit<Item, 'files'> {
  /** A numbered folder of our own, which keeps equal names apart. */
  readonly shelf: number;
}

/** The clips that are recorded in the page. No drop gets their shelf. */
export const CLIPS: Source = { shelf: 0, name: 'clips' };

export function isDropped({ shelf }: Source): boolean {
  return shelf !== CLIPS.shelf;
}

export type FileChange = Partial<Omit<DataFile, 'path'>>;

/** A NERV recipe that says what the files are for. */
export interface RecipeInUse {
  readonly path: string;
  /** Its graph and settings are taken once, so that edits last through later drops. */
  readonly adopted: boolean;
  /** Whether the user has agreed that missing parameters are initialised. */
  readonly agreed: boolean;
  readonly reading?: Omit<ImportedRecipe, 'project'>;
}

export interface Intake {
  readonly sources: readonly Source[];
  /** A shelf is never used again, for the answers and changes that name it would pass to other files. */
  readonly lastShelf: number;
  /** What the page named the project after its first files. */
  readonly givenName?: string;
  readonly answers: Answers;
  /** The user's own choices by `changeKey`, laid over each new result of recognition. */
  readonly changes: Readonly<Record<string, FileChange>>;
  /** Its files are in the same order as the project's. */
  readonly drop?: Drop;
  /** Whether the sources or answers have changed since `drop` was made. */
  readonly stale: boolean;
  /** The paths of the sources that are new since then. A recipe or a model among them is opened unasked. */
  readonly arrivals?: readonly string[];
  /** The paths of what can be opened. */
  readonly offers?: { readonly recipes: readonly string[]; readonly models: readonly string[] };
  readonly recipe?: RecipeInUse;
  /** The rows of the recorded clips, whose labels are known and need no recognising. */
  readonly recorded?: readonly DroppedFile[];
}

export const NO_INTAKE: Intake = { sources: [], lastShelf: 0, answers: {}, changes: {}, stale: false };

export const useIntake = create<Intake>(() => NO_INTAKE);

export function pathOf({ shelf, name }: Source): string {
  return `${shelf}/${name}`;
}

/** The demo's are not the user's own. */
export function isOwnFeatures({ role, path }: DataFile): boolean {
  return role === 'features' && !path.startsWith(DEMO_PREFIX);
}

/** A path alone would not do: one file may be recognised in two roles. */
export function changeKey({ path, role }: DataFile): string {
  return `${role} ${path}`;
}

/**
 * A source for each item. One that is like an `awaited` source takes its place. The rest share a new shelf,
 * except that a name which is on it already goes to the next.
 */
export function shelve(items: readonly Item[], lastShelf: number, awaited: readonly Source[]): Source[] {
  const vacant = groupBy(awaited, ({ name }) => name);
  const only = new Set([...vacant].flatMap(([name, { length }]) => (length === 1 ? name : [])));
  const uses = new Map<string, number>();
  return items.map(({ name, size, handle }) => {
    // A file that has been mended has another size, but among several of one name only the size tells which is which.
    const places = vacant.get(name) ?? [];
    const at = places.findIndex((source) => only.has(name) || source.size === size);
    const [place] = at < 0 ? [] : places.splice(at, 1);
    if (place) return { name, size, handle, shelf: place.shelf };
    const used = uses.get(name) ?? 0;
    uses.set(name, used + 1);
    return { name, size, handle, shelf: lastShelf + 1 + used };
  });
}
