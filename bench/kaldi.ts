// Native Kaldi's nnet1 trainer, on the same nets with the same batch size, momentum and decay.
import { writeFile } from 'node:fs/promises';
import { availableParallelism, devNull } from 'node:os';
import { join } from 'node:path';
import { BATCH_SIZE, NETS, type Net } from '../src/analysis/benchmark.ts';
import { findOnPath } from '../scripts/chromium.ts';
import { FEATURE_WIDTH, writeCorpus } from './corpus.ts';
import { run } from './platforms.ts';
import { RULE } from './step/entrant.ts';

const TRAINER = 'nnet-train-frmshuff';
/** Five seconds' worth or more on two cores. */
const FRAMES = { small: 200_000, medium: 15_000, switchboard: 4000 };

export const hasKaldi = (): boolean => findOnPath(TRAINER) !== undefined;

const component = (name: string, inputs: number, outputs: number, rest = ''): string =>
  `<${name}> <InputDim> ${inputs} <OutputDim> ${outputs} ${rest}\n`;

function prototypeOf(net: Net): string {
  const widths = NETS[net];
  const layers = widths.slice(1).map((width, i) => {
    const start = `<BiasMean> 0 <BiasRange> 0 <ParamStddev> ${widths[i] ** -0.5}`;
    const activation = i < widths.length - 2 ? 'Sigmoid' : 'Softmax';
    return component('AffineTransform', widths[i], width, start) + component(activation, width, width);
  });
  return layers.join('');
}

/** The better of one thread and all. */
export async function measureKaldi(
  net: Net,
  parent: string,
): Promise<{ framesPerSecond: number; threads: number }> {
  console.error(`  Kaldi: the ${net} net`);
  const { folder: cwd, features, labels } = await writeCorpus(parent, net, FRAMES[net]);
  const splice = component('Splice', FEATURE_WIDTH, NETS[net][0], '<BuildVector> -5:5 </BuildVector>');
  for (const [name, prototype] of Object.entries({ splice, start: prototypeOf(net) })) {
    await writeFile(join(cwd, `${name}.proto`), prototype);
    await run('nnet-initialize', [`${name}.proto`, `${name}.nnet`], { cwd });
  }
  await run('ali-to-post', [`ark:${labels}`, 'ark:post.ark'], { cwd });
  const args = [
    '--use-gpu=no',
    '--feature-transform=splice.nnet',
    `--minibatch-size=${BATCH_SIZE}`,
    `--learn-rate=${RULE.step}`,
    `--momentum=${RULE.momentum}`,
    // Kaldi multiplies this by the rate and the batch size.
    `--l2-penalty=${RULE.decay / RULE.step / BATCH_SIZE}`,
    `ark:${features}`,
    'ark:post.ark',
    'start.nnet',
    devNull,
  ];

  let best = { framesPerSecond: 0, threads: 0 };
  for (const threads of new Set([1, availableParallelism()])) {
    const limits = ['OPENBLAS', 'MKL', 'OMP'].map((library) => [`${library}_NUM_THREADS`, String(threads)]);
    const { stderr } = await run(TRAINER, args, {
      cwd,
      env: { ...process.env, ...Object.fromEntries(limits) },
    });
    const framesPerSecond = Number(/processing ([\d.e+]+) frames per sec/.exec(stderr)?.[1]);
    if (!framesPerSecond) throw new Error(`${TRAINER} reported no speed:\n${stderr}`);
    if (framesPerSecond > best.framesPerSecond) best = { framesPerSecond, threads };
  }
  return best;
}
