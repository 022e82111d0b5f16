// tsx bench/data.ts copy    a 1 GB compressed archive through the built copy-feats, and Kaldi's if it is on the PATH
// tsx bench/data.ts scale   peak memory of the check and one epoch of a tiny net, on 5 GB in 500,000 utterances
// Further arguments name the built main.js and the number of utterances.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { formatBytes, formatCount, formatDuration } from '../src/base/units.ts';
import { writeLargeCorpus } from './data-corpus.ts';
import { judge } from './report.ts';
import { makeScratchFolder } from './scratch.ts';
import { LOG_PEAK, measureProgram, peakBytesIn, timeProgram } from './time-program.ts';

const [mode, executable = join(import.meta.dirname, '../dist/cli/main.js'), given] = process.argv.slice(2);
const MOST_BYTES = 500e6;

function copy(features: string): void {
  const command = ['copy-feats', `ark:${features}`, 'ark:/dev/null'];
  for (let round = 0; round < 2; round++) {
    timeProgram('nerv-studio', process.execPath, executable, ...command);
    timeProgram('Kaldi', ...command);
  }
}

function train(features: string, labels: string, out: string): void {
  const paths = ['--feats', features, '--labels', labels, '--out', out];
  const settings = ['--hidden=4', '--epochs=1', '--backend=wasm', '--threads=1'];
  const run = measureProgram(process.execPath, ...LOG_PEAK, executable, 'train', ...paths, ...settings);
  if (!run.succeeded) throw new Error(`Training failed:\n${run.log}`);
  const peak = peakBytesIn(run.log);
  console.log(`The check and one epoch: ${formatDuration(run.processorSeconds)} of processor`);
  console.log(
    `Peak memory: ${formatBytes(peak)}; ${judge(`≤ ${formatBytes(MOST_BYTES)}`, peak <= MOST_BYTES)}`,
  );
}

const utterances = Number(given ?? (mode === 'scale' ? 500_000 : 100_000));
const folder = makeScratchFolder();
const { features, labels } = await writeLargeCorpus(folder, utterances);
console.log(`${formatCount(utterances)} utterances, ${formatBytes(statSync(features).size)}`);
if (mode === 'scale') train(features, labels, join(folder, 'run'));
else copy(features);
