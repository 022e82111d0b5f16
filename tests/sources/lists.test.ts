import { describe, expect, test } from 'vitest';
import { fixture, matricesOf, memoryHost, open, refusalOf } from '../data/support.ts';
import { htkOf, labelsOf, toneOf } from './support.ts';

const framesOf = (path, contents) => matricesOf(path, memoryHost(contents));

describe('paths with spaces', () => {
  const takes = { '/d/My Takes/a 1.htk': htkOf([[1], [2]]), '/d/My Takes/b  2.htk': htkOf([[3], [4]]) };

  test.each([
    ['/d/My Takes/a 1.htk\n/d/My Takes/b  2.htk\n', { a_1: '1,2', b__2: '3,4' }],
    ['My Takes/a 1.htk\nMy Takes/b  2.htk\n', { a_1: '1,2', b__2: '3,4' }],
    ['"My Takes/a 1.htk" "My Takes/b  2.htk"\n', { a_1: '1,2', b__2: '3,4' }],
    ['/d/My Takes/a 1.htk\n', { a_1: '1,2' }],
    ['x.fea=My Takes\\a 1.htk[1,1]\ny=My Takes/b  2.htk[0, 0]\n', { x: '2', y: '3' }],
    ['x My Takes/a 1.htk\ny\t"/d/My Takes/b  2.htk"\n', { x: '1,2', y: '3,4' }],
  ])('in the list %j', async (list, expected) => {
    const entries = await framesOf('/d/list.scp', { ...takes, '/d/list.scp': list });
    expect(Object.fromEntries(entries.map(([key, rows]) => [key, String(rows)]))).toEqual(expected);
  });

  test("in Kaldi's lists of recordings, matrices and archives", async () => {
    const files = {
      'a b/c d.wav': toneOf(300),
      'a b/c d.mat': '[\n 1\n 2 ]',
      'a b/c d.ark': 'k [\n 3\n 4 ]',
    };
    const read = (line) => framesOf('x.scp', { ...files, 'x.scp': line });
    expect(await read('c_d a b/c d.wav')).toEqual(await framesOf('a b/c d.wav', files));
    expect(await read('k a b/c d.mat')).toEqual([['k', [[1], [2]]]]);
    expect(await read('k a b/c d.ark:2[1:1]')).toEqual([['k', [[4]]]]);
  });

  test.each([
    ...['"*/a 1.lab"', "'*/a 1.lab'", '*/My Takes/a 1.lab'].map(
      (name) => `#!MLF!#\n${name}\n0 200000 x\n.\n`,
    ),
    'a_1 A 0 0.02 x\n',
  ])('in the labels %j', async (l) => {
    expect(
      await labelsOf(await open({ features: '/d/My Takes/a 1.htk', labels: 'l' }, { ...takes, l })),
    ).toEqual({
      a_1: ['x', 'x'],
    });
  });
});

describe('an archive of recordings', () => {
  const [a, b] = [toneOf(300), toneOf(900, { seconds: 0.2 })];
  const archive = Buffer.concat([Buffer.from('a '), a, Buffer.from('b '), b]);
  const files = {
    'd/a.wav': a,
    'd/b.wav': b,
    'w.ark': archive,
    'w.scp': `a w.ark:2\nb w.ark:${a.length + 4}\n`,
  };

  test.each(['w.ark', 'w.scp'])('%s gives what the files give', async (path) => {
    expect(await framesOf(path, files)).toEqual(await framesOf('d', files));
  });

  test('is refused if it is cut, or goes on with something else', async () => {
    const messageFor = async (bytes) => (await refusalOf(framesOf('w.ark', { 'w.ark': bytes }))).message;
    expect(await messageFor(archive.subarray(0, -9))).toMatch(/entry "b".*ends early/);
    expect(await messageFor(Buffer.concat([archive, fixture('feats.ark')]))).toMatch(
      /where a recording should be/,
    );
  });
});

describe('an MLF that leads to label files', () => {
  const features = { 'f/m/sa1.htk': htkOf([[1]]), 'f/w/sa1.htk': htkOf([[1]]), 'f/w/si2.htk': htkOf([[1]]) };
  const labelled = async (mlf, labs) => {
    const files = Object.entries(labs).map(([path, name]) => [path, `0 100000 ${name}\n`]);
    const contents = { ...features, ...Object.fromEntries(files), 'x/all.mlf': `#!MLF!#\n${mlf}` };
    const dataset = await open({ features: 'f', labels: 'x/all.mlf' }, contents, {
      check: { maxSkipped: 1 },
    });
    return Object.entries(await labelsOf(dataset)).join(' ');
  };

  test('-> tries the folders that fit in turn, after the records of its own', async () => {
    const mlf = '"*/w/sa1.lab"\n0 100000 own\n.\n"*/si*" -> "none"\n"*/sa?.lab" -> "one"\n"*" -> two\n';
    const labs = { 'x/one/sa1.lab': 'a', 'x/one/si2.lab': 'no', 'x/two/sa1.lab': 'no', 'x/two/si2.lab': 'b' };
    expect(await labelled(mlf, labs)).toBe('m/sa1,a w/sa1,own w/si2,b');
  });

  test("=> follows the features' folders, and takes no other speaker's file", async () => {
    const labs = { 'f/lab/m/sa1.lab': 'a', 'f/lab/w/si2.lab': 'b' };
    expect(await labelled('"*" => "/elsewhere/lab"\n', labs)).toBe('m/sa1,a w/si2,b');
  });

  test('a folder that is not there is named', async () => {
    expect((await refusalOf(labelled('"*" -> "gone"\n', {}))).message).toMatch(
      /label files in gone, but none/,
    );
  });
});

describe("xlabel's files", () => {
  const labelled = async (text, seconds = 0.1) =>
    (
      await labelsOf(
        await open(
          { features: 'u.wav', labels: 'u.lab' },
          { 'u.wav': toneOf(400, { seconds }), 'u.lab': text },
          { check: { maxSkipped: 1 } },
        ),
      )
    ).u.join('');

  test.each([
    ['#\n0.0500 125 a\n0.1000 125 b\n', 'aaaabbbb'],
    [
      'signal u\ntype 0\nseparator ;\nnfields 2\n#\n  0.05  121 a; ey\n  0.07  122\n  0.10  -1 b ; b iy\n',
      'aaaabb',
    ],
    ['#\n0.1 26 a\n', 'aaaaaaaa'],
  ])('%j', async (text, expected) => expect(await labelled(text)).toBe(expected));

  test('a track under a lone # stays a track', async () => {
    expect(await labelled('#\n0.98 1 a\n1.98 2 b\n', 2.5)).toBe('aabb');
  });

  test('times that go back are refused', async () => {
    expect((await refusalOf(labelled('#\n0.05 26 a\n0.04 26 b\n'))).message).toMatch(/u.lab, line 3/);
  });
});
