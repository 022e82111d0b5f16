// npm run bench -- --help
import { readFileSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { availableParallelism, cpus, loadavg, tmpdir, totalmem } from 'node:os';
import { join } from 'node:path';
import { Option, program } from 'commander';
import { formatBytes, formatDuration } from '../src/base/units.ts';
import { BATCH_SIZE, NETS, type Net } from '../src/train/benchmark.ts';
import { buildProduct, buildTrials, EXECUTABLE, ROOT } from './bundles.ts';
import { describeChromium, PLATFORMS, type Platform } from './platforms.ts';
import { curves } from './suites/curves.ts';
import { editor } from './suites/editor.ts';
import { endurance } from './suites/endurance.ts';
import { epoch } from './suites/epoch.ts';
import { firstVisit } from './suites/first-visit.ts';
import { memory } from './suites/memory.ts';
import { page } from './suites/page.ts';
import { script } from './suites/scripts.ts';
import { wasm } from './suites/wasm.ts';
import { webgpu } from './suites/webgpu.ts';

const TRAINING = { webgpu, wasm, epoch, memory, 'first-visit': firstVisit, page };
const SUITES = {
  ...TRAINING,
  curves,
  editor,
  endurance,
  chunks: script('chunks.ts'),
  'front-end': script('front-end.ts', '2', EXECUTABLE),
  forward: script('models.ts', 'forward', EXECUTABLE),
  convert: script('models.ts', 'convert', EXECUTABLE),
  sequence: script('sequence.ts', EXECUTABLE),
  'data-copy': script('data.ts', 'copy'),
  'data-scale': script('data.ts', 'scale'),
};
const PACKAGES = ['webgpu', '@jax-js/jax', '@tensorflow/tfjs-core'];

const choice = (flags: string, help: string, all: readonly string[], usual = all): Option =>
  new Option(flags, help).choices(all).default(usual);

function versionOf(name: string): string {
  const manifest = readFileSync(join(ROOT, 'node_modules', name, 'package.json'), 'utf8');
  return `${name} ${JSON.parse(manifest).version}`;
}

const { suites, nets, platforms } = program
  .name('npm run bench --')
  .description('Prints Markdown tables. Fails if a target is missed, or the libraries disagree on a loss.')
  .addOption(choice('--suites <names...>', 'what to measure', Object.keys(SUITES), Object.keys(TRAINING)))
  .addOption(choice('--nets <names...>', 'on which networks', Object.keys(NETS)))
  .addOption(choice('--platforms <names...>', 'where', PLATFORMS))
  .parse()
  .opts<{ suites: (keyof typeof SUITES)[]; nets: Net[]; platforms: Platform[] }>();
const named = program.getOptionValueSource('nets') === 'cli';

const load = loadavg()[0];
await buildProduct();
await buildTrials();
const { version, adapter } = await describeChromium();
console.log(`# Benchmarks

- Machine: ${cpus()[0].model.trim()}, ${availableParallelism()} cores, ${formatBytes(totalmem())}, ${process.platform} ${process.arch}; load ${load.toFixed(2)} at the start
- WebGPU adapter: ${adapter ? `${adapter.name} (${adapter.software ? 'software' : 'hardware'})` : 'none'}
- Versions: Node ${process.versions.node}, Chromium ${version}, ${PACKAGES.map(versionOf).join(', ')}
- Nets: ${nets.map((net) => `${net} ${NETS[net].join('-')}`).join(', ')}
- Sigmoid layers, float32, batches of ${BATCH_SIZE}, momentum and weight decay`);

const folder = await mkdtemp(join(tmpdir(), 'nerv-bench-'));
try {
  for (const suite of suites) await SUITES[suite]({ nets, named, platforms, adapter, folder });
} finally {
  await rm(folder, { recursive: true });
}
console.error(`Took ${formatDuration(process.uptime())}.`);
