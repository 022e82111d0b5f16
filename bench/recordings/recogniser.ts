// The `recogniser` preset at its defaults: on AN4, on five minutes of it, and on Debian's Spanish prompts.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { formatPercent } from '../../src/base/units.ts';
import { judge, printTable } from '../report.ts';
import { type Bench, PROMPTS, SHARED, train } from './tools.ts';

const MOST_ERRORS = 0.059;
const COLUMNS = ['run', 'seconds to train', 'words, dev', 'letters, dev', 'words, test', 'letters, test'];

const flagsOf = (set: string, prefix = ''): string[] => [
  `--${prefix}feats`,
  join(SHARED, 'an4', set, 'wav.scp'),
  `--${prefix}labels`,
  join(SHARED, 'an4', set, 'text'),
];

function errorRates(bench: Bench, model: string, flags: readonly string[]): number[] {
  const { wordErrorRate, tokenErrorRate } = JSON.parse(bench.nerv('evaluate', model, ...flags, '--json'));
  return [wordErrorRate, tokenErrorRate];
}

function rowOf(bench: Bench, name: string, flags: readonly string[]): [cells: string[], testErrors: number] {
  const model = join(bench.folder, name.replaceAll(' ', '-'));
  const seconds = train(bench, 'recogniser', model, ...flags, ...flagsOf('dev', 'cv-'));
  const rates = ['dev', 'test'].flatMap((set) => errorRates(bench, model, flagsOf(set)));
  return [[name, seconds.toFixed(0), ...rates.map((rate) => formatPercent(rate))], rates[2]];
}

export function an4(bench: Bench, seeds: readonly string[]): void {
  const rows = seeds.map((seed) => {
    const [cells, errors] = rowOf(bench, `seed ${seed}`, [...flagsOf('train'), '--seed', seed]);
    return [...cells, judge('≤ 5.9 %', errors <= MOST_ERRORS)];
  });
  printTable(
    'AN4',
    'Error rates with the search over the training words, and no lexicon.',
    [...COLUMNS, 'target'],
    rows,
  );
}

/** Every eighth utterance. */
export function fiveMinutes(bench: Bench): void {
  const [list, audio] = [join(bench.folder, 'wav.scp'), join(SHARED, 'an4/train')];
  const lines = readFileSync(join(audio, 'wav.scp'), 'utf8')
    .split('\n')
    .filter((_, i) => i % 8 === 0);
  writeFileSync(list, lines.map((line) => line.replace(' ', ` ${audio}/`)).join('\n'));
  const [cells] = rowOf(bench, 'five minutes', ['--feats', list, '--labels', join(audio, 'text')]);
  printTable('Five minutes of AN4', 'Error rates.', COLUMNS, [cells]);
}

export function spanish(bench: Bench): void {
  const model = join(bench.folder, 'spanish');
  const text = '/usr/share/doc/asterisk-core-sounds-es/core-sounds-es.txt.gz';
  const seconds = train(
    bench,
    'recogniser',
    model,
    '--data',
    join(PROMPTS, 'es_MX_f_Allison'),
    '--data',
    text,
  );
  const last = JSON.parse(readFileSync(join(model, 'metrics.jsonl'), 'utf8').trim().split('\n').at(-1)!);
  const cells = [String(last.epoch), seconds.toFixed(0), formatPercent(last.cvTokenErrorRate)];
  printTable(
    'Spanish prompts',
    'One speaker at 8 kHz. Greedy, on the tenth that is split off.',
    ['epochs', 'seconds to train', 'letter errors'],
    [cells],
  );
}
