// What a report says first: where and on what it was measured.
import { availableParallelism, cpus, loadavg, totalmem } from 'node:os';
import { formatBytes } from '../src/base/units.ts';
import { BATCH_SIZE } from '../src/analysis/benchmark.ts';
import { RACE_NETS, type RaceNet } from './nets.ts';
import type { Adapter } from './step/adapter.ts';

/** From before any of our own work. */
const LOAD = loadavg()[0];

export function printHeading(nets: readonly RaceNet[], adapter: Adapter | undefined, versions: string): void {
  console.log(`# Benchmarks

- Machine: ${cpus()[0].model.trim()}, ${availableParallelism()} cores, ${formatBytes(totalmem())}, ${process.platform} ${process.arch}; load ${LOAD.toFixed(2)} at the start
- WebGPU adapter: ${adapter ? `${adapter.name} (${adapter.software ? 'software' : 'hardware'})` : 'none'}
- Versions: Node ${process.versions.node}, ${versions}
- Float32 unless a row says otherwise`);
  const shapes = nets.map((net) => `${net} ${RACE_NETS[net].join('-')}`).join(', ');
  if (shapes)
    console.log(`- Sigmoid nets, at batches of ${BATCH_SIZE} with momentum and weight decay: ${shapes}`);
}
