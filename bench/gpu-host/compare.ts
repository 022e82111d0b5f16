// What `run` starts on the host. It is bundled, and finds the trials beside it.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { program } from 'commander';
import { formatDuration } from '../../src/base/units.ts';
import { printHeading } from '../heading.ts';
import { entrantOf, faultCells, race, RACE_COLUMNS, RATIO_NOTE, type Measure } from '../race.ts';
import { printTable } from '../report.ts';
import type { Adapter } from '../step/adapter.ts';
import { inProcess } from '../step/process.ts';
import { gpuRivals, webPeers } from '../webgpu-rivals.ts';
import { addCompareOptions, type CompareOptions } from './options.ts';

const TRIALS = join(import.meta.dirname, 'in-node.js');
/** On a GPU, so that the report is whole within ten minutes whatever hangs. A trial should take about ten seconds. */
const MOST_SECONDS = { trial: 60, all: 540 };
const FEATURES = ['shader-f16', 'subgroups', 'chromium-experimental-subgroup-matrix'];

async function findAdapter({ software }: CompareOptions): Promise<Adapter> {
  const adapter = await inProcess<Adapter | undefined>(TRIALS, {}, MOST_SECONDS.trial);
  const remedy = "Install the GPU's Vulkan driver, or name its manifest in VK_DRIVER_FILES.";
  if (!adapter) return program.error(`WebGPU offers no adapter. ${remedy}`);
  if (adapter.software && !software)
    program.error(`The adapter is software: ${adapter.name}. ${remedy} To use it anyway, add --software.`);
  return adapter;
}

function measureOn({ software }: Adapter): Measure {
  return async (trial) => {
    console.error(`  ${entrantOf(trial)}: the ${trial.net} net's step`);
    if (software) return inProcess(TRIALS, trial);
    const seconds = Math.min(MOST_SECONDS.trial, MOST_SECONDS.all - process.uptime());
    if (seconds <= 0) throw new Error('no time was left');
    return inProcess(TRIALS, trial, seconds);
  };
}

const offers = (adapter?: Adapter): string =>
  `The adapter offers: ${FEATURES.map((name) => `\`${name}\` ${adapter?.features.includes(name) ? 'yes' : 'no'}`).join(', ')}.`;

const options = addCompareOptions(program.name('run'))
  .description('Races training steps on this machine’s GPU. Fails unless every target is met.')
  .parse()
  .opts<CompareOptions>();
const adapter = await findAdapter(options);
printHeading(options.nets, adapter, readFileSync(join(import.meta.dirname, 'versions'), 'utf8'));
if (adapter.software)
  console.log('\n**This adapter is software. The figures say nothing of a GPU, and no target is judged.**');

const [plain, flagged]: string[][][] = [[], []];
for (const net of options.nets) {
  const rivals = [...webPeers(adapter), ...gpuRivals(net)].map((rival) =>
    adapter.software ? { ...rival, target: undefined } : rival,
  );
  try {
    const { rows } = await race(measureOn(adapter), { net, device: 'webgpu' }, rivals);
    rows.forEach((row, i) => (rivals[i - 1]?.flags ? flagged : plain).push(row));
  } catch (error) {
    plain.push(faultCells(net, { library: 'Nerv Studio' }, error));
  }
}
printTable('A training step', `${RATIO_NOTE} ${offers(adapter)}`, RACE_COLUMNS, plain);
console.log(`\nTook ${formatDuration(process.uptime())}.`);
