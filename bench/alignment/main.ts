// tsx bench/alignment/main.ts EXECUTABLE [FOLDER]
// The edges that `align` finds in Festival's speech, beside those of Kaldi's monophones. FOLDER keeps the models.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { memorySource } from '../../src/base/bytes.ts';
import { formatPercent } from '../../src/base/units.ts';
import { PAUSE } from '../../src/formats/alignments.ts';
import { readTextGrid } from '../../src/formats/textgrid.ts';
import { judge, printTable } from '../report.ts';
import { makeScratchFolder } from '../scratch.ts';
import { errorsOf, kaldiTimings, shareWithin } from './edges.ts';
import { type Timings, writeSpeech } from './speech.ts';

const [executable, folder = makeScratchFolder()] = process.argv.slice(2).map((path) => resolve(path));
const [data, text] = [join(folder, 'data'), join(folder, 'data/text')];
const [NEAR, CLOSE, LEAST_SHARE] = [0.05, 0.02, 0.9];

function nerv(...args: string[]): void {
  execFileSync(process.execPath, [executable, ...args, '--backend', 'wasm', '--threads', '1'], {
    stdio: ['ignore', 2, 2],
  });
}

/** Gives the first two utterances each other's text, as a real corpus has a few such faults. */
function swapTranscripts(): string[] {
  const [[a, ...first], [b, ...second], ...rest] = readFileSync(text, 'utf8')
    .split('\n')
    .map((line) => line.split(' '));
  writeFileSync(text, [[a, ...second], [b, ...first], ...rest].map((line) => line.join(' ')).join('\n'));
  return [a, b];
}

/** And the keys, the worst fit first. */
async function ours(units: string, keys: Iterable<string>): Promise<[Timings, string[]]> {
  const [model, out, report] = ['model', 'out', 'fit.csv'].map((name) => join(folder, `${units}-${name}`));
  const files = ['--feats', join(data, 'wav.scp'), '--labels', text];
  const lexicon = units === 'phones' ? ['--lexicon', join(folder, 'phones.dict')] : [];
  if (!existsSync(join(model, 'final.nerv')))
    nerv('train', 'recogniser', '--out', model, ...files, ...lexicon, '--speaker-from', 'none');
  rmSync(out, { recursive: true, force: true });
  nerv('align', model, ...files, '--out', out, '--report', report);
  const timings: Timings = new Map();
  for (const key of keys) {
    const [words, tokens] = await readTextGrid(memorySource(key, readFileSync(join(out, `${key}.TextGrid`))));
    const spoken = tokens.labels.filter(({ name }) => name !== PAUSE);
    const withPhones = words.labels.map((word) => ({
      ...word,
      phones: spoken.filter(({ start }) => start >= word.start && start < word.end),
    }));
    timings.set(key, withPhones);
  }
  const lines = readFileSync(report, 'utf8').split('\n').slice(1);
  return [timings, lines.map((line) => line.split(',')[0])];
}

function kaldi(units: string): Timings {
  const lexicon = join(folder, `${units}.dict`);
  const script = [join(import.meta.dirname, 'kaldi.sh'), data, lexicon, join(folder, `${units}-kaldi`)];
  return kaldiTimings(execFileSync('bash', script, { encoding: 'utf8' }), text, lexicon);
}

const all = writeSpeech(folder);
const swapped = swapTranscripts();
const truth = new Map([...all].filter(([key]) => key.includes('-test-')));
const rows: string[][] = [];
for (const units of ['phones', 'letters']) {
  const [found, worstFirst] = await ours(units, truth.keys());
  const [own, rival] = [found, kaldi(units)].map((timings) => errorsOf(truth, timings));
  const cells = ({ words, phones }: typeof own): string[] =>
    [words, phones].flatMap((errors) =>
      [CLOSE, NEAR].map((limit) =>
        errors === words || units === 'phones' ? formatPercent(shareWithin(errors, limit)) : '',
      ),
    );
  const least = Math.max(LEAST_SHARE, shareWithin(rival.words, NEAR));
  const targets = [
    judge('words within 50 ms, ≥ 90 % and ≥ Kaldi', shareWithin(own.words, NEAR) >= least),
    judge(
      'swapped texts fit worst',
      swapped.every((key) => worstFirst.slice(0, 2).includes(key)),
    ),
  ];
  rows.push(
    ['nerv-studio', units, ...cells(own), targets.join('; ')],
    ['Kaldi monophones', units, ...cells(rival), ''],
  );
}
printTable(
  'Alignment',
  'Edges within so many milliseconds of the true ones, in the test half of twelve minutes of synthetic speech.',
  ['aligner', 'units', 'words, 20', 'words, 50', 'phones, 20', 'phones, 50', 'targets'],
  rows,
);
