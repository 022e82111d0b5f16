import CRC32 from 'crc-32';
import { zipSync } from 'fflate';
import { packTar } from 'modern-tar';
import { describe, expect, test } from 'vitest';
import { withBundles } from '../../src/data/files/bundle-host.ts';
import { listZip } from '../../src/formats/bundles/zip.ts';
import { encodeNpy } from '../../src/formats/tables/npy.ts';
import { matricesOf, memoryHost, refusalOf } from '../data/support.ts';
import { drop, MADE, matrixOf, sourceOf, toneOf } from './support.ts';

const npy = (value) => encodeNpy(matrixOf([[value, 0]]));

describe('names in a zip with no UTF-8 flag', () => {
  /** The member is packed under an ASCII name, which the bytes of `stored` then replace. */
  async function nameOf(stored, extra) {
    const ascii = '~'.repeat(stored.length);
    const zip = Buffer.from(zipSync({ [ascii]: [new Uint8Array(1), { extra }] })).toString('latin1');
    const [{ path }] = await listZip(
      sourceOf(Buffer.from(zip.replaceAll(ascii, stored.toString('latin1')), 'latin1')),
    );
    return path;
  }
  const unicodePath = (stored, name) => ({
    0x5455: new Uint8Array(5),
    0x7075: Buffer.concat([
      Buffer.of(1),
      Buffer.from(Int32Array.of(CRC32.buf(stored)).buffer),
      Buffer.from(name),
    ]),
  });
  const oem = Buffer.from('s\x81\xe1/caf\x82.wav', 'latin1');

  test('are UTF-8, as macOS and Info-ZIP write them', async () => {
    expect(await nameOf(Buffer.from('süß/是.wav'))).toBe('süß/是.wav');
  });

  test('are code page 437, as Windows writes them', async () => {
    expect(await nameOf(oem)).toBe('süß/café.wav');
  });

  test('come from the Unicode path field, unless the member was renamed since', async () => {
    expect(await nameOf(oem, unicodePath(oem, 'да/1.wav'))).toBe('да/1.wav');
    expect(await nameOf(oem, unicodePath(Buffer.from('old'), 'да/1.wav'))).toBe('süß/café.wav');
  });
});

test('files of a tar whose names read alike are not lost in silence', async () => {
  const member = { header: { name: 'caf\uFFFD.npy', size: npy(1).length }, body: npy(1) };
  const host = memoryHost({ 'a.tar': await packTar([member, member]) });
  expect((await refusalOf(matricesOf('a.tar', host))).message).toMatch(
    /a.tar has file names that are not UTF-8/,
  );
});

describe('.npz files', () => {
  const host = memoryHost({
    'd/a.npz': zipSync({ 'data.npy': npy(1) }),
    'd/b.npz': zipSync({ 'data.npy': npy(2) }, { level: 0 }),
    'f.scp': 'a d/a.npz\nb d/b.npz\n',
    'several/all.npz': zipSync({ 'a.npy': npy(1), 'b.npy': npy(2) }),
  });

  test.each(['d', 'd/*.npz', 'f.scp', ['d/a.npz', 'd/b.npz'], 'several/all.npz'].map((path) => [path]))(
    '%j gives each utterance under its name',
    async (path) => {
      expect(await matricesOf(path, host)).toEqual([
        ['a', [[1, 0]]],
        ['b', [[2, 0]]],
      ]);
    },
  );

  test('an array can still be named within its file', async () => {
    expect(await matricesOf('d/a.npz/data.npy', host)).toEqual([['data', [[1, 0]]]]);
  });

  test('in a folder, one with several arrays is refused', async () => {
    expect((await refusalOf(matricesOf('several', host))).message).toMatch(/all.npz holds several arrays/);
  });
});

describe('a bundle as a folder', () => {
  test.each(['zip64.zip', 'bundle.tar.gz'])(
    'a member of %s opens by its path in a new host',
    async (name) => {
      const member = await withBundles(memoryHost(MADE)).open(`s/${name}/inner/u8.wav`);
      expect(Buffer.from(await member.read(0, 1000))).toEqual(MADE['s/u8.wav']);
    },
  );

  test('large members go to scratch, which is removed on closing', async () => {
    const inner = memoryHost({ 'a.zip': zipSync({ big: [new Uint8Array(50 << 20).fill(7), { level: 1 }] }) });
    const host = withBundles(inner);
    expect([...(await (await host.open('a.zip/big')).read((50 << 20) - 2, 9))]).toEqual([7, 7]);
    expect(inner.scratchFiles).toBe(1);
    await host.close();
    expect(inner.scratchFiles).toBe(0);
  });

  test('nesting has a limit, and damage is a reason', async () => {
    const nested = (depth) => zipSync(depth ? { 'n.zip': nested(depth - 1) } : { 'a.wav': toneOf(400) });
    expect(Object.keys((await drop({ 'n.zip': nested(2) })).used)).toEqual(['n.zip/n.zip/n.zip/a.wav']);
    expect(Object.values((await drop({ 'n.zip': nested(3) })).reasons)[0]).toMatch(/which is the limit/);
    expect((await drop({ 'n.zip': nested(0).subarray(0, 99) })).reasons['n.zip']).toMatch(/cut short/);
  });
});
