// Turns dropped paths into the rows that the user sees: a file each, or one for many files of utterances.
import { UserError } from '../../base/errors.ts';
import { groupsOf } from '../../base/lists.ts';
import type { SetName } from '../config.ts';
import type { BundleHost } from '../files/bundle-host.ts';
import type { Format } from '../files/format.ts';
import {
  baseName,
  commonFolder,
  endingOf,
  folderOf,
  isLitter,
  isNoise,
  NOISE_FOLDER,
  partsOf,
} from '../files/paths.ts';
import { FEW_FILES, survey, type Surveyed } from '../files/survey.ts';
import { setHint } from './set-hint.ts';
import type { DropOptions } from './types.ts';

export interface Item {
  /** A file, or a pattern that lists exactly `members`. */
  readonly path: string;
  readonly members: readonly string[];
  readonly format: Format;
  readonly hint?: SetName;
  /** Present if its folder has the name of a set, but lies among folders of classes: its set as one of those. */
  readonly asClass?: { readonly hint?: SetName };
  readonly fault?: string;
}

interface Found extends Surveyed {
  /** The part of the path that may name a set: a folder such as /home/dev says nothing of what lies in it. */
  readonly telling: string;
  /** The drop or bundle that it came in. */
  readonly within: string;
}

/** The fault of a bundle that has been read whole. */
export const NO_DATA = 'It holds no files of data.';

/** These are grouped from two files on, and other formats only when there are many. */
export const ALWAYS_GROUPED: readonly Format[] = [
  'recording',
  'other-audio',
  'htk',
  'track',
  'textgrid',
  'sidecar',
];
const GROUPED_IF_MANY: readonly Format[] = ['npy', 'table', 'names', 'text', 'binary', 'empty'];

export async function collectItems(
  paths: readonly string[],
  files: BundleHost,
  options: DropOptions,
): Promise<Item[]> {
  const found = await findFiles(paths, files, options);
  const formats = new Map(found.map(({ path, format }) => [path, format]));
  const items: Item[][] = [];
  for (const alike of groupsOf(found, (file) =>
    [file.within, file.format, endingOf(file.path), file.fault, isChapter(file), noiseFolderOf(file)].join(
      '\n',
    ),
  )) {
    const { format } = alike[0];
    const grouped =
      ALWAYS_GROUPED.includes(format) ||
      isChapter(alike[0]) ||
      (GROUPED_IF_MANY.includes(format) && alike.length > FEW_FILES);
    if (!grouped) items.push(alike.map(itemOf));
    else {
      const doubtful = setsAmongClasses(alike);
      const groupOf = ({ telling }: Found): unknown =>
        doubtful.has(folderOf(telling)) ? folderOf(telling) : setHint(folderOf(telling));
      for (const set of groupsOf(alike, groupOf)) {
        const folder = folderOf(set[0].telling);
        const asClass = doubtful.has(folder) ? { hint: setHint(parentOf(folder)) } : undefined;
        items.push((await patternsFor(set, files, formats)).map((item) => ({ ...item, asClass })));
      }
    }
  }
  return items.flat().sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** LibriSpeech has a list of transcripts for each. */
function isChapter({ path }: Found): boolean {
  return path.endsWith('.trans.txt');
}

function noiseFolderOf({ path }: Found): string {
  return NOISE_FOLDER.test(path) ? folderOf(path) : '';
}

function parentOf(folder: string): string {
  return folderOf(folder.slice(0, -1));
}

/** The folders, such as test beside yes and no, that are named like a set but lie among others that are not. */
function setsAmongClasses(found: readonly Found[]): Set<string> {
  const folders = new Set(found.map(({ telling }) => folderOf(telling)));
  const namesSet = (folder: string): boolean => setHint(folder.slice(parentOf(folder).length)) !== undefined;
  const mixed = groupsOf(folders, parentOf).filter((siblings) => !siblings.every(namesSet));
  return new Set(mixed.flat().filter(namesSet));
}

function itemOf({ path, format, fault, telling }: Found): Item {
  const hint = setHint(ALWAYS_GROUPED.includes(format) ? folderOf(telling) : telling);
  return { path, members: [path], format, fault, hint };
}

async function findFiles(
  paths: readonly string[],
  files: BundleHost,
  { signal, onProgress }: DropOptions,
): Promise<Found[]> {
  const found = new Map<string, Found>();
  let [done, total] = [0, 0];
  const add = async (listed: Map<string, number>, within: string): Promise<void> => {
    total += listed.size;
    const surveyed = await survey([...listed.keys()], files, (count) => {
      signal?.throwIfAborted();
      onProgress?.((done += count), total);
    });
    for (const file of surveyed) {
      const start = listed.get(file.path)!;
      const fault = file.format === 'bundle' ? await unpack(file.path, start) : file.fault;
      if (file.format !== 'bundle' || fault)
        found.set(file.path, { ...file, fault, within, telling: file.path.slice(start) });
    }
  };
  /** Gives the reason if the bundle is of no use. */
  const unpack = async (path: string, start: number): Promise<string | undefined> => {
    try {
      const members = (await files.list(path)).filter((member) => !isLitter(member, path));
      if (members.some((member) => baseName(member) === '[Content_Types].xml'))
        return members.some((member) => member.includes('/xl/')) ? 'Save the sheet as CSV.' : NO_DATA;
      if (members.length === 0) return NO_DATA;
      await add(new Map(members.map((member) => [member, start])), path);
      return undefined;
    } catch (error) {
      if (error instanceof UserError) return error.message;
      throw error;
    }
  };
  const listed = new Map<string, number>();
  for (const path of paths) {
    const below = await files.listWithoutUnpacking(path);
    if (below.length === 0) await files.open(path);
    // A file is known by its own name and its folder's, and a folder by its own.
    const start = folderOf(below[0] === path ? folderOf(path).slice(0, -1) : path.replace(/\/$/, '')).length;
    for (const file of below) if (!isLitter(file, path)) listed.set(file, start);
  }
  await add(listed, '');
  return [...found.values()];
}

/** As few patterns as list these files and no others. */
async function patternsFor(
  found: Found[],
  files: BundleHost,
  formats: ReadonlyMap<string, Format>,
): Promise<Item[]> {
  const members = found.map((file) => file.path).sort();
  if (members.length === 1) return [itemOf(found[0])];
  const folder = commonFolder(members);
  const parts = groupsOf(found, (file) => partsOf(folderOf(file.path.slice(folder.length)))[0] ?? '');
  const flat = parts.length === 1;
  const path = `${folder}${flat ? '' : '**/'}*${endingOf(members[0])}`;
  // With no folder in common, a pattern would reach beyond what was dropped.
  if (flat || folder.length > 1) {
    // A row of features leaves out the noise below it, and one of transcripts the other text.
    const { format } = found[0];
    const isOther = (member: string): boolean =>
      (format === 'sidecar' || format === 'transcripts') && (formats.get(member) ?? format) !== format;
    const listed = (await files.list(path)).filter((member) => !isNoise(member, folder) && !isOther(member));
    const exact = listed.length === members.length && listed.every((member, i) => member === members[i]);
    if (exact) return [{ path, members, format: found[0].format, hint: setHint(folderOf(found[0].telling)) }];
  }
  const items: Item[][] = [];
  for (const part of parts) items.push(flat ? part.map(itemOf) : await patternsFor(part, files, formats));
  return items.flat();
}
