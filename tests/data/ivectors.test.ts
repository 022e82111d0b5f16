import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { dataSchema, frontEndSchema } from '../../src/data/config.ts';
import { withSetFiles } from '../../src/data/dataset.ts';
import { UnlabelledSet } from '../../src/data/unlabelled.ts';
import {
  archiveOf,
  countingCorpus,
  examplesOf,
  filesOf,
  findingOf,
  memoryHost,
  open,
  refusalOf,
} from './support.ts';

const STREAM = { 'train features ivector': 'iv/ivectors.ark' };
const binaryVector = (key, values) =>
  Buffer.concat([
    Buffer.from(`${key} \0BFV \x04`),
    Buffer.from(Int32Array.of(values.length).buffer),
    Buffer.from(Float32Array.from(values).buffer),
  ]);
const rowsOf = (count, u) => Array.from({ length: count }, (_, row) => [u, row]);

async function openWith(lengths, ivectors, more = {}, roles = {}) {
  const contents = { ...(await countingCorpus(lengths)), 'iv/ivectors.ark': ivectors, ...more };
  return open({ ...STREAM, ...roles }, contents, { check: { maxSkipped: 0.5 } });
}
const inputsOf = async ({ train }, options) =>
  (await examplesOf(train, { stream: 'ivector', ...options })).map(({ input }) => input);

describe('a stream of i-vectors', () => {
  test.each([
    [
      'binary',
      Buffer.concat([binaryVector('u1', [3, 4]), binaryVector('other', [5, 6]), binaryVector('u0', [1, 2])]),
    ],
    ['text', 'u0 [ 1 2 ]\nu1 [ 3 4 ]\n'],
  ])('with a %s vector for each utterance gives it to every frame', async (_, ivectors) => {
    const dataset = await openWith([2, 30], ivectors);
    expect((await inputsOf(dataset)).map(String)).toEqual([
      ...Array(2).fill('1,2'),
      ...Array(30).fill('3,4'),
    ]);
    expect(findingOf(dataset.report, 'no-stream')).toBeUndefined();
  });

  test('with a vector for each speaker goes by utt2spk, and says so without it', async () => {
    const [ivectors, utt2spk] = ['ann [ 1 2 ]\nbob [ 3 4 ]\n', 'u0 ann\nu1 bob\nu2 ann\n'];
    const dataset = await openWith([1, 2, 1], ivectors, { utt2spk }, { utt2spk: 'utt2spk' });
    expect((await inputsOf(dataset)).join(' ')).toBe('1,2 3,4 3,4 1,2');
    expect((await refusalOf(openWith([1, 2, 1], ivectors))).message).toMatch(
      /no ivector features[^]*utt2spk/,
    );
  });

  test('with a row for each period gives frame t the row t / period, in any context and across fills', async () => {
    const lengths = fc.array(fc.integer({ min: 1, max: 60 }), { maxLength: 4 }).map((rest) => [45, ...rest]);
    const side = fc.integer({ min: 0, max: 12 });
    const holds = async (frames, period, left, right) => {
      const entries = frames.map((length, u) => [`u${u}`, rowsOf(Math.ceil(length / period), u)]);
      const more = period === 10 ? {} : { 'iv/ivector_period': `${period}\n` };
      const dataset = await openWith(frames, await archiveOf(entries), more);
      const spliced = (u, t) =>
        Array.from({ length: left + 1 + right }, (_, k) => [
          u,
          Math.floor(Math.min(frames[u] - 1, Math.max(0, t - left + k)) / period),
        ]).flat();
      expect(await inputsOf(dataset, { context: { left, right }, batchSize: 7, bufferSize: 14 })).toEqual(
        frames.flatMap((length, u) => Array.from({ length }, (_, t) => spliced(u, t))),
      );
    };
    await fc.assert(fc.asyncProperty(lengths, fc.constantFrom(1, 3, 10, 20), side, side, holds), {
      seed: 1,
      numRuns: 40,
    });
  });

  test.each([
    ['by frame', [40, 40, 4], 'ivector features have 4,'],
    ['by period', [4, 4, 2], 'ivector features have 20,'],
  ])('%s does not stretch an entry that is cut', async (_, rows, detail) => {
    const dataset = await openWith(
      [40, 40, 40],
      await archiveOf(rows.map((count, u) => [`u${u}`, rowsOf(count, u)])),
    );
    expect(dataset.train.utterances).toBe(2);
    expect(JSON.stringify(dataset.report.findings)).toContain(detail);
  });

  test('serves features with no labels too', async () => {
    const host = memoryHost({
      ...(await countingCorpus([3])),
      'iv/ivectors.ark': binaryVector('u0', [1, 2]),
    });
    const data = dataSchema.parse({ files: filesOf({ features: 'feats.ark', ...STREAM }) });
    const frames = await withSetFiles(
      'train',
      { data, frontEnd: frontEndSchema.parse({}) },
      host,
      async (files) => {
        const set = await UnlabelledSet.open(
          files,
          { main: 1, ivector: 2 },
          { context: { left: 0, right: 0 } },
          8,
        );
        return (await set.fills().next()).value.frames;
      },
    );
    expect([...frames.get('ivector').data]).toEqual([1, 2, 1, 2, 1, 2]);
  });
});
