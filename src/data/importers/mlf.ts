// HTK's master label files: records by name or by pattern, and folders to be searched for label files.
import { unlessUserError, UserError } from '../../base/errors.ts';
import { type LabelRecord, readLab, readMlf } from '../../formats/htk/labels.ts';
import { baseName, endingOf, partsOf, tailsOf, withoutEnding } from '../files/paths.ts';
import type { InputFile, Intake } from '../importer.ts';
import { addTimed, noteUnmatched, type Origin, OriginIndex, originsOf } from './origins.ts';

/** Each is tried on every utterance. */
const MAX_PATTERNS = 1000;

export async function importMlf(file: InputFile, intake: Intake): Promise<void> {
  const names: string[] = [];
  const searches: Search[] = [];
  for await (const { name, search } of readMlf(file)) {
    if (search) searches.push({ ...search, pattern: name });
    else names.push(name);
  }
  const origins = originsOf(intake);
  const byPattern = takeByPattern(file, names, origins);
  const byName = new OriginIndex(origins).pair(names.filter((name) => !byPattern.has(name)).map(recordPath));
  await noteUnmatched(
    intake,
    names.filter((name) => !byPattern.has(name) && !byName.has(recordPath(name))),
  );
  for (const { name } of byName.values()) origins.delete(name);
  for await (const { name, labels, search } of readMlf(file)) {
    if (search) continue;
    const named = take(byName, recordPath(name));
    for (const origin of named ? [named] : (take(byPattern, name) ?? []))
      await addTimed(intake, origin, labels());
  }
  if (searches.length > 0) await addSearched(file, searches, origins.values(), intake);
}

type Search = NonNullable<LabelRecord['search']> & { readonly pattern: string };

/** Each utterance gets the first label file that is there, in the folders whose patterns it fits. */
async function addSearched(
  mlf: InputFile,
  searches: Search[],
  origins: Iterable<Origin>,
  intake: Intake,
): Promise<void> {
  let [sought, found] = [0, 0];
  for (const origin of origins) {
    for (const search of searches.filter(({ pattern }) => fits(withoutEnding(pattern), `/${origin.name}`))) {
      sought++;
      const file = await labelFileOf(origin, search, mlf, intake);
      if (!file) continue;
      found++;
      await addTimed(intake, origin, await readLab(file));
      break;
    }
  }
  if (sought > 0 && found === 0) {
    throw new UserError(
      `${mlf.name} leads to label files in ${searches[0].folder}, but none is there for these utterances. ` +
        'Add that folder, or mend its path.',
    );
  }
}

async function labelFileOf(
  { name }: Origin,
  { pattern, folder, deep }: Search,
  mlf: InputFile,
  intake: Intake,
): Promise<InputFile | undefined> {
  const tails = tailsOf(`${deep ? name : baseName(name)}${endingOf(pattern) || '.lab'}`);
  const last = partsOf(folder.replaceAll('\\', '/'))
    .filter((part) => part !== '..')
    .slice(-1);
  for (const tail of tails) {
    const file = await intake.openListed(`${folder}/${tail}`, mlf).catch(unlessUserError);
    // A list's file may be found by its bare name, but here that could be another speaker's.
    if (file && tails.some((own) => `/${file.name}`.endsWith(['', ...last, own].join('/')))) return file;
  }
  return undefined;
}

/** Of two records with one name, the first is used. */
function take<T>(served: Map<string, T>, name: string): T | undefined {
  const value = served.get(name);
  served.delete(name);
  return value;
}

/** A record's name without the star that stands for any folder. */
export function recordPath(name: string): string {
  return name.replace(/^\*\/?(?=[^.])/, '');
}

/** Takes out of `origins` those that each name with wildcards fits. As in TNet, a pattern beats a plain name. */
function takeByPattern(
  file: InputFile,
  names: string[],
  origins: Map<string, Origin>,
): Map<string, Origin[]> {
  const isPattern = (name: string): boolean => /[*?]/.test(baseName(recordPath(name)));
  const patterns = [...new Set(names.filter(isPattern))];
  if (patterns.length > MAX_PATTERNS) {
    throw new UserError(
      `${file.name} has more than ${MAX_PATTERNS} names with wildcards. Name each utterance.`,
    );
  }
  const served = new Map<string, Origin[]>(patterns.map((pattern) => [pattern, []]));
  for (const [name, origin] of patterns.length > 0 ? origins : []) {
    const pattern = patterns.find((candidate) => fits(withoutEnding(candidate), `/${name}`));
    if (pattern === undefined) continue;
    served.get(pattern)!.push(origin);
    origins.delete(name);
  }
  return served;
}

/** Wildcard matching that backtracks only to the last star, and so never takes exponential time. */
function fits(pattern: string, text: string): boolean {
  let [p, t, star, resume] = [0, 0, -1, 0];
  while (t < text.length) {
    if (pattern[p] === '*') [star, resume] = [p++, t];
    else if (pattern[p] === '?' || pattern[p] === text[t]) [p, t] = [p + 1, t + 1];
    else if (star < 0) return false;
    else [p, t] = [star + 1, ++resume];
  }
  return /^\**$/.test(pattern.slice(p));
}
