// npm run bench -- --help
import { program } from 'commander';
import { offerSwiftShaderToNode } from '../scripts/chromium.ts';
import { formatDuration } from '../src/base/units.ts';
import type { Net } from '../src/analysis/benchmark.ts';
import { buildProduct, buildTrials, EXECUTABLE, packageVersions } from './bundles.ts';
import { printHeading } from './heading.ts';
import { choice, netsOption } from './options.ts';
import { describeChromium, PLATFORMS, type Platform } from './platforms.ts';
import { makeScratchFolder } from './scratch.ts';
import { curves } from './suites/curves.ts';
import { editor } from './suites/editor.ts';
import { endurance } from './suites/endurance.ts';
import { epoch } from './suites/epoch.ts';
import { firstVisit } from './suites/first-visit.ts';
import { memory } from './suites/memory.ts';
import { pageJobs } from './suites/page-jobs.ts';
import { page } from './suites/page.ts';
import { script, textScript } from './suites/scripts.ts';
import { shapes } from './suites/shapes.ts';
import { wasm } from './suites/wasm.ts';
import { webgpu } from './suites/webgpu.ts';

const TRAINING = { webgpu, wasm, epoch, memory, 'first-visit': firstVisit, page };
const SUITES = {
  ...TRAINING,
  shapes,
  curves,
  editor,
  endurance,
  'page-jobs': pageJobs,
  chunks: textScript('chunks.ts'),
  'front-end': textScript('front-end.ts', '2', EXECUTABLE),
  forward: script('models/main.ts', 'forward', EXECUTABLE),
  convert: script('models/main.ts', 'convert', EXECUTABLE),
  'start-up': script('models/main.ts', 'start-up', EXECUTABLE),
  checkpoints: script('models/main.ts', 'checkpoints', EXECUTABLE),
  sequence: textScript('sequence.ts', EXECUTABLE),
  files: script('files/main.ts', '--executable', EXECUTABLE),
  'data-copy': textScript('data.ts', 'copy', EXECUTABLE),
  'data-scale': textScript('data.ts', 'scale', EXECUTABLE),
};

const { suites, nets, platforms } = program
  .name('npm run bench --')
  .description('Prints Markdown tables. Fails if a target is missed, or the libraries disagree on a loss.')
  .addOption(choice('--suites <names...>', 'what to measure', Object.keys(SUITES), Object.keys(TRAINING)))
  .addOption(netsOption())
  .addOption(choice('--platforms <names...>', 'where', PLATFORMS))
  .parse()
  .opts<{ suites: (keyof typeof SUITES)[]; nets: Net[]; platforms: Platform[] }>();
const named = program.getOptionValueSource('nets') === 'cli';

await buildProduct();
await buildTrials();
const { version, adapter } = await describeChromium();
// With no GPU, Node finds an adapter only when it is shown Chromium's.
if (adapter?.software) offerSwiftShaderToNode();
printHeading(nets, adapter, `Chromium ${version}, ${packageVersions()}`);

const folder = makeScratchFolder();
for (const suite of suites) await SUITES[suite]({ nets, named, platforms, adapter, folder });
console.error(`Took ${formatDuration(process.uptime())}.`);
