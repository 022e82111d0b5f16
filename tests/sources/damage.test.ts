// Whatever is done to a binary file, reading it ends in values or in a message for the user.
import fc from 'fast-check';
import { gunzipSync, zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { UserError } from '../../src/base/errors.ts';
import { withBundles } from '../../src/data/files/bundle-host.ts';
import { recognise } from '../../src/data/drop/recognise.ts';
import { matricesOf, memoryHost } from '../data/support.ts';
import { htkOf, MADE, toneOf } from './support.ts';

/** Two frames of one column, after their scale and offset. */
const compressed = Buffer.from('00000006000186a000020409' + '4000000040400000' + '00010005', 'hex');

const FEATURES = {
  'plain.htk': htkOf(
    [
      [1, 2],
      [3, 4],
    ],
    'MFCC_E',
  ),
  'compressed.htk': compressed,
  'tone.wav': toneOf(400, { seconds: 0.03 }),
  'extensible.wav': MADE['s/s24-stereo.wav'],
  'a.sph': MADE['s/big.sph'],
  'a.npy': MADE['s/f8be.npy'],
  'fortran.npy': MADE['s/fortran.npy'],
};
const BUNDLES = {
  'a.zip': zipSync({ 'inner/u8.wav': MADE['s/u8.wav'], 'inner/wav.scp': [MADE['s/wav.scp'], { level: 0 }] }),
  'zip64.zip': MADE['s/zip64.zip'],
  'a.tar.gz': MADE['s/bundle.tar.gz'],
  'a.tar': gunzipSync(MADE['s/bundle.tar.gz']).subarray(0, 3072),
};

function damaged(bytes) {
  // Headers are where a wrong byte does most harm.
  const place = fc.oneof(fc.nat(Math.min(bytes.length, 160) - 1), fc.nat(bytes.length - 1));
  const edits = fc.array(fc.tuple(place, fc.oneof(fc.constantFrom(0, 0x7f, 0xff), fc.nat(255))), {
    maxLength: 3,
  });
  return fc.tuple(edits, fc.option(place, { freq: 2 })).map(([changes, cut]) => {
    const copy = Uint8Array.from(bytes);
    for (const [at, byte] of changes) copy[at] = byte;
    return copy.subarray(0, cut ?? undefined);
  });
}

async function outcomesOf(bytes, read) {
  const outcomes = new Set();
  const attempt = async (copy) => {
    try {
      await read(copy);
      outcomes.add('read');
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      outcomes.add('refused');
    }
  };
  await fc.assert(fc.asyncProperty(damaged(bytes), attempt), { seed: 4, numRuns: 300 });
  return outcomes;
}

test.each(Object.keys(FEATURES))('%s, cut and corrupted', async (name) => {
  const outcomes = await outcomesOf(FEATURES[name], async (bytes) => {
    const host = memoryHost({ [name]: bytes });
    expect((await recognise([name], host)).files).toHaveLength(1);
    await matricesOf(name, host, {}, /wav|sph/.test(name) ? { audio: { sampleRate: 8000 } } : {});
  });
  expect(outcomes).toEqual(new Set(['read', 'refused']));
});

test.each(Object.keys(BUNDLES))('%s, cut and corrupted', async (name) => {
  const outcomes = await outcomesOf(BUNDLES[name], async (bytes) => {
    const host = withBundles(memoryHost({ [name]: bytes }));
    const member = await host.open(`${name}/inner/u8.wav`);
    const contents = Buffer.from(await member.read(0, member.size));
    // Only a plain tar has no checksum of its contents.
    if (name !== 'a.tar') expect(contents).toEqual(MADE['s/u8.wav']);
  });
  expect(outcomes).toEqual(new Set(['read', 'refused']));
});

test('compressed values are (s + B) / A', async () => {
  expect(await matricesOf('u.htk', memoryHost({ 'u.htk': compressed }))).toEqual([['u', [[2], [4]]]]);
});
