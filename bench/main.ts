// npm run bench -- --help
import { program } from 'commander';
import { offerSwiftShaderToNode } from '../scripts/chromium.ts';
import { formatDuration } from '../src/base/units.ts';
import { NETS } from '../src/analysis/benchmark.ts';
import { buildProduct, buildTrials, EXECUTABLE, packageVersions } from './bundles.ts';
import { printHeading } from './heading.ts';
import { RACE_NETS } from './nets.ts';
import { choice, netsIn, netsOption, parseCount } from './options.ts';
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
import { recordingJobs } from './suites/recording-jobs.ts';
import { script, textScript } from './suites/scripts.ts';
import { shapes } from './suites/shapes.ts';
import type { Selection } from './suites/suite.ts';
import { temporal } from './suites/temporal.ts';
import { wasm } from './suites/wasm.ts';
import { webgpu } from './suites/webgpu.ts';
import { TEMPORAL_NETS } from './temporal/problem.ts';

const TRAINING = { webgpu, wasm, temporal, epoch, memory, 'first-visit': firstVisit, page };
const SUITES = {
  ...TRAINING,
  shapes,
  'machine-code': script('machine-code/main.ts'),
  curves,
  editor,
  endurance,
  'page-jobs': pageJobs,
  'recording-jobs': recordingJobs,
  chunks: textScript('chunks.ts'),
  alignment: script('alignment/main.ts', EXECUTABLE),
  'front-end': textScript('front-end.ts', '2', EXECUTABLE),
  forward: script('models/main.ts', 'forward', EXECUTABLE),
  transcribe: script('models/main.ts', 'transcribe', EXECUTABLE),
  convert: script('models/main.ts', 'convert', EXECUTABLE),
  'start-up': script('models/main.ts', 'start-up', EXECUTABLE),
  checkpoints: script('models/main.ts', 'checkpoints', EXECUTABLE),
  runtime: script('runtime/main.ts', EXECUTABLE),
  ...Object.fromEntries(
    ['an4', 'five-minutes', 'spanish', 'digits', 'wake-words', 'augmentation'].map((task) => [
      task,
      script('recordings/main.ts', task, EXECUTABLE),
    ]),
  ),
  sequence: textScript('sequence.ts', EXECUTABLE),
  files: script('files/main.ts', '--executable', EXECUTABLE),
  'data-copy': textScript('data.ts', 'copy', EXECUTABLE),
  'data-scale': textScript('data.ts', 'scale', EXECUTABLE),
};

const options = program
  .name('npm run bench --')
  .description('Prints Markdown tables. Fails if a target is missed, or the libraries disagree on a loss.')
  .addOption(choice('--suites <names...>', 'what to measure', Object.keys(SUITES), Object.keys(TRAINING)))
  .addOption(netsOption())
  .addOption(choice('--platforms <names...>', 'where', PLATFORMS))
  .addOption(choice('--devices <names...>', 'for `temporal`: on what', ['wasm', 'webgpu']))
  .option(
    '--batch-sizes <frames...>',
    'for `temporal`: in place of its own two',
    (text, sizes: number[] = []) => [...sizes, parseCount(text)],
  )
  .option('--seconds <limit>', 'for `temporal`: the time that each peer has', parseCount, 40)
  .parse()
  .opts<
    Omit<Selection['temporal'], 'nets'> & {
      suites: (keyof typeof SUITES)[];
      nets: string[];
      platforms: Platform[];
    }
  >();
const { suites, platforms } = options;
const [nets, raceNets] = [netsIn(NETS, options.nets), netsIn(RACE_NETS, options.nets)];
const temporalNets = netsIn(TEMPORAL_NETS, options.nets);
const named = program.getOptionValueSource('nets') === 'cli';

if (suites.some((suite) => suite !== 'temporal')) await buildProduct();
await buildTrials();
const { version, adapter } = await describeChromium();
// With no GPU, Node finds an adapter only when it is shown Chromium's.
if (adapter?.software) offerSwiftShaderToNode();
printHeading(raceNets, adapter, `Chromium ${version}, ${packageVersions()}`);

const folder = makeScratchFolder();
const selection = {
  nets,
  raceNets,
  named,
  platforms,
  adapter,
  folder,
  temporal: { ...options, nets: temporalNets },
};
for (const suite of suites) await SUITES[suite](selection);
console.error(`Took ${formatDuration(process.uptime())}.`);
