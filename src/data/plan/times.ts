// How timed labels are laid on frames: the frame period, the rate that times count, and the tier.
import { unlessUserError, UserError } from '../../base/errors.ts';
import { DEMO_PREFIX } from '../../base/host.ts';
import { sampleEvenly } from '../../base/lists.ts';
import { readAudioHeader } from '../../formats/audio/header.ts';

import { parseTime, readLabelTrack } from '../../formats/spans.ts';
import { decodeText } from '../../formats/text.ts';
import { readTextGrid } from '../../formats/textgrid.ts';
import type { Format } from '../files/format.ts';
import { endingOf, folderOf, withoutEnding } from '../files/paths.ts';
import type { RowFiles } from '../files/row-files.ts';
import { placeOf } from '../importers/columns.ts';
import { OWN_RATE } from '../importers/options.ts';
import { NameIndex } from '../importers/pairing.ts';
import { SAMPLE_ENDINGS, TIMIT_RATE } from '../importers/timed-labels.ts';
import { hertz } from './audio.ts';
import type { Planner } from './planner.ts';

/** The label files that are looked at, in each folder. */
const SAMPLED = 10;
const KALDI_PERIOD = 10;
export const FRAME_SHIFT = 'frame_shift';
/** These say how far apart their frames are. */
const TIMED_FEATURES: readonly Format[] = ['recording', 'htk'];
const TIMED_LABELS: readonly Format[] = ['mlf', 'ctm', 'track', 'textgrid'];

export function untimedFeatures({ leading }: Planner): RowFiles[] {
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

export function countsSamples({ format, paths }: RowFiles): boolean {
  return format === 'track' && SAMPLE_ENDINGS.includes(endingOf(paths[0]));
}

/** TIMIT's labels count samples, and are not made again when its recordings are resampled. */
export async function decideLabelRate(planner: Planner): Promise<void> {
  const labels = planner.labels.find(countsSamples);
  const recordings = planner.leading.find(({ format }) => format === 'recording');
  if (!labels || !recordings) return;
  const pathOf = new Map(recordings.paths.map((path) => [withoutEnding(path), path]));
  const fits: boolean[] = [];
  for (const [label, name] of sampleEvenly([...new NameIndex(pathOf.keys()).pair(labels.paths)], SAMPLED)) {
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
    for (const path of sampleEvenly(paths, SAMPLED))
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
