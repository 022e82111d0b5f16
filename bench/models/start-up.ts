import { join } from 'node:path';
import { range } from '../../src/base/lists.ts';
import { NETS } from '../../src/analysis/benchmark.ts';
import { writeCorpus } from '../corpus.ts';
import { printTable } from '../report.ts';
import { type Measured, measureProgram } from '../time-program.ts';
import { writeNetwork } from './network.ts';
import type { Trial } from './trial.ts';

const REPEATS = 5;

export async function startUp({ folder, run }: Trial): Promise<void> {
  const model = await writeNetwork(folder, NETS.small);
  const { features, labels } = await writeCorpus(folder, 'small', 1);
  const labelled = ['--feats', features, '--labels', labels];
  const commands = [
    ['--help'],
    ['info', model],
    ['copy-feats', features, 'ark:/dev/null'],
    ['convert', model, join(folder, 'out.safetensors')],
    ['forward', model, features, 'ark:/dev/null'],
    ['evaluate', model, ...labelled],
    ['train', '--out', join(folder, 'run'), '--overwrite', '--epochs=1', ...labelled],
  ];
  const best = (measure: () => Measured): string =>
    Math.min(...range(REPEATS).map(() => measure().seconds)).toFixed(2);
  printTable(
    'Start-up',
    `Each whole command on one utterance and the small net: the best of ${REPEATS}.`,
    ['command', 'seconds'],
    [
      ['Node alone', best(() => measureProgram(process.execPath, '-e', '0'))],
      ...commands.map((args) => [args[0], best(() => run(...args))]),
    ],
  );
}
