// A training step of each network that looks along time, beside the peers'.
import { WEBGPU_FLAGS } from '../../scripts/chromium.ts';
import { inChromium, measureIn, measureOn, type Platform } from '../platforms.ts';
import type { Measure } from '../race.ts';
import { printTable } from '../report.ts';
import { TEMPORAL_NETS } from '../temporal/problem.ts';
import { noteFor, raceAlongTime, TEMPORAL_COLUMNS, type Peer } from '../temporal/race.ts';
import type { Selection } from './suite.ts';

/** Whom we race, and the least ratio. To be three times the faster of two is to be three times each. */
const PEERS: Record<Platform, Peer[]> = {
  chromium: [
    { library: 'jax-js', target: 3 },
    { library: 'TF.js', target: 3 },
  ],
  node: [{ library: 'PyTorch', target: 1 }],
};

export async function temporal({ temporal: wanted, platforms, adapter }: Selection): Promise<void> {
  const { nets, batchSizes, devices, seconds } = wanted;
  for (const device of devices) {
    if (device === 'webgpu' && !adapter)
      throw new Error('Chromium offers no WebGPU adapter. Add --devices wasm.');
    // On a software adapter the larger batch would take the peers minutes.
    const factors = device === 'webgpu' && adapter!.software ? [1 / 4, 1] : [1, 4];
    const courses = nets.flatMap((net) => {
      const sizes = batchSizes ?? factors.map((factor) => factor * TEMPORAL_NETS[net].batchSize);
      return sizes.map((batchSize) => ({ net, batchSize, device, seconds }));
    });
    const table: string[][] = [];
    const raceAll = async (platform: Platform, measureOurs: Measure): Promise<void> => {
      for (const course of courses) {
        const rows = await raceAlongTime(measureOurs, measureOn(platform), course, PEERS[platform]);
        table.push(...rows.map((row) => [platform, ...row]));
      }
    };
    if (device === 'wasm') for (const platform of platforms) await raceAll(platform, measureOn(platform));
    // Our trials share a page, as compiling the same kernels for each would take most of the suite's time.
    else if (platforms.includes('chromium'))
      await inChromium('step', WEBGPU_FLAGS, (page) => raceAll('chromium', measureIn(page)));
    printTable(
      `A training step along time, on ${device}`,
      noteFor(seconds),
      ['platform', ...TEMPORAL_COLUMNS],
      table,
    );
  }
}
