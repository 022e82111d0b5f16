import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { quartilesOf } from '../../../src/formats/kaldi/quartiles.ts';
import { archiveOf, distance, fixture, matricesOf, memoryHost, refusalOf } from '../../data/support.ts';

const plain = await matricesOf('feats.ark');
const read = (content, more = {}) => matricesOf('x', memoryHost({ x: content, ...more }));
const messageFor = async (content, more) => (await refusalOf(read(content, more))).message;

describe('against Kaldi', () => {
  test('binary and text agree, and are written again as they were', async () => {
    expect(plain.map(([key, rows]) => `${key} ${rows.length}x${rows[0].length}`).join()).toBe(
      'ann_1 40x5,ann_2 33x5,bob_1 52x5,bob_2 7x5',
    );
    expect(await matricesOf('feats.txt')).toEqual(plain);
    expect(await matricesOf('feats.scp')).toEqual(plain);
    expect(await archiveOf(plain)).toEqual(fixture('feats.ark'));
  });

  test.each([1, 2, 3, 4, 5, 6, 7])('compression method %i is exact both ways', async (method) => {
    const decoded = await matricesOf(`method${method}.decoded.ark`);
    expect(await matricesOf(`method${method}.ark`)).toEqual(decoded);
    expect(await archiveOf(plain, { method })).toEqual(fixture(`method${method}.ark`));
    expect(await read(await archiveOf(plain, { method, binary: false }))).toEqual(decoded);
  });
});

describe('archives', () => {
  test('forms are decided entry by entry, also across joined gzip files', async () => {
    const names = ['feats.txt', 'method2.ark', 'feats.ark', 'method5.ark'];
    const expected = (await Promise.all(names.map((name) => matricesOf(name)))).flat();
    expect(await read(Buffer.concat(names.map(fixture)))).toEqual(expected);
    expect(await read(Buffer.concat(names.map((name) => gzipSync(fixture(name)))))).toEqual(expected);
  });

  test.each([
    ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
    ['CR', (text) => text.replaceAll('\n', '\r')],
    ['a byte order mark', (text) => `\ufeff${text}`],
    ['blank lines', (text) => `\n${text.replaceAll('\n', '\n \n')}`],
    ['no last newline', (text) => text.trimEnd()],
    ['tabs', (text) => text.replaceAll(' ', '\t')],
  ])('%s changes nothing', async (_, change) => {
    for (const name of ['feats.txt', 'feats.scp'])
      expect(await read(change(String(fixture(name))))).toEqual(plain);
  });

  test('any values and sizes survive binary and text', async () => {
    const rows = fc
      .integer({ min: 1, max: 6 })
      .chain((cols) => fc.array(fc.array(fc.float(), { minLength: cols, maxLength: cols })));
    const entries = fc.array(fc.tuple(fc.stringMatching(/^[\wé話-]{1,9}$/), rows), { minLength: 1 });
    const survives = async (written, binary) => {
      expect(await read(await archiveOf(written, { binary }))).toEqual(written);
    };
    await fc.assert(fc.asyncProperty(entries, fc.boolean(), survives), { seed: 1 });
  });

  test('a matrix larger than the reader’s window is read, and long columns decode as short ones do', async () => {
    const long = [
      ['long', Array.from({ length: 30_000 }, (_, t) => [Math.sin(t), t % 97, t].map(Math.fround))],
    ];
    expect(distance(await read(await archiveOf(long, { binary: false })), long)).toBe(0);
    const compressed = await archiveOf(long, { method: 2 });
    const [[, whole]] = await read(compressed);
    expect(await read('part long.ark:5[1000:1009]', { 'long.ark': compressed })).toEqual([
      ['part', whole.slice(1000, 1010)],
    ]);
  });
});

describe('scripts', () => {
  test.each(['feats.ark', 'feats.txt', 'method2.ark', 'method3.ark', 'method5.ark'])(
    'ranges of %s include both ends',
    async (name) => {
      const [[, rows]] = await matricesOf(name);
      const script = ['[2:4]', '[:,1:2]', '[38:42,4:4]']
        .map((range, i) => `k${i} ${name}:6${range}\n`)
        .join('');
      expect((await read(script)).map(([, part]) => part)).toEqual([
        rows.slice(2, 5),
        rows.map((row) => row.slice(1, 3)),
        rows.slice(38).map((row) => row.slice(4)),
      ]);
    },
  );

  test('lines keep their order, and may name files of one matrix', async () => {
    const lines = String(fixture('feats.scp')).trim().split('\n').reverse();
    expect(await read([...lines, 'one one.mat'].join('\n'), { 'one.mat': ' [\n 1 2 ]\n' })).toEqual([
      ...plain.toReversed(),
      ['one', [[1, 2]]],
    ]);
  });

  test.each([
    ['a feats.ark:6[0:43]', /line 1.*outside the matrix of 40 by 5/],
    ['a feats.ark:6[:,0:5]', /outside the matrix/],
    ['a feats.ark:6[4:2]', /not a range/],
    ['a feats.ark:6\nb feats.ark:99999', /line 2: feats.ark, entry "b".*ends early/],
    ['a feats.ark:6\nb', /line 2: the key "b" has no location/],
    ['a gone.ark:6', /gone\.ark/],
    ['a gunzip -c x.gz |', /never run\. Run it yourself/],
  ])('%j is refused', async (script, message) => {
    expect(await messageFor(script)).toMatch(message);
  });
});

describe('bad input', () => {
  test('a header that claims more than the file has is refused', async () => {
    const bytes = Buffer.from(fixture('feats.ark'));
    bytes.writeInt32LE(2 ** 31 - 1, 12);
    expect(await messageFor(bytes)).toMatch(
      /entry "ann_1".*ends early \(bytes needed here: 42949672940, left: 2703\)/,
    );
  });

  test.each([
    [
      'a [\n 1 2\n 3 4 ]\nb [\n 1 2\n 3 4\n 5 ]\n',
      /entry "b".*row 3: it has 1 values, but the rows before it have 2/,
    ],
    ['a [\n 1 2\n 3,5 4 ]\n', /row 2: "3,5" is not a number.*decimal point/],
    ['a [\n 1 2\n', /entry "a".*before a closing \]/],
    [fixture('feats.ark').subarray(0, 2000), /entry "bob_1".*truncated/],
    [gzipSync(fixture('feats.ark')).subarray(0, 900), /truncated or damaged gzip/],
  ])('fault %# is named', async (content, message) => {
    expect(await messageFor(content)).toMatch(message);
  });

  test.each([
    ['pdfs.ark', 'an alignment'],
    ['ali.1.gz', 'an alignment'],
    ['soft.ark', 'posteriors'],
    ['soft.txt', 'posteriors'],
    ['weights.ark', 'frame weights'],
    ['weights.txt', 'frame weights'],
    ['final.mdl', 'a Kaldi model'],
    ['bob.egs', 'training example'],
  ])('%s is recognised as %s', async (name, what) => {
    expect(await messageFor(fixture(name))).toContain(`${what}, where features should be`);
  });

  test('what Kaldi could not read is not written', async () => {
    await expect(archiveOf([['two words', [[1]]]])).rejects.toThrow(/cannot be a key/);
    await expect(archiveOf([['a', [[1, NaN]]]], { method: 1 })).rejects.toThrow(/Cannot write "a".*NaN/);
  });
});

test('the quartiles of a column are those that sorting gives, at every height', () => {
  const value = fc.oneof(fc.integer({ min: -2, max: 2 }), fc.float({ min: -1e6, max: 1e6, noNaN: true }));
  for (let rows = 5; rows < 70; rows++) {
    const data = Float32Array.from(fc.sample(value, { seed: rows, numRuns: 3 * rows }), (own) => own + 0);
    const expected = [0, 1, 2].flatMap((col) => {
      const sorted = data.filter((_, at) => at % 3 === col).sort();
      return [0, rows >> 2, 3 * (rows >> 2), rows - 1].map((rank) => sorted[rank]);
    });
    expect([...quartilesOf({ rows, cols: 3, data })]).toEqual(expected);
  }
});

test.each([1, 3, 64, 65, 200])(
  'the deltas of %i frames keep every bit that checkpoints rely on',
  async (length) => {
    const rows = Array.from({ length }, (_, t) =>
      [0, 1, 2, 3, 4].map((col) => Math.fround(Math.sin(7 * t + col))),
    );
    const host = memoryHost({ x: await archiveOf([['u', rows]]) });
    const [[, found]] = await matricesOf('x', host, {}, { deltas: 1 });
    const at = (t) => rows[Math.max(0, Math.min(length - 1, t))];
    const deltaOf = (t, col) =>
      [-0.2, -0.1, 0, 0.1, 0.2].reduce((sum, weight, k) => Math.fround(sum + weight * at(t + k - 2)[col]), 0);
    expect(found).toEqual(rows.map((row, t) => [...row, ...row.map((_, col) => deltaOf(t, col))]));
  },
);
