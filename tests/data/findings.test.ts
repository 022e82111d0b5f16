import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { range } from '../../src/base/lists.ts';
import { Random } from '../../src/base/random.ts';
import { initialise } from '../../src/network/initialise.ts';
import { resolveNetwork } from '../../src/network/analyse.ts';
import { defaultProject } from '../../src/train/presets.ts';
import { toneOf } from '../sources/support.ts';
import { findingOf, open, refusalOf } from './support.ts';
import { noise, openSets, setOf, utterancesOf } from './synthetic.ts';

const unsplit = { validation: { splitBy: 'none' } };
const kindsOf = ({ report }) => report.findings.map(({ kind }) => kind);
const withRows = (count, frames, change) =>
  utterancesOf(count, (u) => ({ rows: noise(u, frames).map((row, t) => change(row, u, t)) }));

describe('a wild value', () => {
  test('anywhere skips its utterance, and leaves no trace in the moments', async () => {
    const size = fc.constantFrom(300, -1e4, 1e10, -3e38);
    const property = fc.asyncProperty(fc.nat(29), fc.nat(39), size, async (utterance, frame, value) => {
      const train = withRows(30, 40, ([x, y], u, t) => [x, u === utterance && t === frame ? value : 100 + y]);
      const { report, streams } = await openSets({ train }, unsplit);
      const detail = `frame ${frame}, column 1 is ${value}`;
      expect(report.findings).toMatchObject([{ kind: 'wild', cases: [{ key: `u${utterance}`, detail }] }]);
      expect(streams).toEqual((await openSets({ train: train.toSpliced(utterance, 1) }, unsplit)).streams);
    });
    await fc.assert(property, { seed: 1, numRuns: 15, examples: [[0, 0, 1e10]] });
  });

  test('is kept if the user says so', async () => {
    const train = withRows(30, 4, (row, u) => (u === 3 ? [1e10, 0, 0] : row));
    expect(kindsOf(await openSets({ train }, { check: { wildValues: false } }))).toEqual([]);
  });

  const random = new Random(1, 'tails');
  test.each([
    ['a long tail', ([x, y, z]) => [Math.exp(3 * (x + y + z))]],
    ['a rare flag', ([x]) => [x, random.uniform() < 0.002 ? 1 : 0]],
    ['columns that each mark a rare class', ([x], u) => range(40).map((c) => (c === u % 40 ? 1 : 1e-6 * x))],
  ])('is not seen in %s', async (_, change) => {
    expect(kindsOf(await openSets({ train: withRows(200, 10, change) }, unsplit))).toEqual([]);
  });
});

test.each([
  ['subnormal', (x) => 1e-42 * x],
  ['constant but for rounding', (x) => 1000 + 1e-4 * x],
])('a column that is %s is reported, and not scaled up', async (_, flat) => {
  const dataset = await openSets({ train: withRows(20, 4, ([x, y]) => [flat(x), 1e-12 * y]) });
  expect(findingOf(dataset.report, 'flat-column').cases).toMatchObject([{ key: 'column 0' }]);
  const network = resolveNetwork(defaultProject().graph, { streams: dataset.streams, classes: 2 });
  const scales = initialise(network, new Map([['main', dataset.streams[0]]]), 1).get('scale_window').data;
  expect([scales[0], Math.round(Math.log10(scales.at(-1)))]).toEqual([1, 12]);
});

test('a cv column on another scale is reported', async () => {
  const train = withRows(20, 4, ([x, y]) => [x, 1e-9 * y]);
  const { report } = await openSets({ train, cv: [{ key: 'v', labels: 0, rows: noise('v', 4, 2) }] });
  expect(report.findings).toMatchObject([{ kind: 'other-scale', set: 'cv', cases: [{ key: 'column 1' }] }]);
});

describe('labels with the wrong length', () => {
  const refusal = (labels, settings) =>
    refusalOf(openSets({ train: utterancesOf(4, (u) => ({ labels, rows: noise(u, 90) })) }, settings));

  test.each([[['zero', 'five']], [[17, 4, 4, 9, 23]]])(
    '%j are transcripts, whatever the tolerance',
    async (words) => {
      for (const lengthTolerance of [4, 1000]) {
        const { report, message } = await refusal(words, { check: { lengthTolerance } });
        expect(report.findings[0].kind).toBe('transcripts');
        expect(message).not.toMatch(/tolerance|data to skip/i);
      }
    },
  );

  test('get the advice to trim only if they are nearly right', async () => {
    expect((await refusal(Array(84).fill(1))).message).toMatch(/^.*\n.*lengths differ[^]*“Length tolerance”/);
    const { message } = await refusal(Array(30).fill(1));
    expect(message).toMatch(/^.*\n.*far apart[^]*frame rate/);
    expect(message).not.toMatch(/tolerance|--/);
  });
});

describe('timed labels', () => {
  const phones = '0 4000 sil\n4000 12000 a\n12000 16000 sil\n';
  const recordings = (rates, labels, settings) => {
    const files = rates.flatMap((rate, i) => [
      [`audio/${i}.wav`, toneOf(300 + 50 * i, { seconds: 1, rate })],
      [`labels/${i}.phn`, labels],
    ]);
    return open({ features: 'audio', labels: 'labels' }, Object.fromEntries(files), settings);
  };
  const lenient = { frontEnd: { gapLabel: 'sil' }, check: { maxSkipped: 1 } };
  /** Utterances of 100 frames, each with the words `[start, length]`. */
  const words = async (spans, settings) => {
    const { roles, contents } = await setOf(utterancesOf(3, (u) => ({ rows: noise(u, 100) })));
    const ctm = range(3).flatMap((u) => spans.map(([start, length]) => `u${u} 1 ${start} ${length} word\n`));
    return open({ ...roles, labels: 'a.ctm' }, { ...contents, 'a.ctm': ctm.join('') }, settings);
  };

  test.each([8000, 22_050, 48_000])(
    'for 16 kHz that are said to be of their audio’s own %i Hz stop, however much may be skipped',
    async (rate) => {
      const { report, message } = await refusalOf(
        recordings([rate, rate], phones, { ...lenient, frontEnd: { gapLabel: 'sil', labelRate: 'own' } }),
      );
      expect(report.findings[0].kind).toBe('wrong-clock');
      expect(message).toMatch(/another sample rate/);
      expect(message).not.toMatch(/tolerance/i);
    },
  );

  test('skip the one recording that has another rate', async () => {
    const frontEnd = { gapLabel: 'sil', labelRate: 'own', audio: { sampleRate: 16_000 } };
    const { report } = await recordings([16_000, 48_000, 16_000], phones, { ...lenient, frontEnd });
    expect(report.findings).toMatchObject([{ kind: 'misplaced', cases: [{ key: '1' }] }]);
  });

  test('of words stop if they all lie in the first half, unless the user vouches for them', async () => {
    const early = [
      [0.1, 0.1],
      [0.3, 0.15],
    ];
    expect((await refusalOf(words(early, lenient))).message).toMatch(
      /end at 0.45 s.* 1.00 s[^]*frame period/,
    );
    expect(kindsOf(await words(early, { ...lenient, check: { labelTimes: false } }))).toEqual([]);
  });

  test('with silence between stop until the gaps have a class or the limit is raised', async () => {
    const spans = [
      [0.1, 0.3],
      [0.5, 0.3],
    ];
    const { message } = await refusalOf(words(spans));
    expect(message).toMatch(
      /^.*\n.*without a label[^]*“Label for gaps”[^]*40.00 % of the frames[^]*“Most data to skip”/,
    );
    expect((await words(spans, { frontEnd: { gapLabel: 'sil' } })).report.sets[0].examples).toBe(300);
    expect((await words(spans, { check: { maxSkipped: 0.5 } })).report.sets[0].examples).toBe(180);
  });
});
