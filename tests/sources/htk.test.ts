import { describe, expect, test } from 'vitest';
import { readHtkConfig } from '../../src/formats/htk/config.ts';
import { readHtkFrames, readHtkHeader } from '../../src/formats/htk/features.ts';
import { examplesOf, findingOf, matricesOf, memoryHost, open, refusalOf } from '../data/support.ts';
import { htkOf, labelsOf, sourceOf } from './support.ts';

const ramp = (length, ...scales) => Array.from({ length }, (_, t) => scales.map((scale) => scale * t));
const read = async (bytes) => readHtkFrames(sourceOf(bytes), await readHtkHeader(sourceOf(bytes)));
const as = async (targetKind, bytes) =>
  (await matricesOf('u.htk', memoryHost({ 'u.htk': bytes }), {}, { htk: { targetKind } }))[0][1];
const mlfOf = (records) =>
  `#!MLF!#\n${Object.entries(records)
    .map(([name, lines]) => `"${name}"\n${lines}\n.\n`)
    .join('')}`;

describe('feature files', () => {
  test('either byte order gives the same frames', async () => {
    const big = htkOf(ramp(3, 1, 0.5));
    const little = Buffer.from(big).swap32();
    little.writeUInt16LE(8, 8);
    little.writeUInt16LE(9, 10);
    expect(await read(little)).toEqual(await read(big));
    expect([...(await read(big)).data]).toEqual([0, 0, 1, 0.5, 2, 1]);
  });

  test('a header that claims too much is refused', async () => {
    const bytes = htkOf(ramp(3, 1));
    bytes.writeInt32BE(2 ** 31 - 1, 0);
    expect((await refusalOf(read(bytes))).message).toMatch(/promises 2147483647 frames.*has 24/);
  });

  test('integer kinds are told what they are', async () => {
    const bytes = htkOf(ramp(2, 1), 'WAVEFORM');
    expect((await refusalOf(read(bytes))).message).toMatch(/WAVEFORM holds integers/);
  });
});

describe('TARGETKIND', () => {
  const stored = htkOf(ramp(5, 1, 10, 100), 'MFCC_E_0');
  test.each([
    ['ANON', [2, 20, 200]],
    ['MFCC_0', [2, 20]],
    ['MFCC_E_D', [2, 200, 1, 100]],
    ['ANON_D_A', [2, 1, 0]],
    ['MFCC_E_Z', [0, 0]],
    ['MFCC_E_N_D', [2, 1, 100]],
  ])('%s', async (kind, middle) => {
    expect((await as(kind, stored))[2]).toEqual(middle);
  });

  test.each([
    ['PLP_E', /base differs/],
    ['MFCC_E', /cannot be added/],
  ])('%s cannot be made of MFCC', async (kind, message) => {
    expect((await refusalOf(as(kind, htkOf(ramp(2, 1, 1), 'MFCC')))).message).toMatch(message);
  });

  test('DERIVWINDOWS sets the count and the widths, and side files are refused', async () => {
    const config = await readHtkConfig(sourceOf('TARGETKIND = "plp_0_d"\nDERIVWINDOWS = 3_1\n'));
    expect(config).toMatchObject({ targetKind: 'PLP_0_D_A', windows: [3, 1, 2] });
    expect((await refusalOf(readHtkConfig(sourceOf('\nCMEANDIR = x')))).message).toMatch(/line 2: CMEANDIR/);
  });
});

describe('lists', () => {
  const long = { 'f/long.htk': htkOf(ramp(6, 1)) };

  test("a segment's context is its neighbours, then copies", async () => {
    const contents = {
      ...long,
      'l.scp': 'a.htk=f\\long.htk[1, 2]{0.5}',
      'l.mlf': mlfOf({ '*/a.lab': '0 200000 x' }),
    };
    const { train } = await open({ features: 'l.scp', labels: 'l.mlf' }, contents);
    const examples = await examplesOf(train, { context: { left: 2, right: 1 } });
    expect(examples.map(({ input }) => input)).toEqual([
      [0, 0, 1, 2],
      [0, 1, 2, 3],
    ]);
  });

  test('a segment past the end is not padded', async () => {
    const host = memoryHost({ ...long, 'l.scp': 'a.htk=f/long.htk[4,6]' });
    expect((await refusalOf(matricesOf('l.scp', host))).message).toMatch(
      /has 6 frames, so it has no segment \[4,6\]/,
    );
  });

  test("a missing file is not taken from another speaker's folder", async () => {
    const contents = { 'x/ann/u.htk': htkOf(ramp(2, 1)), 'x/l.scp': '/far/ann/u.htk\n/far/bob/u.htk\n' };
    const error = await refusalOf(matricesOf('x/l.scp', memoryHost(contents), { ignored: 'x' }));
    expect(error.message).toMatch(/names both ann\/u.htk and bob\/u.htk/);
  });
});

describe('master label files', () => {
  const two = { 'd/ann/u.htk': htkOf(ramp(2, 1)), 'd/bob/u.htk': htkOf(ramp(2, 2)) };

  test('equal names are told apart by their folders, and never shared', async () => {
    const mlf = mlfOf({ '/lab/bob/u.rec': '0 200000 b', '*/ann/u.lab': '0 200000 a' });
    const dataset = await open({ features: 'd', labels: 'l.mlf' }, { ...two, 'l.mlf': mlf });
    expect(await labelsOf(dataset)).toEqual({ 'ann/u': ['a', 'a'], 'bob/u': ['b', 'b'] });
    const error = await refusalOf(
      open({ features: 'd', labels: 'l.mlf' }, { ...two, 'l.mlf': mlfOf({ '*/u.lab': '0 200000 a' }) }),
    );
    expect(findingOf(error.report, 'no-labels').count).toBe(2);
    expect(error.message).toContain('*/u.lab');
  });

  test("HVite's states take their phone's name, and frames follow the file's period", async () => {
    const mlf = mlfOf({
      '*/u.lab': '0 200000 s2 1.5 th 9.1 THREE\n200000 400000 s3 2\n400000 600000 s2 1 r 3',
    });
    const contents = { 'u.htk': htkOf(ramp(3, 1), 'USER', 0.02), 'l.mlf': mlf };
    expect(await labelsOf(await open({ features: 'u.htk', labels: 'l.mlf' }, contents))).toEqual({
      u: ['th_s2', 'th_s3', 'r_s2'],
    });
  });

  test('an MLF labels Kaldi features too', async () => {
    const contents = {
      'f.txt': 'u [\n1\n2 ]\n',
      'l.mlf': mlfOf({ '*/u.lab': '0 100000 a\n100000 200000 b' }),
    };
    expect(await labelsOf(await open({ features: 'f.txt', labels: 'l.mlf' }, contents))).toEqual({
      u: ['a', 'b'],
    });
  });
});
