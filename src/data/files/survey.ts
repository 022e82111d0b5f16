// Finds the formats of many files while opening few.
import { unlessUserError, UserError } from '../../base/errors.ts';
import type { FileHost } from '../../base/host.ts';
import { groupsOf, sampleEvenly } from '../../base/lists.ts';
import { type Format, formatOf } from './format.ts';
import { endingOf, partsOf } from './paths.ts';
import { sampleOf } from './sample.ts';
import { isProse, namedAfterRecordings } from './sidecars.ts';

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
  'transcripts',
];

export interface Surveyed {
  readonly path: string;
  readonly format: Format;
  /** Why it could not be read. */
  readonly fault?: string;
}

/** `onDone` hears how many more files have been dealt with. Text files may be named after recordings elsewhere, whose `stems` are given. */
export async function survey(
  paths: readonly string[],
  files: FileHost,
  onDone?: (count: number) => void,
  stems?: ReadonlySet<string>,
): Promise<Surveyed[]> {
  const found = new Map<string, Surveyed>();
  for (const named of namedAfterRecordings(paths, stems)) {
    if (!(await areProse(named, files))) continue;
    for (const path of named) found.set(path, { path, format: 'sidecar' });
    onDone?.(named.length);
  }
  const others = found.size > 0 ? paths.filter((path) => !found.has(path)) : paths;
  for (const alike of groupsOf(others, (path) => `${partsOf(path).length}${endingOf(path)}`)) {
    const format = alike.length > FEW_FILES ? await sharedFormat(alike, files) : undefined;
    for (const path of alike) {
      found.set(path, format ? { path, format } : await identify(path, files));
      if (!format) onDone?.(1);
    }
    if (format) onDone?.(alike.length);
  }
  return paths.map((path) => found.get(path)!);
}

async function areProse(paths: readonly string[], files: FileHost): Promise<boolean> {
  let balance = 0;
  for (const path of sampleEvenly(paths, SAMPLES))
    balance += (await files.open(path).then(sampleOf).then(isProse, unlessUserError)) ? 1 : -1;
  return balance > 0;
}

async function sharedFormat(paths: readonly string[], files: FileHost): Promise<Format | undefined> {
  const formats: Format[] = [];
  for (const path of sampleEvenly(paths, SAMPLES)) formats.push((await identify(path, files)).format);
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
