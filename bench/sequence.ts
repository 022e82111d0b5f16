// tsx bench/sequence.ts [executable]
// Combining examples and a pass of MMI, beside Kaldi's tools if those are on the PATH. It reads ../shared/data.
import { readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join, resolve } from 'node:path';
import { PACKING } from '../src/data/sequence/packing.ts';
import { makeScratchFolder } from './scratch.ts';
import { timeProgram } from './time-program.ts';

const COPIES = [1, 2000];
const DATA = join(import.meta.dirname, '../../shared/data');
const studio = [
  process.execPath,
  resolve(process.argv[2] ?? join(import.meta.dirname, '../dist/cli/main.js')),
];

function compareCombining(folder: string, copies: number): void {
  const path = join(folder, 'in.degs');
  const bytes = Buffer.concat(Array<Buffer>(copies).fill(readFileSync(join(DATA, 'kaldi/degs/in.degs'))));
  writeFileSync(path, bytes);
  console.log(`Combining ${(bytes.length / 1e6).toFixed(1)} MB of examples`);
  timeProgram('  nerv-studio', ...studio, 'combine-egs-discriminative', `ark:${path}`, 'ark:/dev/null');
  timeProgram('  Kaldi', 'nnet-combine-egs-discriminative', `ark:${path}`, 'ark:/dev/null');
}

/**
 * Both take a step for each utterance, in one order and by one rule, validate nothing and write the model. Packed
 * steps are our default. Kaldi's pass includes reading the lattices, which we do once, in the check before the first.
 */
function compareMmi(folder: string, net: string, threads: number): void {
  process.env.OPENBLAS_NUM_THREADS = String(threads);
  const common = [
    '--acoustic-scale=0.1',
    '--feature-transform=baseline/transform.nnet',
    '--class-frame-counts=model/pdf.counts',
    `baseline/${net}.nnet`,
  ];
  const settings = [
    'update.rule=kaldi',
    'update.learningRate=0.0001',
    'update.momentum=0',
    'batching.shuffleUtterances=false',
    'data.validation.splitBy=none',
  ];
  const ours = [
    ...studio,
    'train',
    ...common,
    '--criterion=mmi',
    '--epochs=1',
    '--backend=wasm',
    `--threads=${threads}`,
    '--feats=train/feats.mixed.scp',
    '--labels=train/ali.1.gz',
    '--lattices=train/lat.1.gz',
    '--transition-model=model/final.mdl',
    `--out=${join(folder, 'run')}`,
    '--overwrite',
    ...settings.map((setting) => `--set=${setting}`),
  ];
  const tables = [
    'scp:train/feats.mixed.scp',
    'ark:gunzip -c train/lat.1.gz |',
    'ark:gunzip -c train/ali.1.gz |',
  ];
  console.log(`One pass of MMI on the spoken digits from ${net}.nnet; threads: ${threads}`);
  for (const [name, rows] of [
    ['nerv-studio', 1],
    ['nerv-studio, packed', PACKING.maxLength],
  ]) {
    if (!timeProgram(`  ${name}`, ...ours, `--set=criterion.maxLength=${rows}`)) continue;
    const { frames, framesPerSecond } = JSON.parse(readFileSync(join(folder, 'run/metrics.jsonl'), 'utf8'));
    printPass(frames / framesPerSecond);
  }
  const kaldi = ['nnet-train-mmi-sequential', '--use-gpu=no', '--learn-rate=0.0001', ...common];
  const log = timeProgram('  Kaldi', ...kaldi, 'model/final.mdl', ...tables, join(folder, 'kaldi.nnet'));
  if (log) printPass(60 * Number(/Time taken = (\S+) min/.exec(log)![1]));
}

function printPass(seconds: number): void {
  console.log(`    the pass alone: ${seconds.toFixed(2)} s`);
}

const folder = makeScratchFolder();
for (const copies of COPIES) compareCombining(folder, copies);
process.chdir(join(DATA, 'fsdd'));
for (const net of ['weak', 'final'])
  for (const threads of new Set([1, availableParallelism()])) compareMmi(folder, net, threads);
