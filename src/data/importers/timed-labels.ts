// Labels with times in CTM files, label tracks and TextGrids.
import { UserError } from '../../base/errors.ts';
import { getOrInsert } from '../../base/lists.ts';
import { type ByChannel, channelNumbers } from '../../formats/audio/channels.ts';
import { readLab } from '../../formats/htk/labels.ts';
import { readCtm, readLabelTrack, type TimedLabel } from '../../formats/spans.ts';
import { readTextGrid, type Tier } from '../../formats/textgrid.ts';
import { endingOf } from '../files/paths.ts';
import type { InputFile, Intake } from '../importer.ts';
import { recordingsByChannel } from './channels.ts';
import { OWN_RATE } from './options.ts';
import { addTimed, noteUnmatched, type Origin, originIndexOf } from './origins.ts';

export const TIMIT_RATE = 16_000;
/** The label files whose whole numbers count samples. */
export const SAMPLE_ENDINGS = ['.phn', '.wrd'];
/** One frame of 10 ms in HTK's units. As seconds it would be more than a day. */
const LEAST_TICKS = 100_000;

export async function importCtm(file: InputFile, intake: Intake): Promise<void> {
  const recordings = await intake.once(recordingsByChannel);
  const labelled: ByChannel<TimedLabel[]> = new Map();
  for (const [name, channels] of await readCtm(file)) {
    for (const [channel, labels] of channels) {
      const recording = recordings.get(name)?.get(channel) ?? name;
      getOrInsert(labelled, recording, () => new Map()).set(channel, labels);
    }
  }
  const served = originIndexOf(intake).pair(labelled.keys());
  const lost = [...labelled].find(([, channels]) => channels.size > 1);
  if (lost && served.size === 0 && intake.labelFiles === 1)
    throw unpairedChannels(file, lost[0], lost[1].keys());
  await noteUnmatched(intake, labelled.keys(), served);
  for (const [name, origin] of served) await addChannels(file, labelled.get(name)!, origin, intake);
}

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
