import { availableParallelism } from 'node:os';
import { formatCount } from '../../src/base/units.ts';
import { NETS, type Net } from '../../src/analysis/benchmark.ts';
import { hasKaldi, measureKaldi } from '../kaldi.ts';
import { narrowLimit } from '../limit.ts';
import { measureOn, type Platform } from '../platforms.ts';
import { checkLosses, race, RACE_COLUMNS, type Rival } from '../race.ts';
import { formatFigure, printTable, ratioCells } from '../report.ts';
import type { Selection } from './suite.ts';

const PEERS: Record<Platform, Rival[]> = {
  chromium: [{ library: 'jax-js', target: 3 }, { library: 'TF.js' }],
  node: [{ library: 'PyTorch', target: 0.9 }, { library: 'jax-js', target: 3 }, { library: 'TF.js' }],
};
const TIMES_ONE_THREAD = 1.7;

export async function wasm({ nets, raceNets, platforms, folder }: Selection): Promise<void> {
  const steps: string[][] = [];
  const native: string[][] = [];
  for (const net of raceNets) {
    const speeds: number[] = [];
    for (const platform of platforms) {
      const { ours, rows } = await race(measureOn(platform), { net, device: 'wasm' }, PEERS[platform]);
      steps.push(...rows.map((row) => [platform, ...row]));
      speeds.push(ours.framesPerSecond);
    }
    if (net in NETS) native.push(await besideKaldi(net as Net, speeds, folder));
  }
  const note =
    "PyTorch's target is for Node 24 with AVX2. The others have no threads in Node, and in Chromium TF.js takes at most half of the cores. " +
    `With 128-bit vectors, one core can do no more than ${formatFigure(await narrowLimit())} GFLOP/s.`;
  printTable('A training step on wasm', note, ['platform', ...RACE_COLUMNS], steps);
  printTable(
    'Beside native Kaldi',
    "`nnet-train-frmshuff`'s own figure, which includes reading, at the better of one thread and all. The far goal is 1x.",
    ['net', 'Kaldi, frames/s', 'threads', ...platforms.map((platform) => `our step in ${platform} ÷ Kaldi`)],
    native,
  );

  const scaling: string[][] = [];
  for (const platform of nets.includes('medium') ? platforms : []) scaling.push(await twoThreads(platform));
  const columns = ['platform', 'one thread', 'two threads', 'ratio', 'target'];
  printTable('Threads', 'Frames/s on the medium net.', columns, scaling);
}

async function besideKaldi(net: Net, ours: number[], folder: string): Promise<string[]> {
  if (!hasKaldi()) return [net, 'not run: Kaldi is not on the PATH'];
  const { framesPerSecond, threads } = await measureKaldi(net, folder);
  const ratios = ours.map((speed) => ratioCells(speed / framesPerSecond)[0]);
  return [net, formatCount(framesPerSecond), String(threads), ...ratios];
}

async function twoThreads(platform: Platform): Promise<string[]> {
  if (availableParallelism() < 2) return [platform, 'not run: this machine has one core'];
  const trial = { library: 'Nerv Studio', device: 'wasm', net: 'medium' } as const;
  const one = await measureOn(platform)({ ...trial, threads: 1 });
  const two = await measureOn(platform)({ ...trial, threads: 2 });
  checkLosses(two, one);
  const speeds = [one.framesPerSecond, two.framesPerSecond];
  return [platform, ...speeds.map(formatCount), ...ratioCells(speeds[1] / speeds[0], TIMES_ONE_THREAD)];
}
