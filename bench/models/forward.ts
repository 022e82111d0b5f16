import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { range } from '../../src/base/lists.ts';
import { formatCount } from '../../src/base/units.ts';
import { type Net, NETS } from '../../src/analysis/benchmark.ts';
import { writeCorpus } from '../corpus.ts';
import { classesOf } from '../nets.ts';
import { printTable } from '../report.ts';
import { measureProgram } from '../time-program.ts';
import { writeNetwork } from './network.ts';
import { secondsOf, type Trial, withPeak } from './trial.ts';

const USUAL_FRAMES: Record<Net, number> = { small: 100_000, medium: 5000, switchboard: 1000 };
const ONE_THREAD = ['--backend=wasm', '--threads=1'];

export async function forward({ folder, run }: Trial): Promise<void> {
  const rows: string[][] = [];
  for (const net of Object.keys(NETS) as Net[]) {
    const model = await writeNetwork(folder, NETS[net]);
    const counts = join(folder, 'counts');
    writeFileSync(counts, `[ ${range(classesOf(net), 1).join(' ')} ]\n`);
    for (const frames of [USUAL_FRAMES[net], 10 * USUAL_FRAMES[net]]) {
      const { features, labels } = await writeCorpus(folder, net, frames);
      const args = [`--class-frame-counts=${counts}`, model, `ark:${features}`, 'ark:/dev/null'];
      rows.push([
        net,
        formatCount(frames),
        withPeak(run('forward', ...ONE_THREAD, ...args)),
        secondsOf(measureProgram('nnet-forward', '--apply-log', ...args)),
        withPeak(run('evaluate', ...ONE_THREAD, model, '--feats', features, '--labels', labels)),
      ]);
    }
  }
  printTable(
    'The forward pass',
    'Processor seconds on one thread, and peak memory. `forward` and Kaldi write log-likelihoods.',
    ['net', 'frames', 'forward', 'nnet-forward', 'evaluate'],
    rows,
  );
}
