// What `run` starts on the host. It is bundled, and finds the trials beside it.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { program } from 'commander';
import type { Verdict } from '../../src/backends/webgpu/check.ts';
import { formatDuration } from '../../src/base/units.ts';
import { printHeading } from '../heading.ts';
import { RACE_NETS } from '../nets.ts';
import { netsIn } from '../options.ts';
import {
  announce,
  describeFault,
  faultCells,
  race,
  RACE_COLUMNS,
  RATIO_NOTE,
  type Measure,
} from '../race.ts';
import { judge, printTable } from '../report.ts';
import { makeScratchFolder } from '../scratch.ts';
import { printShapes } from '../shapes.ts';
import type { Adapter } from '../step/adapter.ts';
import { inProcess, type Request } from '../step/process.ts';
import { TEMPORAL_NETS } from '../temporal/problem.ts';
import { noteFor, raceAlongTime, TEMPORAL_COLUMNS } from '../temporal/race.ts';
import { gpuRivals, webPeers } from '../webgpu-rivals.ts';
import { addCompareOptions, type CompareOptions } from './options.ts';

const TRIALS = join(import.meta.dirname, 'in-node.js');
/** So that the report is whole within ten minutes, whatever hangs. */
const MOST_SECONDS = { request: 90, peer: 15, all: 540 };

const { nets, software } = addCompareOptions(program.name('run'))
  .description(
    'Races training steps on this machine’s GPU. Fails if a target is not met or a result is wrong.',
  )
  .parse()
  .opts<CompareOptions>();

makeScratchFolder();
const adapter = await findAdapter();
printHeading(netsIn(RACE_NETS, nets), adapter, readFileSync(join(import.meta.dirname, 'versions'), 'utf8'));
if (adapter.software)
  console.log('\n**This adapter is software. The figures say nothing of a GPU, and no target is judged.**');

const measure: Measure = (trial) => ask(announce(trial));
await printRaces();
printTable(
  'The gemm kernels',
  'Each one that the tuner may choose, in each form and precision, against an exact product.',
  ['Dawn', 'checked', 'wrong or not compiled', 'target'],
  [await checkKernels(false), await checkKernels(true)],
);
await printAlongTime();
await printShapes(measure);
console.log(`\nTook ${formatDuration(process.uptime())}.`);

async function findAdapter(): Promise<Adapter> {
  // The product takes this for the lack of an adapter, but on an old system the remedy is another.
  await import('webgpu').catch((error: Error) => program.error(`Dawn does not load here: ${error.message}`));
  const remedy = "Install the GPU's Vulkan driver, or name its manifest in VK_DRIVER_FILES.";
  const found = await inProcess<Adapter | undefined>(
    TRIALS,
    { about: 'adapter' },
    MOST_SECONDS.request,
  ).catch((error: Error) => program.error(`The search for an adapter failed: ${error.message}. ${remedy}`));
  if (!found) return program.error(`WebGPU offers no adapter. ${remedy}`);
  if (found.software && !software)
    program.error(`The adapter is software: ${found.name}. ${remedy} To use it anyway, add --software.`);
  return found;
}

async function ask<T>(request: Request): Promise<T> {
  if (adapter.software) return inProcess(TRIALS, request);
  const seconds = Math.min(MOST_SECONDS.request, MOST_SECONDS.all - process.uptime());
  if (seconds <= 0) throw new Error('no time was left');
  return inProcess(TRIALS, request, seconds);
}

async function printRaces(): Promise<void> {
  const [plain, flagged]: string[][][] = [[], []];
  for (const net of netsIn(RACE_NETS, nets)) {
    const rivals = [...webPeers(adapter), ...gpuRivals(net)].map((rival) =>
      adapter.software ? { ...rival, target: undefined } : rival,
    );
    try {
      const { rows } = await race(measure, { net, device: 'webgpu' }, rivals);
      rows.forEach((row, i) => (rivals[i - 1]?.flags ? flagged : plain).push(row));
    } catch (error) {
      plain.push(faultCells(net, { library: 'Nerv Studio' }, error));
    }
  }
  const ours = 'Beside ours with other settings, it is that over our float32 without flags.';
  printTable('A training step', `${RATIO_NOTE} ${ours}`, RACE_COLUMNS, plain);
  const note =
    "With Dawn's toggles for subgroup matrices, which the command line has and Chrome's users lack.";
  printTable('A training step, with flags', note, RACE_COLUMNS, flagged);
}

async function printAlongTime(): Promise<void> {
  const peers = [...webPeers(adapter), { library: 'PyTorch' } as const].map((peer) =>
    adapter.software ? { library: peer.library } : peer,
  );
  const rows: string[][] = [];
  for (const net of netsIn(TEMPORAL_NETS, nets)) {
    const { batchSize } = TEMPORAL_NETS[net];
    rows.push(
      ...(await raceAlongTime(
        measure,
        measure,
        { net, batchSize, device: 'webgpu', seconds: MOST_SECONDS.peer },
        peers,
      )),
    );
  }
  printTable('A training step along time', noteFor(MOST_SECONDS.peer), TEMPORAL_COLUMNS, rows);
}

async function checkKernels(flags: boolean): Promise<string[]> {
  const setting = flags ? 'with flags' : 'without flags';
  console.error(`  Nerv Studio: the gemm kernels, ${setting}`);
  try {
    const verdicts = await ask<Verdict[]>({ about: 'kernels', flags });
    const wrong = verdicts
      .filter(({ ok }) => !ok)
      .map(({ name, form, precision }) => `${name} ${form} ${precision}`);
    return [setting, String(verdicts.length), wrong.join(', ') || '0', judge('none', wrong.length === 0)];
  } catch (error) {
    return [setting, describeFault(error)];
  }
}
