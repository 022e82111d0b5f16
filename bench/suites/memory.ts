import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { formatBytes } from '../../src/base/units.ts';
import { writeCorpus } from '../corpus.ts';
import { judge, printTable } from '../report.ts';
import { LOG_PEAK, peakBytesIn } from '../time-program.ts';
import { trainArguments } from '../train-command.ts';
import type { Selection } from './suite.ts';

/** Enough for one full buffer to train while the next is read. */
const FRAMES = 250_000;
const MOST_BYTES = 1e9;
const STOPPED_BY_SIGINT = 130;

export async function memory({ nets, platforms, folder }: Selection): Promise<void> {
  if (!nets.includes('switchboard') || !platforms.includes('node')) return;
  console.error("  Nerv Studio: the switchboard net's peak memory");
  const corpus = await writeCorpus(folder, 'switchboard', FRAMES);
  const args = trainArguments('switchboard', corpus, join(corpus.folder, 'run'));
  const child = spawn(process.execPath, [...LOG_PEAK, ...args], {
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  let log = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    log += text;
    if (!child.killed && log.includes('frames/s')) child.kill('SIGINT');
  });
  const [status] = await once(child, 'close');
  if (status !== STOPPED_BY_SIGINT) throw new Error(`Training did not run until it was stopped:\n${log}`);

  const bytes = peakBytesIn(log);
  printTable(
    'Peak memory',
    'The command line on wasm, with a full buffer: it trains until its first progress line, is stopped, and saves the model.',
    ['net', 'resident at most', 'target'],
    [['switchboard', formatBytes(bytes), judge(`≤ ${formatBytes(MOST_BYTES)}`, bytes <= MOST_BYTES)]],
  );
}
