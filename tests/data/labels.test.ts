import { describe, expect, test } from 'vitest';
import { ClassTable } from '../../src/data/class-table.ts';
import { frameLabels } from '../../src/data/frame-labels.ts';
import { countingCorpus, examplesOf, findingOf, fixture, open, refusalOf } from './support.ts';

const targetsOf = async (...args) =>
  (await examplesOf((await open(...args)).train)).map(({ targets }) => targets);
const inText = (name) =>
  String(fixture(name))
    .match(/ \d+/g)
    .map((label) => [Number(label), 1]);
const two = await countingCorpus([3, 2]);
const openTwo = (labels, roles = {}, contents = {}, settings = {}) =>
  open(roles, { ...two, 'pdfs.ark': labels, ...contents }, settings);
const openWithGaps = (labels) => openTwo(labels, {}, {}, { check: { maxSkipped: 1 } });
const classesIn = async ({ train }) => (await examplesOf(train)).map(({ targets }) => targets[0]);

describe('alignments', () => {
  test.each(['pdfs.ark', 'pdfs.txt', 'pdfs.scp'])('%s gives Kaldi’s pdfs', async (labels) => {
    expect(await targetsOf({ labels })).toEqual(inText('pdfs.txt'));
  });

  test('a comment does not hide that each utterance has one label', async () => {
    expect(await classesIn(await openTwo('# two takes\nu0 1\nu1 0\n'))).toEqual([1, 1, 1, 0, 0]);
  });

  test('a range in a list of labels is refused, not passed over', async () => {
    const opening = openTwo('u0 0 1 2\n', { labels: 'cut.scp' }, { 'cut.scp': 'u0 pdfs.ark:3[1:2]\n' });
    expect((await refusalOf(opening)).message).toMatch(
      /cut.scp, line 1, key u0: only features can have a range/,
    );
  });

  test.each(['final.mdl', 'transitions.txt'])(
    '%s turns transition-ids into pdfs or phones',
    async (model) => {
      const roles = { labels: 'ali.1.gz', 'transition-model': model };
      expect(await targetsOf(roles)).toEqual(inText('pdfs.txt'));
      expect(await targetsOf(roles, {}, { transitionIdsAs: 'phones' })).toEqual(inText('phones.txt'));
    },
  );

  test('several files serve one set, in any order', async () => {
    const lines = String(fixture('pdfs.txt')).split('\n');
    const contents = { a: lines.slice(2).join('\r\n'), b: `\ufeff${lines[1]}\n\n${lines[0]}` };
    expect(await targetsOf({ labels: ['a', 'b'] }, contents)).toEqual(inText('pdfs.txt'));
  });

  test('transition-ids with no model are called so, and so are pdfs with one', async () => {
    expect((await refusalOf(open({ labels: 'ali.1.gz' }))).message).toMatch(
      /look like transition-ids[^]*final\.mdl/,
    );
    expect((await refusalOf(open({ 'transition-model': 'final.mdl' }))).message).toMatch(
      /not transition-ids[^]*leave the model out/,
    );
    expect((await open({ labels: 'ali.1.gz' }, {}, { check: { transitionIds: false } })).classes.count).toBe(
      9,
    );
  });

  test('class numbers past 16 bits are kept', async () => {
    expect(await classesIn(await openTwo('u0 0 40000 70000\nu1 1 1'))).toEqual([0, 40000, 70000, 1, 1]);
  });

  test('features are not taken for labels', async () => {
    expect((await refusalOf(open({ labels: 'feats.ark' }))).message).toMatch(
      /a matrix, such as features, where labels/,
    );
  });
});

describe('soft targets and weights', () => {
  const frames = [40, 33, 52, 7].flatMap((length) => Array.from({ length }, (_, t) => t));

  test.each([
    ['soft.ark', 'weights.txt'],
    ['soft.txt', 'weights.ark'],
  ])('%s is scaled by %s, and weightless frames go', async (labels, weights) => {
    const expected = frames
      .filter((t) => t % 3)
      .map((t) => [t % 4, (0.75 * (t % 3)) / 2, (t + 1) % 4, (0.25 * (t % 3)) / 2]);
    expect(await targetsOf({ labels, weights })).toEqual(expected);
  });

  test('weights can select frames without scaling them, and an equal weight is kept', async () => {
    const selection = { useFrameWeights: false, weightThreshold: 0.1 };
    const { train } = await openTwo(
      'u0 0 1 2\nu1 3 4',
      { weights: 'w' },
      { w: 'u0 [ 0.1 0.09 2 ]\nu1 [ 0 1 ]' },
      { selection },
    );
    expect((await examplesOf(train)).map(({ targets }) => targets)).toEqual([
      [0, 1],
      [2, 1],
      [4, 1],
    ]);
  });

  test('dense posteriors are read, and items of one class are added', async () => {
    const { train } = await openWithGaps('u0 [\n 1 0 0\n 0 0.5 0.5\n 0 0 1 ]\nu1 [ 1 0.25 1 0.75 ] [ ]\n');
    expect((await examplesOf(train)).map(({ targets }) => targets)).toEqual([
      [0, 1],
      [1, 0.5, 2, 0.5],
      [2, 1],
      [1, 1],
    ]);
  });

  test('binary posteriors with only empty frames are not an alignment of zeros', async () => {
    const int = (value) => `\x04${String.fromCharCode(value)}\0\0\0`;
    const labels = Buffer.from(
      `u0 \0B${int(3)}${int(0).repeat(3)}u1 \0B${int(2)}${int(0)}${int(1)}${int(5)}\x04\0\0\x80\x3f`,
      'latin1',
    );
    const dataset = await openWithGaps(labels);
    expect(await classesIn(dataset)).toEqual([5]);
    expect(findingOf(dataset.report, 'unlabelled').cases).toEqual([
      { key: 'u0', detail: '3 of 3 frames' },
      { key: 'u1', detail: '1 of 2 frames' },
    ]);
  });
});

describe('classes', () => {
  test('names are sorted, with numbers in order', async () => {
    const dataset = await openTwo('u0 s10 s2 a\nu1 s2 s2');
    expect(dataset.classes).toEqual({ count: 3, names: ['a', 's2', 's10'] });
    expect(await classesIn(dataset)).toEqual([2, 1, 0, 1, 1]);
  });

  test('one label for each key stands for the whole utterance', async () => {
    expect(await classesIn(await openTwo('u0 yes\nu1 no'))).toEqual([1, 1, 1, 0, 0]);
    expect((await openTwo('u0 3\nu1 0')).classes).toEqual({ count: 2, names: ['0', '3'] });
  });

  test.each(['b 1\r\nc 0\r\na 2\r\n#0 3\r\n', 'c b\na'])('%j fixes the numbers', async (names) => {
    const dataset = await openTwo('u0 a b c\nu1 1 0', { 'class-names': 'names' }, { names });
    expect(dataset.classes).toEqual({ count: 3, names: ['c', 'b', 'a'] });
    expect(await classesIn(dataset)).toEqual([2, 1, 0, 1, 0]);
  });

  test('a model’s own numbering wins over the data’s', async () => {
    const options = { classes: { count: 2, names: ['a', 'b'] } };
    const dataset = await openTwo(
      'u0 0 0 1\nu1 a b',
      { 'class-names': 'names' },
      { names: 'b 0\na 1' },
      { options },
    );
    expect(await classesIn(dataset)).toEqual([1, 1, 0, 0, 1]);
  });

  test.each([
    ['u0 a b c\nu1 0 1', undefined, /Some labels are names and others are numbers/],
    ['u0 0 1 2\nu1 0 1', 'a b', /beyond the output layer[^]*u0: it has class 2, but there are 2 classes/],
    ['u0 a b c\nu1 a a', 'a b', /u0: "c" is not among the class names/],
    ['u0 0 -1 0\nu1 0 1', undefined, /u0: -1 cannot be a class number/],
    ['u0 0,1,1\nu1 0,1', undefined, /"0,1,1" is not a class/],
    ['u0 a a a', 'a b a', /names the class "a" twice/],
    ['u0 a a a', 'a 0\nb 0', /line 2: the number 0 already has a name/],
  ])('%j with the names %j is refused', async (labels, names, message) => {
    expect(
      (await refusalOf(openTwo(labels, names && { 'class-names': 'names' }, { names }))).message,
    ).toMatch(message);
  });
});

describe('timed labels', () => {
  const timing = { frames: 6, period: 100_000, firstCentre: 50_000 };
  const place = (spans, gap) => {
    const labels = { kind: 'timed', spans: spans.map(([start, end, name]) => ({ start, end, name })), gap };
    return [...frameLabels(labels, timing, new ClassTable({ names: ['a', 'b', 'sil'] }), 4)];
  };

  test('halves round up, and a small overrun is cut off', () => {
    expect(
      place([
        [0, 0.015, 'a'],
        [0.015, 0.035, 'b'],
        [0.035, 0.1, 'a'],
      ]),
    ).toEqual([0, 0, 1, 1, 0, 0]);
  });

  test('gaps have no label unless one is named', () => {
    expect(place([[0.02, 0.04, 'b']])).toEqual([-1, -1, 1, 1, -1, -1]);
    expect(place([[0.02, 0.04, 'b']], 'sil')).toEqual([2, 2, 1, 1, 2, 2]);
  });

  test('overlaps and long overruns are faults', () => {
    expect(() =>
      place([
        [0, 0.03, 'a'],
        [0.02, 0.06, 'b'],
      ]),
    ).toThrow(expect.objectContaining({ detail: 'frame 2 is labelled twice' }));
    expect(() => place([[0, 1, 'a']])).toThrow(expect.objectContaining({ kind: 'far-length' }));
  });
});

describe('whole numbers in one pair of brackets', () => {
  test.each([
    ['an alignment', [2, 3], 'u0  [ 0 1 ]\nu1 [ 2 2 1 ]\n', '0,1 1,1 2,1 2,1 1,1'],
    ['an alignment beside an empty one', [2, 2], 'u0 [ 0 1 ]\nx [ ]\nu1 [ 2 2 ]\n', '0,1 1,1 2,1 2,1'],
    ['a label for each utterance', [2, 1], 'u0 [ 3 ]\nu1 [ 1 ]\n', '1,1 1,1 0,1'],
    ['posteriors of one frame each', [1, 1], 'u0 [ 3 1 ]\nu1 [ 0 1 ]\n', '3,1 0,1'],
    ['posteriors beside longer ones', [1, 2], 'u0 [ 3 2 ]\nu1 [ 0 1 ] [ 1 1 ]\n', '3,2 0,1 1,1'],
  ])('are %s', async (_, lengths, labels, expected) => {
    const { train } = await open({}, { ...(await countingCorpus(lengths)), 'pdfs.ark': labels });
    expect((await examplesOf(train)).map(({ targets }) => targets).join(' ')).toBe(expected);
  });
});
