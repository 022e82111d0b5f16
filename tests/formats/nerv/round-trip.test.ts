import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { UserError } from '../../../src/base/errors.ts';
import { Random } from '../../../src/base/random.ts';
import { BLOCK_BYTES, CHUNK_TYPES } from '../../../src/formats/nerv/chunk.ts';
import { listChunks } from '../../../src/formats/nerv/list.ts';
import { MAX_METADATA_BYTES, metadataLength } from '../../../src/formats/nerv/metadata.ts';
import { framed, readAll, writeAll } from './support.ts';

const seeded = { seed: 1, numRuns: 500 };
const METADATA = '{id="p",type="nerv.MatrixParam"}';

const anyMatrix = fc
  .tuple(fc.nat(4), fc.nat(4))
  .chain(([rows, cols]) =>
    fc
      .uint32Array({ minLength: rows * cols, maxLength: rows * cols })
      .map((bits) => ({ rows, cols, data: new Float32Array(bits.buffer) })),
  );
const anyChunk = fc.record({
  id: fc.string({ unit: 'binary' }),
  type: fc.constantFrom(...CHUNK_TYPES),
  info: fc.option(fc.dictionary(fc.string(), fc.string({ unit: 'binary-ascii' }), { maxKeys: 3 }), {
    nil: undefined,
  }),
  matrix: anyMatrix,
});
const anyChunks = fc.uniqueArray(anyChunk, { selector: ({ id }) => id, minLength: 1, maxLength: 4 });

function randomChunk(rows, cols) {
  const random = new Random(1, 'weights');
  const data = Float32Array.from({ length: rows * cols }, () => random.uniform() - 0.5);
  return { id: 'w', type: 'nerv.LinearTransParam', matrix: { rows, cols, data } };
}

const toCrlf = (bytes) => Buffer.from(bytes.toString().replaceAll('\n', '\r\n'));

describe('writing', () => {
  test('lays a chunk out as NERV does', async () => {
    const matrix = { rows: 2, cols: 2, data: Float32Array.of(0.5, -7, 1e-12, -0) };
    expect(String(await writeAll([{ id: 'é', type: 'nerv.BiasParam', matrix }]))).toBe(
      '[0000000000079]\n{id="é",type="nerv.BiasParam"}\n2 2\n0.5 -7 \n9.99999996e-13 -0 \n',
    );
  });

  test('any chunks come back, also after a change to CRLF', async () => {
    const property = fc.asyncProperty(anyChunks, async (chunks) => {
      const bytes = await writeAll(chunks);
      expect(await readAll(bytes)).toEqual(chunks);
      expect(await readAll(toCrlf(bytes))).toEqual(chunks);
    });
    await fc.assert(property, seeded);
  });

  test.each([
    [1, 200_000],
    [200_000, 1],
    [429, 500],
  ])('%i × %i passes in blocks, with progress', async (rows, cols) => {
    const chunk = randomChunk(rows, cols);
    const shares = [];
    const bytes = await writeAll([chunk, { ...chunk, id: 'again' }], (share) => shares.push(share));
    expect(bytes.length).toBeGreaterThan(4 * BLOCK_BYTES);
    expect(shares.length).toBeGreaterThan(4);
    expect(shares.at(-1)).toBe(1);
    for (const file of [toCrlf(bytes), bytes]) {
      const [, { matrix }] = await readAll(file);
      expect(Buffer.from(matrix.data.buffer).equals(Buffer.from(chunk.matrix.data.buffer))).toBe(true);
    }
  });

  test('a matrix whose text is too long to keep comes back too', async () => {
    const chunk = randomChunk(2100, 2100);
    chunk.matrix.data.forEach((value, i, data) => (data[i] = -(1 + Math.abs(value % 1 || 0)) * 1e-20));
    const bytes = await writeAll([chunk]);
    expect(bytes.length).toBeGreaterThan(65 << 20);
    const [{ matrix }] = await readAll(bytes);
    expect(Buffer.from(matrix.data.buffer).equals(Buffer.from(chunk.matrix.data.buffer))).toBe(true);
  });

  test('the metadata limit counts bytes', async () => {
    const chunk = { ...randomChunk(1, 1), info: 'é'.repeat(400) };
    chunk.info += 'x'.repeat(MAX_METADATA_BYTES - metadataLength(chunk));
    const bytes = await writeAll([chunk]);
    expect(bytes.indexOf('\n', 16) - 16).toBe(1023);
    expect(await readAll(toCrlf(bytes))).toEqual([chunk]);
    await expect(writeAll([{ ...chunk, id: 'w2' }])).rejects.toThrow('"w2" has 1024 bytes of metadata');
  });

  test('a repeated id is refused', async () => {
    await expect(writeAll([randomChunk(1, 1), randomChunk(2, 2)])).rejects.toThrow('"w" occurs twice');
  });
});

test('listing reads next to none of a payload', async () => {
  const bytes = await writeAll([randomChunk(300, 400)]);
  let asked = 0;
  const read = async (offset, length) => {
    asked += length;
    return bytes.subarray(offset, offset + length);
  };
  const headers = await listChunks({ name: 'm', size: bytes.length, read });
  expect(headers).toMatchObject([{ id: 'w', shape: { rows: 300, cols: 400 } }]);
  expect(asked).toBeLessThan(bytes.length / 100);
});

describe('damaged files', () => {
  test('a cut inside a chunk is always reported', async () => {
    const property = fc.asyncProperty(anyChunk, fc.boolean(), fc.nat(), async (chunk, crlf, place) => {
      const written = await writeAll([chunk]);
      const bytes = crlf ? toCrlf(written) : written;
      const cut = bytes.subarray(0, 1 + (place % (bytes.length - 2)));
      await expect(readAll(cut)).rejects.toThrow('cut short');
      await expect(readAll(Buffer.concat([framed(METADATA, '1 1\n1 \n'), cut]))).rejects.toThrow('cut short');
    });
    await fc.assert(property, seeded);
  });

  test('only the last line feed may be missing, and only after a whole value', async () => {
    const chunks = [randomChunk(2, 2)];
    expect(await readAll((await writeAll(chunks)).subarray(0, -1))).toEqual(chunks);
    await expect(readAll(framed(METADATA, '1 1\n1.25').subarray(0, -1))).rejects.toThrow('cut short');
  });

  test('changed, lost and added bytes give a message or whole matrices', async () => {
    const byte = fc.oneof(fc.nat(255), fc.constantFrom(...Buffer.from('09[]{}"\\\n\r e-.')));
    const edits = fc.array(fc.tuple(fc.nat(), fc.nat(1), fc.array(byte, { maxLength: 1 })), { maxLength: 3 });
    const property = fc.asyncProperty(anyChunks, edits, async (chunks, edits) => {
      const bytes = [...(await writeAll(chunks))];
      for (const [place, removed, added] of edits) bytes.splice(place % bytes.length, removed, ...added);
      const result = await readAll(Uint8Array.from(bytes)).catch((error) => error);
      if (!Array.isArray(result)) return void expect(result).toBeInstanceOf(UserError);
      expect(result.length).toBeLessThanOrEqual(chunks.length);
      for (const { matrix } of result) expect(matrix.data).toHaveLength(matrix.rows * matrix.cols);
    });
    await fc.assert(property, { ...seeded, numRuns: 3000 });
  });

  test.each([
    ['a shape that the payload cannot fill', framed(METADATA, '20000 20000\n1 \n'), 'too few values'],
    ['a shape over the limit', framed(METADATA, '99999999999 0\n'), 'over the limit'],
    ['a negative shape', framed(METADATA, '-1 2\n1 2\n'), 'rows and columns'],
    ['a bad word', framed(METADATA, '2 2\n1 2\n3 4x\n'), '"4x" at row 2, column 2'],
    ['an endless word', framed(METADATA, `1 1\n${'1'.repeat(3 * BLOCK_BYTES)}`), 'not a number'],
    ['deep tables', framed('{'.repeat(1023), '1 1\n1\n'), 'bad metadata line'],
    ['a length of zero', Buffer.from(`[0000000000000]\n${METADATA}\n1 1\n1\n`), 'too small'],
    ['a last value that grew', Buffer.from(`${framed(METADATA, '1 1\n1.2')}5 \n`), 'spoils its lengths'],
    ['a line end of CR alone', Buffer.from(`[0000000000055]\r${METADATA}\r1 1\r1\r`), 'changed line end'],
    ['another format', Buffer.from('<Nnet>\n'), 'not a NERV chunk file'],
  ])('%s is named', async (_, bytes, message) => {
    await expect(readAll(bytes)).rejects.toThrow(message);
  });
});
