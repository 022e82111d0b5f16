// The benchmark in words, for the page and for the clipboard.
import { version } from '../../../package.json';
import { BATCH_SIZE, NETS } from '../../analysis/benchmark.ts';
import { type BackendInfo, usesMatrices } from '../../backends/backend.ts';
import { formatCount } from '../../base/units.ts';
import { BACKEND_NAMES, kernelNames } from '../backend/describe.ts';
import { flopsOf, type Row } from './plan.ts';
import type { Benchmark } from './store.ts';

type Fact = readonly [name: string, value: string];

const NO_MATRICES = 'not offered. They need a GPU that has them, and chrome://flags/#enable-unsafe-webgpu';

export const HEADINGS = ['Back end', 'Precision', 'Net', 'Frames/s', 'GFLOP/s', 'Kernels'];

export function cellsOf({ kind, precision, net, speed, problem = '' }: Row): string[] {
  const figures = speed
    ? [formatCount(speed.framesPerSecond), (flopsOf(net, speed) / 1e9).toFixed(1)]
    : ['–', '–'];
  return [
    BACKEND_NAMES[kind],
    precision,
    net,
    ...figures,
    speed?.kernels ? kernelNames(speed.kernels) : problem,
  ];
}

/** Of the machine, and of what is timed. */
export function factsOf({ backends, noWebGpu, rows }: Benchmark, browser: string): Fact[] {
  const [gpu, wasm] = ['webgpu', 'wasm'].map((kind) => backends.find((info) => info.kind === kind));
  const nets = Object.entries(NETS).map(([name, dims]) => `${name} ${widthsOf(dims)}`);
  return [
    ...(gpu ? adapterFacts(gpu, rows) : [['WebGPU', noWebGpu!] as const]),
    ['wasm', wasm!.device],
    ['Browser', browser],
    ['Nerv Studio', version],
    ['Nets', nets.join(', ')],
    ['Step', `sigmoid layers, batches of ${BATCH_SIZE}, momentum and weight decay`],
  ];
}

export function markdownOf(benchmark: Benchmark, browser: string): string {
  const table = [HEADINGS, ['---', '---', '---', '--:', '--:', '---'], ...benchmark.rows.map(cellsOf)];
  return [
    '### Nerv Studio benchmark',
    '',
    ...factsOf(benchmark, browser).map(([name, value]) => `- ${name}: ${plain(value)}`),
    '',
    ...table.map((cells) => `| ${cells.map(plain).join(' | ')} |`),
    '',
    ...benchmark.rows.flatMap(choicesOf),
  ].join('\n');
}

/** The tuner's choice for each shape, as an item of a list. */
function choicesOf({ precision, net, speed }: Row): string[] {
  const choices = Object.entries(speed?.kernels?.gemms ?? {}).map(([shape, name]) => `${shape}: ${name}`);
  return choices.length > 0 ? [`- ${net}, ${precision}. ${plain(choices.join('; '))}`] : [];
}

function adapterFacts({ device, software, half, matrices }: BackendInfo, rows: readonly Row[]): Fact[] {
  const used = rows.some(({ speed }) => usesMatrices(speed?.kernels));
  return [
    ['WebGPU', software ? `${device}, a software adapter` : device],
    ['Mixed precision', half ? 'offered' : 'not offered, for it gains only on f16 subgroup matrices'],
    ['Subgroup matrices', used ? 'used' : matrices ? 'offered, but not used' : NO_MATRICES],
  ];
}

/** As in 429-1024×3-3001. The hidden layers are all of one width. */
function widthsOf(dims: readonly number[]): string {
  return `${dims[0]}-${dims[1]}×${dims.length - 2}-${dims.at(-1)}`;
}

/** A driver's name or message may hold anything. */
function plain(text: string): string {
  return text.replace(/\s+/g, ' ').replace(/[\\|<[*`]/g, '\\$&');
}
