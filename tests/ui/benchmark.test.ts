import { expect, test } from 'vitest';
import { cardAdvice } from '../../src/ui/backend/describe.ts';
import { rowsFor, whyLeftOut } from '../../src/ui/benchmark/plan.ts';
import { markdownOf } from '../../src/ui/benchmark/report.ts';

const wasm = { kind: 'wasm', device: '2 threads', reason: '' };
const gpu = { kind: 'webgpu', device: 'acme | <b>', reason: '', half: true, matrices: true };
const seriesOf = (rows) => [...new Set(rows.map(({ kind, precision }) => `${kind} ${precision}`))];

test('mixed precision is tried only where there is f16', () => {
  expect(seriesOf(rowsFor([gpu, wasm]))).toEqual(['webgpu float32', 'webgpu mixed', 'wasm float32']);
  expect(seriesOf(rowsFor([{ ...gpu, half: false }, wasm]))).toEqual(['webgpu float32', 'wasm float32']);
});

test('a net is left out if its own series has been too slow for it', () => {
  const rows = rowsFor([gpu, wasm]);
  rows[0] = { ...rows[0], speed: { framesPerSecond: 8000 } };
  expect(rows.slice(1).map((row) => whyLeftOut(row, rows)?.match(/\d+ s/)[0])).toEqual([
    undefined,
    '6 s',
    ...Array(6).fill(undefined),
  ]);
});

test('the Markdown has the figures and the kernels, and a name cannot break it', () => {
  const kernels = { adapter: 'acme', gemms: { 'NN 256x429x256 f16': 'matrices-64x64' } };
  const rows = rowsFor([gpu, wasm]);
  rows[3] = { ...rows[3], speed: { framesPerSecond: 1e6, kernels } };
  rows[4] = { ...rows[4], problem: 'Lost:\na | b' };
  expect(markdownOf({ backends: [gpu, wasm], rows }, 'Chrome').split('\n')).toEqual(
    expect.arrayContaining([
      '- WebGPU: acme \\| \\<b>',
      '- Subgroup matrices: used',
      '| WebGPU | mixed | small | 1,000,000 | 1041.4 | matrices-64x64 |',
      '| WebGPU | mixed | medium | – | – | Lost: a \\| b |',
      '- small, mixed. NN 256x429x256 f16: matrices-64x64',
    ]),
  );
});

test('the way to a discrete card is shown on Windows, unless one is in use for certain', () => {
  const windows = 'Mozilla/5.0 (Windows NT 10.0; Win64; x64)';
  expect(cardAdvice({ ...gpu, device: 'intel gen-12lp' }, windows)).toContain('High performance');
  expect(cardAdvice({ ...gpu, device: 'nvidia ampere' }, windows)).toBeUndefined();
  expect(cardAdvice(gpu, 'Mozilla/5.0 (X11; Linux x86_64)')).toBeUndefined();
});
