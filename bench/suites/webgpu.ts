import { findSwiftShader } from '../../scripts/chromium.ts';
import { checkLosses, race, RACE_COLUMNS, type Rival } from '../race.ts';
import { printTable } from '../report.ts';
import type { Outcome } from '../step/trial.ts';
import type { Selection } from './suite.ts';

const TIMES_JAX = { small: 2.5, medium: 2.5, switchboard: undefined };

export async function webgpu({ nets, named, platforms, adapter }: Selection): Promise<void> {
  if (!adapter) throw new Error('Chromium offers no WebGPU adapter. Choose other suites with --suites.');
  // With no GPU, Node finds an adapter only when it is shown Chromium's.
  const driver = adapter.software && findSwiftShader();
  if (driver) process.env.VK_DRIVER_FILES ??= driver;

  const table: string[][] = [];
  for (const net of nets) {
    if (net === 'switchboard' && adapter.software && !named) {
      table.push([net, '', 'not run: minutes on a software adapter; ask with --nets']);
      continue;
    }
    const peers: Rival[] = [{ library: 'jax-js', target: TIMES_JAX[net] }, { library: 'TF.js' }];
    let first: Outcome | undefined;
    for (const platform of platforms) {
      const { ours, rows } = await race(
        platform,
        { net, device: 'webgpu' },
        platform === 'node' ? [] : peers,
      );
      checkLosses(`Nerv Studio on the ${net} net in ${platform}`, ours, (first ??= ours));
      table.push(...rows);
    }
  }
  const note = 'The peers run in Chromium alone. Node has its adapter from the `webgpu` package.';
  printTable('A training step on WebGPU', note, RACE_COLUMNS, table);
}
