// The sample rate and the channel that features are made from.
import { unlessUserError } from '../../base/errors.ts';
import { groupBy, range, sampleEvenly } from '../../base/lists.ts';
import { formatCount } from '../../base/units.ts';
import { readAudioHeader } from '../../formats/audio/header.ts';
import { readObject } from '../../formats/kaldi/archive.ts';
import { readCmvnStatistics } from '../../formats/kaldi/cmvn.ts';
import { audioSchema } from '../audio/options.ts';
import { DEMO_AUDIO, DEMO_DATA, DEMO_STATISTICS } from '../demo.ts';
import type { Planner } from './planner.ts';

/** The recordings that are looked at, in each folder or list. */
const SAMPLED = 100;
/** Speech has little above 8 kHz. */
const HIGHEST_RATE = 16_000;

export const hertz = (rate: number | string): string => `${formatCount(Number(rate))} Hz`;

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
    for (const path of sampleEvenly(paths, SAMPLED)) {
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
