// Finds the formats of many files while opening few.
import { UserError } from '../../base/errors.ts';
import type { FileHost } from '../../base/host.ts';
import { groupsOf } from '../../base/lists.ts';
import { type Format, formatOf } from './format.ts';
import { endingOf, partsOf } from './paths.ts';
import { sampleOf } from './sample.ts';

/** More files than this with one ending, at one depth, are judged by a few of them. The check reads them all. */
export const FEW_FILES = 20;
const SAMPLES = 7;
/** The formats in which each utterance has a file of its own. */
const BY_UTTERANCE: readonly Format[] = [
  'recording',
  'other-audio',
  'htk',
  'npy',
  'table',
  'track',
  'textgrid',
  'names',
];

export interface Surveyed {
  readonly path: string;
  readonly format: Format;
  /** Why it could not be read. */
  readonly fault?: string;
}

/** Up to `count` items, evenly spread. */
export function spreadOver<T>(items: readonly T[], count: number): T[] {
  const length = Math.min(count, items.length);
  return Array.from({ length }, (_, i) => items[Math.floor(((i + 0.5) * items.length) / length)]);
}

/** `onDone` hears how many more files have been dealt with. */
export async function survey(
  paths: readonly string[],
  files: FileHost,
  onDone?: (count: number) => void,
): Promise<Surveyed[]> {
  const found = new Map<string, Surveyed>();
  for (const alike of groupsOf(paths, (path) => `${partsOf(path).length}${endingOf(path)}`)) {
    const format = alike.length > FEW_FILES ? await sharedFormat(alike, files) : undefined;
    for (const path of alike) {
      found.set(path, format ? { path, format } : await identify(path, files));
      if (!format) onDone?.(1);
    }
    if (format) onDone?.(alike.length);
  }
  return paths.map((path) => found.get(path)!);
}

async function sharedFormat(paths: readonly string[], files: FileHost): Promise<Format | undefined> {
  const formats: Format[] = [];
  for (const path of spreadOver(paths, SAMPLES)) formats.push((await identify(path, files)).format);
  return BY_UTTERANCE.find((format) => formats.filter((own) => own === format).length >= SAMPLES - 1);
}

async function identify(path: string, files: FileHost): Promise<Surveyed> {
  try {
    return { path, format: formatOf(await sampleOf(await files.open(path))) };
  } catch (error) {
    if (error instanceof UserError) return { path, format: 'binary', fault: error.message };
    throw error;
  }
}
