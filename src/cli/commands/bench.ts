import { Option, type Command } from 'commander';
import {
  BATCH_SIZE,
  createStepper,
  flopsPerFrame,
  NETS,
  presetProblem,
  randomProblem,
  stepsPerSecond,
} from '../../analysis/benchmark.ts';
import { formatCount } from '../../base/units.ts';
import { PRECISIONS, type Precision } from '../../engine/compute.ts';
import { createNodeHost } from '../../node/host.ts';
import { type PresetName, PRESETS } from '../../train/presets.ts';
import { addBackendOptions, type BackendOptions, openBackend } from '../backend-options.ts';
import { refuseIdle, wholeNumber, widths } from '../options.ts';

interface Options extends BackendOptions {
  readonly dims: number[];
  readonly preset?: PresetName;
  readonly batchSize?: number;
  readonly seconds: number;
  readonly precision: Precision;
  readonly json?: boolean;
}

export function register(program: Command): void {
  const dims = new Option('--dims <widths>', 'the input, the hidden layers and the classes');
  const command = program
    .command('bench')
    .description('time whole training steps of a sigmoid network, or of a preset')
    .addOption(dims.argParser(widths(2)).default(NETS.small, NETS.small.join('-')))
    .addOption(
      new Option('--preset <name>', 'on 40 features and 30 classes')
        .choices(Object.keys(PRESETS))
        .conflicts('dims'),
    )
    .option(
      '--batch-size <n>',
      `frames in a step (default: the preset's, or ${BATCH_SIZE})`,
      wholeNumber(1, 16_384),
    )
    .addOption(new Option('--precision <kind>', 'of the arithmetic').choices(PRECISIONS).default('float32'))
    .option('--seconds <n>', 'roughly how long to measure', wholeNumber(0, 3600), 3)
    .option('--json', 'print the figures as JSON');
  addBackendOptions(command).action(bench);
}

async function bench({ dims, preset, seconds, precision, json, ...options }: Options): Promise<void> {
  refuseIdle(
    '--precision mixed',
    precision === 'mixed' && options.backend === 'wasm',
    'with --backend wasm, which has no f16',
  );
  const backend = await openBackend(options.backend, createNodeHost(options.threads), { precision });
  const problem = preset
    ? presetProblem(preset, options.batchSize)
    : randomProblem(dims, options.batchSize ?? BATCH_SIZE);
  const batchSize = problem.frames.rows;
  const stepper = await createStepper(problem, backend, precision);
  await stepper.step(1);
  const framesPerSecond = batchSize * (await stepsPerSecond(stepper, seconds));
  stepper.dispose();
  backend.dispose();

  const gflops = (framesPerSecond * flopsPerFrame(dims)) / 1e9;
  const { kind, device, half } = backend.info;
  console.log(
    json
      ? JSON.stringify({
          framesPerSecond,
          ...(preset ? { preset } : { gflops, dims }),
          batchSize,
          backend: kind,
          device,
          precision: half ? precision : 'float32',
          kernels: stepper.kernels?.gemms,
        })
      : `${formatCount(framesPerSecond)} frames/s${preset ? '' : ` (${gflops.toFixed(1)} GFLOP/s)`}`,
  );
}
