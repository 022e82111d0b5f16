import { UserError } from '../../base/errors.ts';
import { readLab, readMlf } from '../../formats/htk/labels.ts';
import { readCtm, readLabelTrack, type TimedLabel } from '../../formats/spans.ts';
import { formatOf } from '../files/format.ts';
import { baseName, endingOf, withoutEnding } from '../files/paths.ts';
import type { Importer, InputFile, Intake } from '../importer.ts';
import { addTimed, noteUnmatched, type Origin, originsByLabel, originsOf } from './origins.ts';

/** Each is tried on every utterance. */
const MAX_PATTERNS = 1000;
const TIMIT_RATE = 16_000;
/** One frame of 10 ms in HTK's units. As seconds it would be more than a day. */
const LEAST_TICKS = 100_000;

export const mlfLabels: Importer = {
  accepts: (file) => formatOf(file) === 'mlf',
  async read(file, intake) {
    const names: string[] = [];
    for await (const { name } of readMlf(file)) names.push(name);
    const origins = originsOf(intake);
    const byPattern = takeByPattern(file, names, origins);
    const byName = originsByLabel(origins, names.filter((name) => !byPattern.has(name)).map(recordPath));
    await noteUnmatched(
      intake,
      names.filter((name) => !byPattern.has(name) && !byName.has(recordPath(name))),
    );
    for await (const { name, labels } of readMlf(file)) {
      const named = take(byName, recordPath(name));
      for (const origin of named ? [named] : (take(byPattern, name) ?? []))
        await addTimed(intake, origin, labels());
    }
  },
};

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

export const ctmLabels: Importer = {
  accepts: (file) => formatOf(file) === 'ctm',
  async read(file, intake) {
    const recordings = await readCtm(file);
    const served = originsByLabel(originsOf(intake), recordings.keys());
    await noteUnmatched(intake, recordings.keys(), served);
    for (const [name, origin] of served) await addTimed(intake, origin, recordings.get(name)!);
  },
};

/** The label file of one recording: whole numbers are samples in TIMIT's files, and large ones are HTK's units. */
export async function addTrack(file: InputFile, origin: Origin, intake: Intake): Promise<void> {
  const labels = await readLabelTrack(file);
  const whole = labels.every(({ start, end }) => Number.isInteger(start) && Number.isInteger(end));
  if (whole && ['.phn', '.wrd'].includes(endingOf(file.name))) {
    const rate = origin.sampleRate ?? TIMIT_RATE;
    const inSeconds = ({ start, end, name }: TimedLabel): TimedLabel => ({
      start: start / rate,
      end: end / rate,
      name,
    });
    return addTimed(intake, origin, labels.map(inSeconds));
  }
  const inTicks = whole && labels.some(({ end }) => end >= LEAST_TICKS);
  return addTimed(intake, origin, inTicks ? await readLab(file) : labels);
}
