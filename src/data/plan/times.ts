// The rates and periods by which sound, frames and timed labels are laid side by side.
import { unlessUserError, UserError } from '../../base/errors.ts';
import { DEMO_PREFIX } from '../../base/host.ts';
import { groupBy, range } from '../../base/lists.ts';
import { formatCount } from '../../base/units.ts';
import { readAudioHeader } from '../../formats/audio/header.ts';

import { readObject } from '../../formats/kaldi/archive.ts';
import { readCmvnStatistics } from '../../formats/kaldi/cmvn.ts';
import { parseTime, readLabelTrack } from '../../formats/spans.ts';
import { decodeText } from '../../formats/text.ts';
import { readTextGrid } from '../../formats/textgrid.ts';
import { audioSchema } from '../audio/options.ts';
import { DEMO_AUDIO, DEMO_DATA, DEMO_STATISTICS } from '../demo.ts';
import type { Format } from '../files/format.ts';
import { endingOf, folderOf, withoutEnding } from '../files/paths.ts';
import type { Reach } from '../files/reach.ts';
import { spreadOver } from '../files/survey.ts';
import { placeOf } from '../importers/columns.ts';
import { OWN_RATE } from '../importers/options.ts';
import { NameIndex } from '../importers/pairing.ts';
import { SAMPLE_ENDINGS, TIMIT_RATE } from '../importers/timed-labels.ts';
import type { Planner } from './planner.ts';

/** The files that are looked at, in each folder or list. */
const SAMPLED = 100;
/** Speech has little above 8 kHz. */
const HIGHEST_RATE = 16_000;
const KALDI_PERIOD = 10;
export const FRAME_SHIFT = 'frame_shift';
/** These say how far apart their frames are. */
const TIMED_FEATURES: readonly Format[] = ['recording', 'htk'];
const TIMED_LABELS: readonly Format[] = ['mlf', 'ctm', 'track', 'textgrid'];

const hertz = (rate: number | string): string => `${formatCount(Number(rate))} Hz`;

export function isDemo({ leading }: Planner): boolean {
  return leading.some(({ row }) => row.path === DEMO_DATA.files[0].path);
}

export async function decideAudio(planner: Planner, resumed: boolean): Promise<void> {
  const { frontEnd, inputs } = planner;
  if (isDemo(planner) && frontEnd.audio?.sampleRate === undefined) {
    // Set here and not in the demo's project, so that it cannot pass to data that replaces the demo.
    const { mean } = await readObject(await inputs.open(DEMO_STATISTICS), readCmvnStatistics);
    planner.frontEnd = {
      ...frontEnd,
      audio: audioSchema.parse({ ...DEMO_AUDIO, channel: 'mean', mean: [...mean] }),
    };
  }
  const all = planner.leading.filter(({ format }) => format === 'recording');
  // Clips that were recorded in the page follow the files that they join.
  const recordings = all.every(({ row }) => row.label) ? all : all.filter(({ row }) => !row.label);
  if (recordings.length === 0) return;
  const headers: { sampleRate: number; channels: number }[] = [];
  for (const { paths, open } of recordings) {
    for (const path of spreadOver(paths, SAMPLED)) {
      // The importer reports a recording that cannot be read.
      const header = await open(path).then(readAudioHeader).catch(unlessUserError);
      if (header) headers.push(header);
    }
  }
  decideSampleRate(
    planner,
    headers.map(({ sampleRate }) => Math.min(HIGHEST_RATE, sampleRate)),
    resumed,
  );
  decideChannel(
    planner,
    Math.max(1, ...headers.map(({ channels }) => channels)),
    recordings.some(({ list }) => list === 'kaldi'),
  );
}

function decideChannel(planner: Planner, channels: number, isKaldi: boolean): void {
  const convention = isKaldi
    ? { value: 0, reason: 'as in Kaldi' }
    : { value: 'mean', reason: 'nothing chooses one' };
  if (channels === 1)
    return planner.set(['audio', 'channel'], planner.frontEnd.audio?.channel ?? convention.value);
  planner.decide({
    path: ['audio', 'channel'],
    title: 'Channel',
    text: 'Which channel is used, where no list, segment or label names one?',
    choices: [
      { value: 'mean', label: 'the mean of all' },
      ...range(channels).map((value) => ({ value, label: `channel ${value}` })),
    ],
    convention,
  });
}

function decideSampleRate(planner: Planner, rates: readonly number[], resumed: boolean): void {
  const found = [...groupBy(rates, (rate) => rate)].sort((a, b) => b[1].length - a[1].length);
  const rate = Math.min(HIGHEST_RATE, ...found.map(([value]) => value));
  const reason = rate < HIGHEST_RATE ? 'the recordings’ own' : 'enough for speech';
  planner.decide({
    path: ['audio', 'sampleRate'],
    title: 'Sample rate',
    text:
      'The recordings differ in their sample rate. A lower rate discards sound, and a higher one lets the network ' +
      'tell the recordings apart by what they lack. Which is the model to have?',
    choices: found.map(([value, { length }]) => ({
      value,
      label:
        hertz(value) +
        (found.length > 1 ? `, as ${length} of ${rates.length} that were looked at allow` : ''),
    })),
    convention: found.length > 1 && !resumed ? undefined : { value: rate, reason },
    labelOf: hertz,
  });
}

export function untimedFeatures({ leading }: Planner): Reach[] {
  return leading.filter(({ format }) => !TIMED_FEATURES.includes(format));
}

export function hasTimedLabels(planner: Planner): boolean {
  return (
    planner.labels.some(({ format }) => TIMED_LABELS.includes(format)) ||
    planner.tablesWith('start').length > 0
  );
}

/** Kaldi keeps it beside the features, if anywhere. */
export async function decideFramePeriod(planner: Planner): Promise<void> {
  const [features] = untimedFeatures(planner);
  // The demo has no such file, and looking for one would be a request to the server.
  if (!features || features.row.path.startsWith(DEMO_PREFIX)) return;
  const path = folderOf(features.row.path) + FRAME_SHIFT;
  const file = await planner.inputs.open(path).catch(unlessUserError);
  const stated = file && Number((1000 * parseTime(decodeText(file.head).trim())).toPrecision(9));
  if (file && !stated)
    throw new UserError(`${path} should hold the seconds between frames, such as 0.01. Mend it.`);
  if (!stated && !hasTimedLabels(planner) && planner.frontEnd.framePeriod === undefined) return;
  const value = stated ?? KALDI_PERIOD;
  planner.decide({
    path: ['framePeriod'],
    title: 'Frame period',
    text: 'How far apart are the frames?',
    choices: [],
    convention: {
      value,
      reason: stated ? `as ${path} says` : 'Kaldi’s default',
      implied: value === KALDI_PERIOD,
    },
    labelOf: (period) => `${period} ms`,
  });
}

export function countsSamples({ format, paths }: Reach): boolean {
  return format === 'track' && SAMPLE_ENDINGS.includes(endingOf(paths[0]));
}

/** TIMIT's labels count samples, and are not made again when its recordings are resampled. */
export async function decideLabelRate(planner: Planner): Promise<void> {
  const labels = planner.labels.find(countsSamples);
  const recordings = planner.leading.find(({ format }) => format === 'recording');
  if (!labels || !recordings) return;
  const pathOf = new Map(recordings.paths.map((path) => [withoutEnding(path), path]));
  const fits: boolean[] = [];
  for (const [label, name] of spreadOver(
    [...new NameIndex(pathOf.keys()).pair(labels.paths)],
    SAMPLED / 10,
  )) {
    const header = await recordings.open(pathOf.get(name)!).then(readAudioHeader).catch(unlessUserError);
    const end = (await readLabelTrack(await labels.open(label))).at(-1)?.end;
    if (!header?.samples || !end || !Number.isInteger(end)) continue;
    const seconds = header.samples / header.sampleRate;
    const misfit = (rate: number): number => Math.abs(Math.log(end / rate / seconds));
    fits.push(misfit(header.sampleRate) <= misfit(TIMIT_RATE));
  }
  if (fits.length === 0) return;
  planner.decide({
    path: ['labelRate'],
    title: 'Label times',
    text: `${labels.row.path} fits the recordings' lengths better at ${hertz(TIMIT_RATE)} than at their own rate. At what rate does it count samples?`,
    choices: [
      { value: TIMIT_RATE, label: `samples at ${hertz(TIMIT_RATE)}` },
      { value: OWN_RATE, label: 'samples at each recording’s own rate' },
    ],
    convention: fits.includes(false)
      ? undefined
      : { value: OWN_RATE, reason: 'that fits their lengths', implied: true },
    labelOf: (value) => `samples at ${hertz(value)}`,
  });
}

/** Of a sample of the label files. */
export async function tiersOf(planner: Planner): Promise<string[]> {
  const tiers = new Set<string>();
  for (const { paths, open } of planner.labels.filter(({ format }) => format === 'textgrid')) {
    for (const path of spreadOver(paths, SAMPLED / 10))
      for (const { name } of await readTextGrid(await open(path))) tiers.add(name);
  }
  for (const { table, columns } of planner.tablesWith('tier', 'labels'))
    for (const name of (await table.read([placeOf(columns, 'tier')])).texts[0]!) tiers.add(name);
  return [...tiers];
}

export function isPhoneTier(name: string): boolean {
  return /(^|[\W_])(phone(me)?|letter|state)s?$/i.test(name);
}

export async function decideTier(planner: Planner): Promise<void> {
  const tiers = await planner.once(tiersOf);
  if (tiers.length === 0) return;
  const worded = planner.frontEnd.text ? tiers.filter((tier) => !isPhoneTier(tier)) : [];
  const ofWords = worded.length === 1 ? { value: worded[0], reason: 'the others have no words' } : undefined;
  planner.decide({
    path: ['tier'],
    title: 'Tier',
    text: 'The labels have several tiers. Which is to be learnt?',
    choices: tiers.map((value) => ({ value, label: value })),
    convention: tiers.length > 1 ? ofWords : { value: tiers[0], reason: 'the only one', implied: true },
  });
}
