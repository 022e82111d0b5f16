import { measureOn } from '../platforms.ts';
import { checkLosses, race, RACE_COLUMNS, RATIO_NOTE } from '../race.ts';
import { printTable } from '../report.ts';
import type { Outcome } from '../step/trial.ts';
import { webPeers } from '../webgpu-rivals.ts';
import type { Selection } from './suite.ts';

export async function webgpu({ raceNets, named, platforms, adapter }: Selection): Promise<void> {
  if (!adapter) throw new Error('Chromium offers no WebGPU adapter. Choose other suites with --suites.');
  const table: string[][] = [];
  for (const net of raceNets) {
    if (net === 'switchboard' && adapter.software && !named) {
      table.push(['', net, 'not run: minutes on a software adapter; ask with --nets']);
      continue;
    }
    let first: Outcome | undefined;
    for (const platform of platforms) {
      const peers = platform === 'node' ? [] : webPeers(adapter);
      const { ours, rows } = await race(measureOn(platform), { net, device: 'webgpu' }, peers);
      checkLosses(ours, (first ??= ours));
      table.push(...rows.map((row) => [platform, ...row]));
    }
  }
  const note = `${RATIO_NOTE} The peers run in Chromium alone. Node has its adapter from the \`webgpu\` package.`;
  printTable('A training step on WebGPU', note, ['platform', ...RACE_COLUMNS], table);
}
