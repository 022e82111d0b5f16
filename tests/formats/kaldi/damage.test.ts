import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { gunzipByZlib } from '../../../src/node/gunzip.ts';
import { bufferOf, fixture, matricesOf, memoryHost, open } from '../../data/support.ts';
import { damagedCopies, expectClean } from '../../support/damage.ts';

const TRANSITIONS = { labels: 'ali.1.gz' };
const CASES = [
  ...['feats.ark', 'feats.txt', 'feats.scp', 'method2.ark', 'method3.ark', 'method5.ark'].map((name) => [
    name,
    'features',
  ]),
  ...['pdfs.ark', 'pdfs.txt', 'pdfs.scp', 'soft.ark', 'soft.txt'].map((name) => [name, 'labels']),
  ['bob.egs', 'features', { labels: [] }],
  ['weights.ark', 'weights'],
  ['final.mdl', 'transition-model', TRANSITIONS],
  ['transitions.txt', 'transition-model', TRANSITIONS],
  ['cmvn.ark', 'cmvn', { utt2spk: 'utt2spk' }],
  ['global.cmvn', 'cmvn'],
];

test.each(CASES)('a damaged %s gives a clean error or a valid corpus', async (name, role, others = {}) => {
  const settings = { check: { maxSkipped: 1 }, frontEnd: { cmvn: role === 'cmvn' ? 'mean' : 'none' } };
  let refused = 0;
  const holds = async (x) => {
    const dataset = await open({ ...others, [role]: 'x' }, { x }, settings).catch(expectClean);
    if (!dataset) return void refused++;
    let count = 0;
    for await (const fill of bufferOf(dataset.train).fills(0)) {
      count += fill.count;
      expect(fill.frames.get('main').data.every(Number.isFinite)).toBe(true);
      expect(
        fill.targets.data.every((value, i) =>
          i % 2 ? Number.isFinite(value) : value >= 0 && value < dataset.classes.count,
        ),
      ).toBe(true);
    }
    expect(count).toBe(dataset.report.sets[0].examples);
  };
  await fc.assert(fc.asyncProperty(damagedCopies(fixture(name)), holds), { seed: 2, numRuns: 150 });
  expect(refused).toBeGreaterThan(10);
  expect(refused).toBeLessThan(150);
});

describe.each([
  ['fflate', undefined],
  ['zlib', gunzipByZlib],
])('unpacked by %s', (_, gunzip) => {
  const packed = gzipSync(fixture('feats.ark'));
  const read = (x) => matricesOf('x', { ...memoryHost({ x }), gunzip });

  test('a damaged gzip file never gives other values', async () => {
    const expected = await matricesOf('feats.ark');
    const holds = async (x) => {
      const entries = await read(x).catch(expectClean);
      if (entries?.length) expect(entries).toEqual(expected);
    };
    await fc.assert(fc.asyncProperty(damagedCopies(packed), holds), { seed: 3, numRuns: 300 });
  });

  test('joined files are all read, and a hole between them loses none in silence', async () => {
    expect(await read(Buffer.concat([packed, packed]))).toHaveLength(8);
    await expect(read(Buffer.concat([packed, Buffer.alloc(9), packed]))).rejects.toThrow('damaged gzip');
  });
});
