import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { FileReads } from '../../src/worker/host/file-reads.ts';

vi.mock('../../src/worker/host/turn.ts', () => ({ yieldIfBusy: async () => {} }));

const byteAt = (place, salt) => (place * 31 + (place >> 8) + salt) & 255;
let trips = 0;

/** Too large to be kept whole. */
class LargeFile {
  size = 200e6;
  constructor(readonly salt) {}
  slice(start, end) {
    return { start, end: Math.min(end, this.size), salt: this.salt };
  }
}
vi.stubGlobal('File', LargeFile);
vi.stubGlobal(
  'FileReaderSync',
  class {
    readAsArrayBuffer({ start, end, salt }) {
      trips++;
      return new Uint8Array(Math.max(0, end - start)).map((_, i) => byteAt(start + i, salt)).buffer;
    }
  },
);

test('reads that overlap, skip, change files or pass the end give the bytes asked for', async () => {
  const read = fc.record({
    salt: fc.constantFrom(0, 0, 0, 1),
    skip: fc.oneof(fc.constant(0), fc.integer({ min: -60, max: 60 })),
    length: fc.nat(50),
  });
  const property = fc.asyncProperty(fc.array(read, { minLength: 20, maxLength: 40 }), async (steps) => {
    const reads = new FileReads();
    const sources = await Promise.all([0, 1].map((salt) => reads.open('file', new LargeFile(salt))));
    let offset = 200e6 - 500;
    for (const { salt, skip, length } of steps) {
      offset += skip;
      const wanted = new Uint8Array(Math.max(0, Math.min(length, 200e6 - offset))).map((_, i) =>
        byteAt(offset + i, salt),
      );
      expect(await sources[salt].read(offset, length)).toEqual(wanted);
      offset += length;
    }
  });
  await fc.assert(property, { seed: 1 });
});

test('a file that is read through takes few trips', async () => {
  const source = await new FileReads().open('file', new LargeFile(0));
  trips = 0;
  for (let i = 0; i < 1000; i++) await source.read(i * 100, 110);
  expect(trips).toBeLessThan(12);
});
