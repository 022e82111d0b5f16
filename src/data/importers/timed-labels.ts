import { unlessUserError, UserError } from '../../base/errors.ts';
import { type ByChannel, channelNumbers } from '../../formats/audio/channels.ts';
import { type LabelRecord, readLab, readMlf } from '../../formats/htk/labels.ts';
import { readCtm, readLabelTrack, type TimedLabel } from '../../formats/spans.ts';
import { readTextGrid, type Tier } from '../../formats/textgrid.ts';
import { formatOf } from '../files/format.ts';
import { baseName, endingOf, partsOf, tailsOf, withoutEnding } from '../files/paths.ts';
import type { Importer, InputFile, Intake } from '../importer.ts';
import { recordingsByChannel } from './channels.ts';
import { OWN_RATE } from './options.ts';
import { addTimed, noteUnmatched, type Origin, OriginIndex, originsOf } from './origins.ts';

/** Each is tried on every utterance. */
const MAX_PATTERNS = 1000;
export const TIMIT_RATE = 16_000;
/** The label files whose whole numbers count samples. */
export const SAMPLE_ENDINGS = ['.phn', '.wrd'];
/** One frame of 10 ms in HTK's units. As seconds it would be more than a day. */
const LEAST_TICKS = 100_000;

export const mlfLabels: Importer = {
  accepts: (file) => formatOf(file) === 'mlf',
  async read(file, intake) {
    const names: string[] = [];
    const searches: Search[] = [];
    for await (const { name, search } of readMlf(file)) {
      if (search) searches.push({ ...search, pattern: name });
      else names.push(name);
    }
    const origins = originsOf(intake.origins, intake.keys());
    const byPattern = takeByPattern(file, names, origins);
    const byName = new OriginIndex(origins).pair(
      names.filter((name) => !byPattern.has(name)).map(recordPath),
    );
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
  },
};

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

export const ctmLabels: Importer = {
  accepts: (file) => formatOf(file) === 'ctm',
  async read(file, intake) {
    const recordings = await recordingsByChannel(intake);
    const labelled: ByChannel<TimedLabel[]> = new Map();
    for (const [name, channels] of await readCtm(file)) {
      for (const [channel, labels] of channels) {
        const recording = recordings.get(name)?.get(channel) ?? name;
        labelled.set(recording, (labelled.get(recording) ?? new Map()).set(channel, labels));
      }
    }
    const served = intake.originIndex().pair(labelled.keys());
    const lost = [...labelled].find(([, channels]) => channels.size > 1);
    if (lost && served.size === 0 && intake.labelFiles === 1)
      throw unpairedChannels(file, lost[0], lost[1].keys());
    await noteUnmatched(intake, labelled.keys(), served);
    for (const [name, origin] of served) await addChannels(file, labelled.get(name)!, origin, intake);
  },
};

/** Where a recording has labels or utterances on several channels, each channel's labels go to its own utterances. */
async function addChannels(
  file: InputFile,
  channels: Map<string, TimedLabel[]>,
  origin: Origin,
  intake: Intake,
): Promise<void> {
  const used = new Set(origin.parts.map(({ channel }) => channel));
  if (channels.size === 1 && used.size === 1) return addTimed(intake, origin, [...channels.values()][0]);
  const numbers = channelNumbers(channels.keys());
  if (channels.size > 1 && (used.has(undefined) || numbers.size === 0))
    throw unpairedChannels(file, origin.name, channels.keys());
  for (const [name, labels] of channels) {
    const parts = origin.parts.filter(({ channel = 0 }) => channel === (numbers.get(name) ?? 0));
    await addTimed(intake, { ...origin, parts }, labels);
  }
}

function unpairedChannels(file: InputFile, name: string, channels: Iterable<string>): UserError {
  return new UserError(
    `${file.name} has labels for "${name}" on channels ${[...channels].join(' and ')}, and nothing says which ` +
      'utterances those are. Add a reco2file_and_channel file, or a channel to each line of the segments.',
  );
}

/** The label file of one recording: whole numbers are samples in TIMIT's files, and large ones are HTK's units. */
export async function addTrack(file: InputFile, origin: Origin, intake: Intake): Promise<void> {
  const labels = await readLabelTrack(file);
  const whole = labels.every(({ start, end }) => Number.isInteger(start) && Number.isInteger(end));
  if (whole && SAMPLE_ENDINGS.includes(endingOf(file.name))) {
    const { labelRate = OWN_RATE } = intake.frontEnd;
    const rate = labelRate === OWN_RATE ? (origin.sampleRate ?? TIMIT_RATE) : labelRate;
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

export async function addTextGrid(file: InputFile, origin: Origin, intake: Intake): Promise<void> {
  const { tier: wanted } = intake.frontEnd;
  const labels = labelsOfTier(await readTextGrid(file), wanted);
  if (labels) return addTimed(intake, origin, labels);
  const problem = `${file.name} does not have just one tier of intervals${wanted ? ` called "${wanted}"` : ''}. Mend it, or choose a “Tier”`;
  for (const { key } of origin.parts) intake.skip(key, problem);
}

/** Nothing unless just one tier fits. */
export function labelsOfTier(tiers: readonly Tier[], wanted?: string): TimedLabel[] | undefined {
  const fitting = tiers.filter(({ name }) => name === (wanted ?? name));
  return fitting.length === 1 ? fitting[0].labels : undefined;
}
