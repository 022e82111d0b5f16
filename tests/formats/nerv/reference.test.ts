import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { memorySource } from '../../../src/base/bytes.ts';
import { UserError } from '../../../src/base/errors.ts';
import { listChunks } from '../../../src/formats/nerv/list.ts';
import { isChunkFile } from '../../../src/formats/nerv/opening.ts';
import { readAll } from './support.ts';

const fixture = (path) => readFileSync(new URL(`../../fixtures/nerv/${path}`, import.meta.url));
const verdicts = ['chunks', 'reader'].flatMap((folder) =>
  Object.entries(JSON.parse(fixture(`${folder}/expected.json`))).map(([name, verdict]) => ({
    path: `${folder}/${name}`,
    ...verdict,
  })),
);

const MENDED = ['reader/bom.nerv', 'reader/crlf_converted.nerv'];
const FAULTS = {
  'chunks/multi_matrix.nerv': 'chunk "pair" has the unknown type "nerv.PairParam"',
  'reader/comma_decimal.nerv':
    'has "1,5" at row 1, column 1, which is not a number. Values take a decimal point',
  'reader/duplicate_id.nerv': 'chunk "p" occurs again at byte 58',
  'reader/json_metadata.nerv': 'It must be a Lua table',
  'reader/meta_1024.nerv': 'metadata line of more than 1023 bytes',
  'reader/no_id.nerv': 'it has no id',
  'reader/too_few_values.nerv': 'too few values for a 2 × 2 matrix',
  'reader/truncated.nerv': 'chunk at byte 58 is cut short',
  'reader/unknown_type.nerv': 'chunk "q" has the unknown type "nerv.NoSuchParam"',
};

describe('files that NERV loads', () => {
  test.each(verdicts.filter(({ loads }) => loads))('$path gives its values', async ({ path, chunks }) => {
    const ours = (await readAll(fixture(path))).map(({ id, type, matrix }) => [
      id,
      { id, type, shape: [matrix.rows, matrix.cols], values: [...matrix.data] },
    ]);
    const toFloat = (text) => Math.fround(Number(text.replace('inf', 'Infinity')));
    const nervs = chunks.map((chunk) => [chunk.id, { ...chunk, values: chunk.values.map(toFloat) }]);
    expect(new Map(ours)).toEqual(new Map(nervs));
  });

  test('info comes back as Lua reads it', async () => {
    const infoOf = async (path) => (await readAll(fixture(path))).map(({ info }) => info);
    expect(await infoOf('chunks/info.nerv')).toEqual([
      {},
      {
        1: 'first',
        2: 2,
        3: [3, 4],
        10: 'ten',
        wcost: 1e-6,
        pi: 3.1415926535898,
        sub: { deep: { n: -1 } },
        ok: true,
        no: false,
        'not an id': 'x',
        big: 1e21,
        lrate: 0.8,
      },
      { single: "it's", both: `it's "x"`, newline: 'a\nb', brace: '},{', double: 'say "hi"', tab: 'a\tb' },
      { note: '声学模型' },
    ]);
    expect(await infoOf('chunks/backslash.nerv')).toEqual([{ path: 'dir\new' }]);
    expect(await infoOf('reader/extra_keys.nerv')).toEqual([{ a: [1, 2], s: 'A"\\' }]);
  });
});

describe('files that NERV refuses', () => {
  const refused = verdicts.filter(({ loads, path }) => !loads && !MENDED.includes(path));
  test.each(refused)('$path names its fault', async ({ path }) => {
    const error = await readAll(fixture(path)).catch((error) => error);
    expect(error).toBeInstanceOf(UserError);
    expect(error.message).toMatch(/^model\.nerv: /);
    expect(error.message).toContain(FAULTS[path]);
  });

  test.each(MENDED)('%s gives the values of the clean file', async (path) => {
    expect(isChunkFile(fixture(path).subarray(0, 20))).toBe(true);
    expect(await readAll(fixture(path))).toEqual(await readAll(fixture('reader/trailing_newline.nerv')));
  });

  test('chunks of unknown types are still listed', async () => {
    expect(await listChunks(memorySource('m', fixture('chunks/multi_matrix.nerv')))).toMatchObject([
      { id: 'pair', type: 'nerv.PairParam', info: { count: 2 }, end: 149 },
      { id: 'after', type: 'nerv.BiasParam', shape: { rows: 1, cols: 2 }, end: 227 },
    ]);
  });
});

test.each(['', '[1, 2, 3]\n', '[ 0.5 1.5 2.5 ]\n', '<Nnet>\n'])(
  '%j is not taken for a chunk file',
  (text) => {
    expect(isChunkFile(Buffer.from(text))).toBe(false);
  },
);
