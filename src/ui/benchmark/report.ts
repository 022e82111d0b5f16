// The benchmark in words, for the page and for the clipboard.
import { version } from '../../../package.json';
import { formatCount } from '../../base/units.ts';
import { BATCH_SIZE, NETS } from '../../train/benchmark.ts';
import { BACKEND_NAMES } from '../backend/words.ts';
import { flopsOf, type Row } from './plan.ts';
import type { Benchmark } from './store.ts';

export const HEADINGS = ['Back end', 'Net', 'Frames/s', 'GFLOP/s', 'Notes'];

export function cellsOf({ kind, net, speed, problem = '' }: Row): string[] {
  const figures = speed
    ? [formatCount(speed.framesPerSecond), (flopsOf(net, speed) / 1e9).toFixed(1)]
    : ['–', '–'];
  return [BACKEND_NAMES[kind], net, ...figures, problem];
}

/** Of the machine, and of what is timed. */
export function factsOf({ backends, noWebGpu }: Benchmark, browser: string): [name: string, value: string][] {
  const device = (kind: Row['kind']): string | undefined =>
    backends.find((info) => info.kind === kind)?.device;
  const nets = Object.entries(NETS).map(([name, dims]) => `${name} ${dims.join('-')}`);
  return [
    ['WebGPU', device('webgpu') ?? noWebGpu!],
    ['wasm', device('wasm')!],
    ['Browser', browser],
    ['Nerv Studio', version],
    ['Nets', nets.join(', ')],
    ['Step', `sigmoid layers, batches of ${BATCH_SIZE}, momentum and weight decay`],
  ];
}

export function markdownOf(benchmark: Benchmark, browser: string): string {
  const table = [HEADINGS, ['---', '---', '--:', '--:', '---'], ...benchmark.rows.map(cellsOf)];
  return [
    '### Nerv Studio benchmark',
    '',
    ...factsOf(benchmark, browser).map(([name, value]) => `- ${name}: ${plain(value)}`),
    '',
    ...table.map((cells) => `| ${cells.map(plain).join(' | ')} |`),
    '',
  ].join('\n');
}

/** A driver's name or message may hold anything. */
function plain(text: string): string {
  return text.replace(/\s+/g, ' ').replace(/[\\|<[*`]/g, '\\$&');
}
