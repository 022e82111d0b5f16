// tsx bench/files/main.ts --help
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { program } from 'commander';
import { sum } from '../../src/base/lists.ts';
import { counted, formatBytes, formatCount } from '../../src/base/units.ts';
import { judge, printTable } from '../report.ts';
import { makeScratchFolder } from '../scratch.ts';
import { LOG_PEAK, type Measured, measureProgram, peakBytesIn } from '../time-program.ts';
import { type Utterance, utterancesOf } from './corpus.ts';
import { INPUTS, NEEDS } from './inputs.ts';
import { type Job, LONG_JOBS, SHORT_JOBS, USUAL_JOBS } from './jobs.ts';

const SHAPES = [
  { name: 'usual', jobs: USUAL_JOBS, sizeAt: (scale: number) => [400 * scale, 250] },
  { name: 'short', jobs: SHORT_JOBS, sizeAt: (scale: number) => [20_000 * scale, 5] },
  { name: 'long', jobs: LONG_JOBS, sizeAt: (scale: number) => [1, 120_000 * scale] },
];
const GROWTH = 10;
const OUR_COMMANDS = ['copy-feats', 'get-weighted-egs', 'train'];

const options = program
  .description('Times each reader and writer and the data check, at a usual size and ten times that.')
  .option('--executable <path>', 'the built main.js', join(import.meta.dirname, '../../dist/cli/main.js'))
  .option('--only <pattern>', 'the jobs to run, as in "short check"', '')
  .option('--keep <folder>', 'leave the inputs there, to profile with or use again')
  .parse()
  .opts<{ executable: string; only: string; keep?: string }>();
const executable = resolve(options.executable);

function run(line: string): Measured {
  const words = line.split(' ');
  const ours = OUR_COMMANDS.includes(words[0]) ? [process.execPath, ...LOG_PEAK, executable] : [];
  const measured = measureProgram(...ours, ...words);
  if (!measured.succeeded) throw new Error(`${line} failed:\n${measured.log}`);
  return measured;
}

async function makeInputs(line: string, utterances: readonly Utterance[], but?: string): Promise<void> {
  for (const word of line.split(' ')) {
    const name = word.replace(/^(ark|scp):/, '');
    if (name === but || !Object.hasOwn(INPUTS, name) || existsSync(name)) continue;
    const maker = INPUTS[name];
    await makeInputs(typeof maker === 'string' ? maker : (NEEDS[name] ?? ''), utterances, name);
    await (typeof maker === 'string' ? run(maker) : maker(name, utterances));
  }
}

async function measure(job: Job, folder: string, utterances: readonly Utterance[]): Promise<Measured> {
  mkdirSync(folder, { recursive: true });
  process.chdir(folder);
  await makeInputs(job.ours, utterances);
  try {
    return run(job.ours);
  } finally {
    rmSync('out', { recursive: true, force: true });
  }
}

async function rowOf(job: Job, folder: string, sizes: Utterance[][]): Promise<string[]> {
  const usual = await measure(job, `${folder}-1`, sizes[0]);
  const large = await measure(job, `${folder}-${GROWTH}`, sizes[1]);
  const kaldi = job.kaldi ? measureProgram('sh', '-c', job.kaldi) : undefined;
  const growth = large.processorSeconds / usual.processorSeconds;
  return [
    job.name,
    ...[usual, large, kaldi].map((own) => (own?.succeeded ? own.processorSeconds.toFixed(2) : '')),
    ...[usual, large].map(({ log }) => formatBytes(peakBytesIn(log))),
    judge(`${growth.toFixed(1)}x ≤ ${GROWTH}x`, growth <= GROWTH),
  ];
}

const root = options.keep ? resolve(options.keep) : makeScratchFolder();
for (const { name, jobs, sizeAt } of SHAPES) {
  const sizes = [1, GROWTH].map(sizeAt).map(([count, frames]) => utterancesOf(count, frames));
  const rows: string[][] = [];
  for (const job of jobs.filter((own) => new RegExp(options.only).test(`${name} ${own.name}`))) {
    console.error(`  ${name}: ${job.name}`);
    rows.push(await rowOf(job, join(root, name), sizes));
  }
  printTable(
    sizes
      .map(
        (own) =>
          `${counted(own.length, 'utterance')} with ${formatCount(sum(own.map(({ frames }) => frames)))} frames`,
      )
      .join(', and '),
    'Seconds of processor for the whole command, and its peak memory.',
    ['job', '1x', '10x', 'Kaldi, 10x', 'peak, 1x', 'peak, 10x', 'growth'],
    rows,
  );
}
