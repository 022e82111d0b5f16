import { describe, expect, test, vi } from 'vitest';
import { dataSchema, frontEndSchema } from '../../src/data/config.ts';
import { openTestSet } from '../../src/data/dataset.ts';
import { filesOf, findingOf, memoryHost, open, refusalOf } from '../data/support.ts';
import { cross, labelsOf, sourceOf, takes, toneOf } from './support.ts';

const openRecordings = (roles, contents, frontEnd = {}) =>
  open({ labels: [], ...roles }, contents, { frontEnd });

describe('a folder of recordings that is given as features', () => {
  const words = {
    'd/yes/1.wav': toneOf(300, { rate: 44100 }),
    'd/yes/2.wav': toneOf(310, { rate: 22050 }),
    'd/no/3.wav': toneOf(900, { rate: 48000 }),
    'd/no/4.wav': toneOf(910, { rate: 48000 }),
    'd/README': 'Four tones.',
    'd/no/._3.wav': 'litter',
  };
  const named = Object.fromEntries(
    ['a_x', 'a_y', 'b_x', 'b_y'].map((name) => [`d/${name}.wav`, toneOf(500)]),
  );
  const firstOf = (labels) => Object.entries(labels).map(([key, [label]]) => `${key} ${label}`);

  test('the only rule that makes classes is taken, and the front end records it with the rate', async () => {
    const dataset = await openRecordings({ features: 'd' }, words);
    expect(firstOf(await labelsOf(dataset))).toEqual(['1 yes', '2 yes', '3 no', '4 no']);
    expect(dataset.frontEnd).toMatchObject({ labelFrom: 'folder', audio: { sampleRate: 16000 } });
  });

  test('a choice of rules is put to the user', async () => {
    const { questions } = await refusalOf(openRecordings({ features: 'd' }, named));
    expect(questions[0].choices.map(({ label }) => label).join()).toMatch(/2 classes \(a, b\).*\(x, y\)/);
    const dataset = await openRecordings({ features: 'd' }, named, { labelFrom: 'name:-1' });
    expect(firstOf(await labelsOf(dataset))).toEqual(['a_x x', 'a_y y', 'b_x x', 'b_y y']);
  });

  test("a model's front end and classes serve other recordings, at another rate", async () => {
    const { frontEnd, classes } = await openRecordings({ features: 'd' }, named, { labelFrom: 'name:1' });
    const data = dataSchema.parse({ files: filesOf({ 'test features': 'b_z.wav' }) });
    const host = memoryHost({ 'b_z.wav': toneOf(500, { rate: 48000 }) });
    const { report } = await openTestSet(data, frontEnd, host, { classes });
    expect(report.sets[0].histogram).toEqual([0, 8]);
    const error = await refusalOf(openTestSet(data, frontEndSchema.parse({}), host, { classes }));
    expect(error.message).toMatch(/trained on ready-made features/);
  });

  test('audio that cannot be read is listed, not passed over', async () => {
    const error = await refusalOf(
      openRecordings({ features: 'd' }, { ...words, 'd/no/5.aiff': 'FORM\0\0\0\0AIFF' }),
    );
    expect(error.message).toMatch(/5.aiff is audio in a format that is not read/);
  });

  test('one damaged recording among many is skipped and named', async () => {
    const many = Object.fromEntries(
      Array.from({ length: 30 }, (_, i) => [`d/${i % 2}/${i}.wav`, toneOf(400)]),
    );
    const { report, train } = await openRecordings(
      { features: 'd' },
      { ...many, 'd/1/7.wav': toneOf(400).subarray(0, 99) },
    );
    expect(train.utterances).toBe(29);
    expect(JSON.stringify(findingOf(report, 'unreadable'))).toMatch(/d\/1\/7.wav: the header promises/);
  });
});

test.each([
  [{ segments: 'cuts', labels: 'text' }, (key) => `${key}-0000005 ${key} 0.05 0.15\n`, ''],
  [{ labels: 'cuts' }, (key) => `${key}.wav,0.05,0.15,a b\n`, 'file,start,end,text\n'],
])(
  'with a row for each recording, what cuts them is not read for each: %j',
  async (roles, lineOf, header) => {
    const readsWith = async (length) => {
      const keys = Array.from({ length }, (_, i) => `r${i}`);
      const recordings = takes(cross('*.wav', keys), { seconds: 0.2 });
      const cuts = sourceOf(header + keys.map(lineOf).join(''), 'cuts');
      const read = vi.spyOn(cuts, 'read');
      const contents = { ...recordings, cuts, text: keys.map((key) => `${key}-0000005 a b\n`).join('') };
      const { train } = await openRecordings({ features: Object.keys(recordings), ...roles }, contents, {
        text: {},
      });
      expect([train.utterances, train.frames, train.wordsOf(length - 1)]).toEqual([
        length,
        8 * length,
        ['a', 'b'],
      ]);
      return read.mock.calls.length;
    };
    expect(await readsWith(6)).toBe(await readsWith(3));
  },
);
