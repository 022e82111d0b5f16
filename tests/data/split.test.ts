import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { range, sum } from '../../src/base/lists.ts';
import { reportText } from '../../src/data/check/report-text.ts';
import { examplesOf, findingOf, keysOf, open, refusalOf } from './support.ts';
import { noise, openSets, setOf, utterancesOf } from './synthetic.ts';

const spoken = (speakers, count = 60) => utterancesOf(count, (u) => ({ speaker: `s${(u >> 1) % speakers}` }));
const split = (train, validation = {}) => openSets({ train }, { validation });
const speakersOf = (corpus) => new Set(range(corpus.utterances).map((u) => corpus.speakerOf(u)));

describe('with no cv set', () => {
  test('utterances are split off by the split’s seed', async () => {
    const { cv, report } = await split(utterancesOf(60));
    expect(report).toMatchObject({ split: { by: 'utterance', seed: 1, copies: 0 }, cvSpeakers: 'unknown' });
    expect(cv.utterances).toBe(6);
    expect(keysOf((await split(utterancesOf(60), { seed: 2 })).cv)).not.toEqual(keysOf(cv));
  });

  test.each([
    [3, 'auto', 20],
    [15, 'auto', 8],
    [2, 'speaker', 30],
  ])('%i speakers are kept whole under %s', async (count, splitBy, held) => {
    const { train, cv, report } = await split(spoken(count), { splitBy });
    expect([cv.utterances, report.cvSpeakers]).toEqual([held, 'held-out']);
    expect(speakersOf(train).size + speakersOf(cv).size).toBe(count);
    expect(reportText(report)).toContain(
      `by speaker (split seed 1). Held out: ${[...speakersOf(cv)].sort().join(', ')}.`,
    );
  });

  test.each([
    ['there are fewer than three speakers', spoken(2)],
    ['the speakers are the classes', spoken(12, 120).map((one) => ({ ...one, labels: one.speaker }))],
    [
      'training can spare no speaker',
      spoken(5).map((one) => ({ ...one, labels: ['sil', 'sil', one.speaker, 'sil'] })),
    ],
  ])(
    'utterances are split off where %s, and the report says that speakers are shared',
    async (reason, train) => {
      const { report } = await split(train);
      expect(report).toMatchObject({
        split: { by: 'utterance', reason },
        cvSpeakers: 'shared',
        findings: [],
      });
    },
  );

  test('where each speaker has one class, the cv speakers have them all', async () => {
    for (const seed of range(5)) {
      const train = utterancesOf(100, (u) => ({ speaker: `s${u % 10}` }));
      expect((await split(train, { seed })).report.sets[1].histogram).toEqual([40, 40]);
    }
  });

  test('neither the main speaker nor one with a single utterance is the cv set', async () => {
    const speakerOf = (u) => (u < 170 ? 'main' : u < 199 ? 'other' : 'brief');
    for (const seed of range(6)) {
      const { report } = await split(
        utterancesOf(200, (u) => ({ speaker: speakerOf(u) })),
        { seed },
      );
      expect(report.split.heldOut.filter((name) => name !== 'brief')).toEqual(['other']);
    }
  });

  test('on any corpus, copies stay together, no class is lost, and the figures are those of each side', async () => {
    const utterance = fc.record({ labels: fc.nat(6), speaker: fc.nat(4), sound: fc.nat(40) });
    const property = fc.asyncProperty(
      fc.array(utterance, { minLength: 8, maxLength: 40 }),
      fc.nat(),
      async (all, seed) => {
        const rowsOf = (sound) => noise(sound, 2 + (sound % 3));
        const corpus = all.map((one, u) => ({ ...one, key: `u${u}`, rows: rowsOf(one.sound) }));
        const { train, cv, streams, report } = await split(corpus, { seed, share: 0.3 });
        const [trained, held] = [train, cv].map((side) =>
          side ? keysOf(side).map((key) => all[key.slice(1)]) : [],
        );
        expect(trained.length + held.length).toBe(all.length);
        for (const { sound, labels } of held) {
          expect(trained.map((one) => one.sound)).not.toContain(sound);
          expect(trained.map((one) => one.labels)).toContain(labels);
        }
        const examples = await examplesOf(train);
        const values = examples.map(({ input }) => input[0]);
        const mean = sum(values) / values.length;
        expect(streams[0].mean[0]).toBeCloseTo(mean, 10);
        expect(streams[0].variance[0]).toBeCloseTo(
          sum(values.map((x) => (x - mean) ** 2)) / values.length,
          10,
        );
        const { histogram } = report.sets[0];
        expect(histogram).toEqual(
          histogram.map((_, c) => examples.filter(({ targets }) => targets[0] === c).length),
        );
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });

  test('a column that varies only in the cv set is constant in training', async () => {
    const held = keysOf((await split(utterancesOf(30))).cv);
    const rowsOf = (key) => noise(key).map(([x, y]) => [held.includes(key) ? x : 0, y]);
    const { streams } = await split(utterancesOf(30, (u) => ({ rows: rowsOf(`u${u}`) })));
    expect(streams[0].variance[0]).toBe(0);
  });

  test.each([
    ['Kaldi’s prefixes', (name) => `sp0.9-${name}`, false],
    ['Lhotse’s suffixes', (name) => `${name}_sp1.1`, false],
    ['utt2uniq', (name) => `rev1-${name}`, true],
  ])('copies and their speakers are known by %s', async (_, mark, listed) => {
    const copy = ({ key, speaker, labels }) => ({
      key: mark(key),
      speaker: mark(speaker),
      labels,
      original: listed ? key : undefined,
    });
    for (const splitBy of ['auto', 'utterance']) {
      const { cv, report } = await split([...spoken(5).map(copy), ...spoken(5)], { splitBy });
      const originals = keysOf(cv).filter((key) => /^u\d+$/.test(key));
      expect(keysOf(cv)).toEqual([...originals.map(mark), ...originals]);
      expect([report.split.copies, originals.length]).toEqual([60, splitBy === 'auto' ? 12 : 6]);
    }
  });

  test('speakers called sp1, sp2… are no copies, and one silent file of each does not make them one', async () => {
    const silence = range(4).map(() => [0, 0, 0]);
    const train = range(60).map((u) => ({
      key: `sp${u % 6}-u${Math.floor(u / 6)}`,
      speaker: `sp${u % 6}`,
      labels: (u / 30) | 0,
      rows: u < 6 ? silence : undefined,
    }));
    expect((await split(train)).report.split).toMatchObject({ by: 'speaker', copies: 5 });
  });

  test('rows of a few categories are equal by chance, and are no copies', async () => {
    const train = utterancesOf(100, (u) => ({ rows: [[u % 2, (u >> 1) % 2]] }));
    const { cv, report } = await split(train);
    expect([cv.utterances, report.split.copies]).toEqual([10, 0]);
  });

  test('utt2spk may have a comment and commas, but not two speakers for a key', async () => {
    const { roles, contents } = await setOf(spoken(20));
    const withList = (list) => open(roles, { ...contents, 'train.utt2spk': list }, { validation: {} });
    const saved = await withList(`# who spoke what\n${contents['train.utt2spk'].replaceAll(' ', ',')}`);
    expect(keysOf(saved.cv)).toEqual(keysOf((await split(spoken(20))).cv));
    expect((await refusalOf(withList('u0 a\nu0 a\nu0 b\n'))).message).toMatch(
      /line 3: "u0" has had another speaker/,
    );
    expect(findingOf((await withList('other a\n')).report, 'no-speaker').count).toBe(60);
  });

  test('an utterance with no speaker is listed, and stays in training', async () => {
    const { train, report } = await split([{ key: 'noise', labels: 0 }, ...spoken(5)]);
    expect([report.split.by, keysOf(train)[0]]).toEqual(['speaker', 'noise']);
    expect(findingOf(report, 'no-speaker').cases).toEqual([{ key: 'noise' }]);
  });

  test('what cannot be split says so', async () => {
    expect((await refusalOf(split(utterancesOf(4), { splitBy: 'speaker' }))).message).toMatch(
      /speaker of u0 is not known/,
    );
    const { cv, report } = await split(utterancesOf(2));
    expect([cv, report.findings[0].kind]).toEqual([undefined, 'no-validation']);
  });

  // The keys are those that the release of format 1 held out.
  test.each([
    [5, 7, 'utterance', 'u4 u13 u31 u38 u47 u53'],
    [12, 3, 'speaker', 'u12 u13 u36 u37'],
  ])('format 1 keeps its split of %i speakers with the seed %i', async (speakers, seed, by, keys) => {
    const { cv, report } = await split(spoken(speakers), { seed, format1: true });
    expect([report.split.by, keysOf(cv).join(' ')]).toEqual([by, keys]);
    // A model records only this much.
    expect(keysOf((await split(spoken(speakers), { seed, splitBy: by })).cv).join(' ')).toBe(keys);
  });
});

describe('a cv or test set that is given', () => {
  const train = [...spoken(3, 12), { key: 'sp0.9-gone', labels: 0, speaker: 's0' }];

  test.each(['cv', 'test'])('loses from %s what training has, under whatever key', async (set) => {
    const given = [
      { key: 'u0', labels: 0 },
      { key: 'renamed', labels: 1, rows: noise('u1') },
      { key: 'sp1.1-u2', labels: 0 },
      { key: 'gone', labels: 0 },
      { key: 'u3', labels: 1, rows: noise('other speech', 5) },
      { key: 'new', labels: 0 },
    ];
    const dataset = await openSets({ train, [set]: given });
    expect([keysOf(dataset[set]), dataset[set].frames]).toEqual([['u3', 'new'], 9]);
    expect(dataset.report.findings).toMatchObject([
      {
        kind: 'also-in-train',
        set,
        cases: [{ key: 'u0' }, { detail: 'as u1' }, { detail: 'as u2' }, { detail: 'as sp0.9-gone' }],
      },
    ]);
    const stored = await openSets({ train, [set]: given }, { validation: { format1: true } });
    expect(stored[set].utterances).toBe(6);
  });

  test('keeps rows that share only their numbers with those of training', async () => {
    const table = (name) => utterancesOf(9, (u) => ({ key: String(u), rows: noise(`${name}${u}`, 1) }));
    const { cv, report } = await openSets({ train: table('a'), cv: table('b') });
    expect([cv.utterances, report.findings]).toEqual([9, []]);
  });

  test('gives way to a split if nothing of it is left', async () => {
    const { report } = await openSets({ train, cv: train });
    expect([report.split.by, report.sets.map(({ name }) => name)]).toEqual(['speaker', ['train', 'cv']]);
  });

  test.each([
    ['sp0.9-s1', 'shared'],
    ['stranger', 'held-out'],
    [undefined, 'unknown'],
  ])('with the speaker %s is said to be %s', async (speaker, cvSpeakers) => {
    const { report } = await openSets({ train, cv: [{ key: 'new', labels: 0, speaker }] });
    expect(report.cvSpeakers).toBe(cvSpeakers);
  });
});
