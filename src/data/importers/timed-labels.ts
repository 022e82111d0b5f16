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
    const served = originsByRecord(file, names, originsOf(intake));
    await noteUnmatched(intake, names, served);
    for await (const { name, labels } of readMlf(file)) {
      for (const origin of served.get(name) ?? []) await addTimed(intake, origin, labels());
      // The first of two equal names wins.
      served.delete(name);
    }
  },
};

/** A record's name without the star that stands for any folder. */
export function recordPath(name: string): string {
  return name.replace(/^\*\/?(?=[^.])/, '');
}

/** As in TNet, a pattern beats a plain name. */
function originsByRecord(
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
  const paired = originsByLabel(origins, names.filter((name) => !served.has(name)).map(recordPath));
  for (const name of names) {
    const origin = served.has(name) ? undefined : paired.get(recordPath(name));
    if (origin) served.set(name, [origin]);
    paired.delete(recordPath(name));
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
