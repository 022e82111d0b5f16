// The `keywords` preset on FSDD's recordings: each speaker left out in turn, and one speaker's ten takes.
import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { groupBy, sum } from '../../src/base/lists.ts';
import { Random } from '../../src/base/random.ts';
import { formatPercent } from '../../src/base/units.ts';
import { judge, printTable } from '../report.ts';
import { type Bench, levelOf, link, recordingsIn, samplesAt, save, SHARED, train } from './tools.ts';

const RATE = 8000;
const SNR = 10;
/** The takes below this are FSDD's test set, and had no part in choosing the preset's settings. */
const TEST_TAKES = 5;

export async function digits(bench: Bench): Promise<void> {
  const { folder } = bench;
  const all = join(folder, 'all');
  mkdirSync(all, { recursive: true });
  execFileSync('tar', ['-xzf', join(SHARED, 'fsdd/wav_takes_05-29.tar.gz'), '-C', all]);
  const clips = [...recordingsIn(all), ...recordingsIn(join(SHARED, 'fsdd/wav'))].map((path) => {
    const [digit, speaker, take] = basename(path, '.wav').split('_');
    return { path, speaker, take: Number(take), place: join(digit, basename(path)) };
  });
  const noises = await Promise.all(
    recordingsIn(join(SHARED, 'keywords/noise')).map((path) => samplesAt(path, RATE)),
  );
  const random = new Random(1, 'noise');

  const figures: [string, number[], number][] = [];
  for (const [speaker, own] of groupBy(clips, (clip) => clip.speaker)) {
    const at = (...parts: string[]): string => join(folder, speaker, ...parts);
    for (const { path, place } of clips.filter((clip) => clip.speaker !== speaker))
      link(path, at('others', place));
    for (const { path, place, take } of own) {
      for (const set of ['clean', take < 10 ? 'ten' : 'rest', ...(take < TEST_TAKES ? ['test'] : [])])
        link(path, at(set, place));
      const [speech, source] = [await samplesAt(path, RATE), noises[random.below(noises.length)]];
      const noise = source.subarray(random.below(source.length - speech.length)).subarray(0, speech.length);
      const gain = (levelOf(speech) / levelOf(noise)) * 10 ** (-SNR / 20);
      save(
        at('noisy', place),
        speech.map((sample, i) => sample + gain * noise[i]),
        RATE,
      );
    }
    const accuracy = (model: string, set: string): number =>
      JSON.parse(bench.nerv('evaluate', at(model), '--feats', at(set), '--json')).utteranceAccuracy;
    const seconds = train(bench, 'keywords', at('model'), '--data', at('others'));
    const unseen = ['clean', 'test', 'noisy'].map((set) => accuracy('model', set));
    train(bench, 'keywords', at('own'), '--data', at('ten'));
    figures.push([speaker, [...unseen, accuracy('own', 'rest')], seconds]);
    console.error(figures.at(-1)!.join(' '));
  }

  const [clean, test, noisy, ten] = [0, 1, 2, 3].map(
    (i) => sum(figures.map(([, own]) => own[i])) / figures.length,
  );
  const slowest = Math.max(...figures.map(([, , seconds]) => seconds));
  printTable(
    'Spoken digits',
    `Words that are right for a speaker who was left out, and for the other takes of a speaker who gave ten. The noise is at ${SNR} dB.`,
    ['speaker', 'left out', 'takes 0 to 4 alone', 'in noise', 'from ten takes', 'seconds to train'],
    [
      ...figures.map(([speaker, own, seconds]) => [
        speaker,
        ...own.map((share) => formatPercent(share)),
        seconds.toFixed(0),
      ]),
      ['mean', ...[clean, test, noisy, ten].map((share) => formatPercent(share))],
      [
        'target',
        judge('≥ 92 %', clean >= 0.92),
        '',
        judge('5 points less', clean - noisy <= 0.05),
        judge('≥ 95 %', ten >= 0.95),
        judge('≤ 60', slowest <= 60),
      ],
    ],
  );
}
