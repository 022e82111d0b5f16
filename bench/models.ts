// tsx bench/models.ts [forward|convert] [executable]
// The built forward and convert beside nnet-forward and nnet-copy, if those are on the PATH. All on one thread.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { range } from '../src/base/lists.ts';
import { zeros } from '../src/base/matrix.ts';
import { Random } from '../src/base/random.ts';
import { writeOutput } from '../src/cli/output.ts';
import type { Component } from '../src/formats/chain.ts';
import { writeNnet1 } from '../src/formats/kaldi/nnet1-writer.ts';
import { type Net, NETS } from '../src/train/benchmark.ts';
import { FEATURE_WIDTH, writeCorpus } from './corpus.ts';
import { classesOf } from './nets.ts';
import { timeProgram } from './time-program.ts';

const FRAMES: Record<Net, number> = { small: 360_000, medium: 20_000, switchboard: 5000 };
const [part = 'forward', executable = join(import.meta.dirname, '../dist/cli/main.js')] =
  process.argv.slice(2);
const studio = [process.execPath, executable];
process.env.OPENBLAS_NUM_THREADS = '1';

/** Gives the path of a binary nnet1 file with random weights. */
async function writeNetwork(folder: string, net: Net): Promise<string> {
  const widths = NETS[net];
  const random = new Random(1, 'weights');
  const chain: Component[] = [
    { kind: 'splice', name: '', offsets: range(11, -5), inputs: FEATURE_WIDTH, outputs: widths[0] },
  ];
  for (const [i, outputs] of widths.slice(1).entries()) {
    const weights = zeros(widths[i], outputs);
    random.fillUniform(weights.data, -0.1, 0.1);
    const bias = new Float32Array(outputs);
    const same = { name: '', inputs: outputs, outputs };
    chain.push(
      { ...same, kind: 'affine', inputs: widths[i], blocks: 1, weights, bias, rate: 1, biasRate: 1 },
      i + 2 < widths.length ? { ...same, kind: 'sigmoid' } : { ...same, kind: 'softmax', sizes: [outputs] },
    );
  }
  const path = join(folder, `${net}.nnet`);
  await writeOutput(path, (sink) => writeNnet1(sink, chain, true));
  return path;
}

async function compareForward(folder: string, net: Net): Promise<void> {
  const counts = join(folder, 'counts');
  writeFileSync(counts, `[ ${range(classesOf(net), 1).join(' ')} ]\n`);
  const { features } = await writeCorpus(folder, net, FRAMES[net]);
  const args = [
    `--class-frame-counts=${counts}`,
    await writeNetwork(folder, net),
    `ark:${features}`,
    'ark:/dev/null',
  ];
  console.log(`Log-likelihoods of ${FRAMES[net]} frames, ${net} net`);
  timeProgram('  nerv-studio', ...studio, 'forward', '--backend=wasm', '--threads=1', ...args);
  timeProgram('  Kaldi', 'nnet-forward', '--apply-log', ...args);
}

async function compareConvert(folder: string): Promise<void> {
  const binary = await writeNetwork(folder, 'switchboard');
  const out = (ending: string): string => join(folder, `out${ending}`);
  console.log('The Switchboard net, from binary nnet1 and back');
  for (const ending of ['.nnet.txt', '.tnet', '.nerv', '.safetensors']) {
    timeProgram(`  to ${ending}`, ...studio, 'convert', binary, out(ending));
    timeProgram(`  from ${ending}`, ...studio, 'convert', out(ending), out('.nnet'));
    rmSync(out(ending));
  }
  timeProgram('  to .onnx', ...studio, 'convert', binary, out('.onnx'));
  timeProgram('  Kaldi, to text', 'nnet-copy', '--binary=false', binary, out('.nnet.txt'));
  timeProgram('  Kaldi, from text', 'nnet-copy', out('.nnet.txt'), out('.nnet'));
}

const folder = mkdtempSync(join(tmpdir(), 'nerv-bench-'));
try {
  if (part === 'convert') await compareConvert(folder);
  else for (const net of Object.keys(NETS) as Net[]) await compareForward(folder, net);
} finally {
  rmSync(folder, { recursive: true });
}
