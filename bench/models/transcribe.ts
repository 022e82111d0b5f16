import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { range } from '../../src/base/lists.ts';
import { Random } from '../../src/base/random.ts';
import { formatCount } from '../../src/base/units.ts';
import { recordingOf } from '../files/corpus.ts';
import { printTable } from '../report.ts';
import { type Trial, withPeak } from './trial.ts';

const TARGET_SPEED = 100;
const [LM_WORDS, LM_BIGRAMS_EACH] = [200_000, 10];
const ONE_THREAD = ['--backend=wasm', '--threads=1'];

/** The recogniser is trained for a moment only. Its doubts make the search work harder than a good one's would. */
export async function transcribe({ folder, run }: Trial): Promise<void> {
  const [model, lm, wav] = ['run', 'lm.arpa', 'long.wav'].map((name) => join(folder, name));
  const data = Object.entries({ feats: 'opus', labels: 'text', segments: 'segments' });
  const flags = data.map(([flag, ending]) => `--${flag}=demo:an4/train.${ending}`);
  run('train', 'recogniser', '--out', model, '--epochs=2', '--sample-rate=16000', '--backend=wasm', ...flags);
  writeFileSync(lm, randomBigrams());
  const rows: string[][] = [];
  const searches = {
    'known words': [],
    'open vocabulary': ['--open-vocabulary'],
    'large ARPA model': ['--lm', lm],
  };
  for (const minutes of [6, 60]) {
    writeFileSync(wav, recordingOf(60 * minutes));
    for (const [search, options] of Object.entries(searches)) {
      const measured = run('transcribe', model, wav, '--out=/dev/null', ...ONE_THREAD, ...options);
      const speed = (60 * minutes) / measured.processorSeconds;
      if (minutes === 60 && speed < TARGET_SPEED) process.exitCode = 1;
      rows.push([String(minutes), search, withPeak(measured), formatCount(speed)]);
    }
  }
  printTable(
    'Transcribing one recording',
    `Processor seconds on one thread, and peak memory. The target for an hour is ${TARGET_SPEED} times real time. ` +
      `The ARPA model has ${formatCount(LM_WORDS)} words and ${formatCount(LM_WORDS * LM_BIGRAMS_EACH)} bigrams.`,
    ['minutes', 'search', 'transcribe', 'times real time'],
    rows,
  );
}

function randomBigrams(): string {
  const random = new Random(1, 'words');
  const unique = new Set<string>();
  while (unique.size < LM_WORDS)
    unique.add(String.fromCharCode(...range(2 + random.below(8)).map(() => 97 + random.below(26))));
  const words = [...unique];
  const followers = (i: number): string[] =>
    range(LM_BIGRAMS_EACH, i).map((next) => words[(7919 * next) % LM_WORDS]);
  return [
    `\\data\\\nngram 1=${LM_WORDS}\nngram 2=${LM_WORDS * LM_BIGRAMS_EACH}\n\\1-grams:`,
    ...words.map((word) => `${-1 - word.length / 2} ${word} -0.3`),
    '\\2-grams:',
    ...words.flatMap((word, i) => followers(i).map((next) => `-1.5 ${word} ${next}`)),
    '\\end\\\n',
  ].join('\n');
}
