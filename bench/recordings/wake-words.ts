// Two phrases to be detected in a long stream of other speech and noise, beside PocketSphinx. The third is never trained on.
import { execFileSync } from 'node:child_process';
import { statSync, writeFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { joinedAll } from '../../src/base/matrix.ts';
import { Random } from '../../src/base/random.ts';
import { formatPercent } from '../../src/base/units.ts';
import { readModel } from '../../src/library/models.ts';
import { judge, printTable } from '../report.ts';
import { type Bench, levelOf, link, PROMPTS, recordingsIn, samplesAt, save, SHARED, train } from './tools.ts';

export const PHRASES = ['computer', 'jarvis', 'smart_mirror'];
const RATE = 16_000;
/** Of the loudest half second of every piece, before a random gain; and of the noise under it all. */
const [SPEECH_LEVEL, NOISE_LEVEL] = [2500, 250];
const [MOST_MISSED, MOST_ALARMS] = [0.1, 3];

interface Event {
  readonly label: string;
  readonly start: number;
  readonly end: number;
}
type Found = Event & { readonly score: number };

/** For `validation`, a fifth of the training clips stands in for the test clips, among other speech. */
export async function wakeWords(bench: Bench, stranger: string, validation: boolean): Promise<void> {
  const at = (name: string): string => join(bench.folder, stranger, name);
  const words = PHRASES.filter((phrase) => phrase !== stranger);
  const clipsOf = (set: string, phrase: string): string[] =>
    recordingsIn(join(SHARED, 'keywords', set, phrase));
  const isHeld = (_: string, i: number): boolean => validation && i % 5 === 0;
  const noises = recordingsIn(join(SHARED, 'keywords/noise'));
  const [unseenNoise] = noises.splice(validation ? 1 : 0, 1);
  const short = recordingsIn(join(PROMPTS, 'es_MX_f_Allison')).filter((path) => statSync(path).size < 80_000);
  const trained = {
    ...Object.fromEntries(
      words.map((word) => [word, clipsOf('train', word).filter((path, i) => !isHeld(path, i))]),
    ),
    _unknown_: [...recordingsIn(join(SHARED, 'an4/train')), ...short].filter((_, i) => i % 2 === 0),
    _background_noise_: noises,
  };
  for (const [label, paths] of Object.entries(trained))
    paths.forEach((path, i) => link(path, join(at('train'), label, `${i}${extname(path)}`)));
  const seconds = train(bench, 'keywords', at('model'), '--data', at('train'), '--sample-rate', String(RATE));

  const speech = validation
    ? [join(SHARED, 'an4/dev'), join(PROMPTS, 'fr_CA_f_June')]
    : [join(SHARED, 'an4/test'), join(PROMPTS, 'en_US_f_Allison'), join(PROMPTS, 'it_IT_m_Carlo')];
  const pieces = [
    ...words.flatMap((label) =>
      (validation ? clipsOf('train', label).filter(isHeld) : clipsOf('test', label)).map((path) => ({
        path,
        label,
      })),
    ),
    ...[...clipsOf(validation ? 'train' : 'test', stranger), ...speech.flatMap(recordingsIn)].map((path) => ({
      path,
      label: '',
    })),
  ];
  const { truth, hours } = await writeStream(at('stream.wav'), pieces, unseenNoise);
  const found = bench
    .nerv('detect', at('model'), at('stream.wav'), '--threshold', '0.05')
    .trim()
    .split('\n')
    .map((line) => {
      const [, , start, duration, label, score] = line.split(' ');
      return { label, start: Number(start), end: Number(start) + Number(duration), score: Number(score) };
    });
  const threshold = (await readModel(at('model'))).threshold!;
  const own = errorsOf(
    truth,
    found.filter(({ score }) => score >= threshold),
  );
  const rival = validation
    ? undefined
    : missesAt(own.alarms, truth, pocketSphinx(at('stream.wav'), words, at('phrases')));
  const allowed = Math.floor(MOST_ALARMS * hours);
  printTable(
    `Wake words, with ${stranger} as other speech`,
    `${truth.length} words in ${hours.toFixed(2)} hours. Training took ${seconds.toFixed(0)} s.`,
    ['detector', 'threshold', 'missed', 'false alarms an hour', 'target'],
    [
      [
        'nerv-studio',
        `${threshold}, as stored`,
        formatPercent(own.missed),
        (own.alarms / hours).toFixed(1),
        judge('≤ 10 % and ≤ 3', own.missed <= MOST_MISSED && own.alarms <= allowed),
      ],
      ['nerv-studio', 'the best for 3 an hour', formatPercent(missesAt(allowed, truth, found))],
      ...(rival === undefined
        ? []
        : [
            [
              'PocketSphinx',
              'the best for as many alarms',
              formatPercent(rival),
              '',
              judge('twice our misses', own.missed < rival / 2),
            ],
          ]),
    ],
  );
}

async function writeStream(
  path: string,
  pieces: readonly { path: string; label: string }[],
  noisePath: string,
): Promise<{ truth: Event[]; hours: number }> {
  const random = new Random(1, 'stream');
  const [parts, truth]: [Float32Array[], Event[]] = [[], []];
  let end = 0;
  for (const i of random.permutation(pieces.length)) {
    const samples = await samplesAt(pieces[i].path, RATE);
    const gain = (SPEECH_LEVEL * 10 ** (random.around(0, 6) / 20)) / Math.max(100, loudest(samples));
    const gap = new Float32Array(random.below(RATE / 2));
    parts.push(
      gap,
      samples.map((sample) => gain * sample),
    );
    const start = end + gap.length / RATE;
    end = start + samples.length / RATE;
    if (pieces[i].label) truth.push({ label: pieces[i].label, start, end });
  }
  const [stream, noise] = [joinedAll(parts), await samplesAt(noisePath, RATE)];
  const gain = NOISE_LEVEL / levelOf(noise);
  for (let i = 0; i < stream.length; i++) stream[i] += gain * noise[i % noise.length];
  save(path, stream, RATE);
  return { truth, hours: end / 3600 };
}

function loudest(samples: Float32Array): number {
  let most = 0;
  for (let at = 0; at < samples.length; at += RATE / 4)
    most = Math.max(most, levelOf(samples.subarray(at, at + RATE / 2)));
  return most;
}

/** A second detection of one word is a false alarm too. */
function errorsOf(truth: readonly Event[], found: readonly Event[]): { missed: number; alarms: number } {
  const hits = new Set(
    found.map(({ label, start, end }) =>
      truth.find((word) => word.label === label && start < word.end && end > word.start),
    ),
  );
  hits.delete(undefined);
  return { missed: 1 - hits.size / truth.length, alarms: found.length - hits.size };
}

/** With the threshold that misses least for so many false alarms. */
function missesAt(alarms: number, truth: readonly Event[], found: readonly Found[]): number {
  const ranked = found.toSorted((a, b) => b.score - a.score);
  let count = 0;
  while (count < ranked.length && errorsOf(truth, ranked.slice(0, count + 1)).alarms <= alarms) count++;
  return errorsOf(truth, ranked.slice(0, count)).missed;
}

/** It runs once, at a low threshold, and its detections are then ranked by their own scores. */
function pocketSphinx(stream: string, words: readonly string[], list: string): Found[] {
  writeFileSync(list, words.map((word) => `${word.replace('_', ' ')} /1e-30/\n`).join(''));
  const options = [
    '-infile',
    stream,
    '-kws',
    list,
    '-time',
    'yes',
    '-remove_silence',
    'no',
    '-logfn',
    '/dev/null',
  ];
  const lines = execFileSync('pocketsphinx_continuous', options, { encoding: 'utf8', maxBuffer: 1 << 28 });
  return Array.from(
    lines.matchAll(/^([a-z ]+?) +([\d.]+) ([\d.]+) ([\d.]+)$/gm),
    ([, label, start, end, score]) => ({
      label: label.replace(' ', '_'),
      start: Number(start),
      end: Number(end),
      score: Number(score),
    }),
  );
}
