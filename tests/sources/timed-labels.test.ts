import { describe, expect, test } from 'vitest';
import { archiveOf, open } from '../data/support.ts';
import { classesOf, cross, labelsOf, MADE, opened, questionsOf, takes, toneOf } from './support.ts';

describe('timed labels', () => {
  // Frames are centred at 12.5, 22.5 … 82.5 ms.
  const expected = { u: [...'aaaabbbb'] };
  test.each([
    ['u.phn', '0 400 a\n400 800 b\n'],
    ['u.txt', '0.000000\t0.050000\ta\r\n\\\t100.0\t900.0\r\n0,050000\t0,100000\tb'],
    ['u.lab', '0 500000 a -1.5\n500000 1000000 b -2\n'],
    ['all.ctm', ';; made up\nu 1 0.00 0.05 a 0.9\nu 1 0.05 0.05 b\n'],
    ['all.csv', 'File;Start;End;Label\nclips/u.wav;0;0,05;a\nclips/u.wav;0,05;0,1;b\n'],
  ])('%s', async (name, text) => {
    const dataset = await open({ features: 'u.wav', labels: name }, { 'u.wav': toneOf(400), [name]: text });
    expect(await labelsOf(dataset)).toEqual(expected);
  });

  test('gaps are left out, or given the label for gaps', async () => {
    const labelled = (frontEnd) =>
      open(
        { features: 'u.wav', labels: 'u.txt' },
        { 'u.wav': toneOf(400), 'u.txt': '0.03\t0.05\tdog bark\n' },
        { frontEnd, check: { maxSkipped: 1 } },
      );
    expect((await labelsOf(await labelled({}))).u).toEqual(['dog bark', 'dog bark']);
    expect((await labelsOf(await labelled({ gapLabel: '-' }))).u.join('')).toBe('--dog barkdog bark----');
  });

  test("a recording's labels are shared out among its segments", async () => {
    const contents = { ...MADE, 'r.ctm': 'speech A 0 0.05 a\nspeech A 0.05 0.1 b\nspeech A 0.15 0.05 c\n' };
    const dataset = await open({ features: 's/wav.scp', segments: 's/segments', labels: 'r.ctm' }, contents);
    expect(await labelsOf(dataset)).toEqual({ early: [...'aaaabb'], late: [...'bbbbcccc'] });
  });
});

describe('times', () => {
  const gridOf = (...tiers) =>
    `File type = "ooTextFile"\nObject class = "TextGrid"\n\n0\n0.1\n<exists>\n${tiers.length}\n` +
    tiers
      .map(([name, a, b]) => `"IntervalTier"\n"${name}"\n0\n0.1\n2\n0\n0.05\n"${a}"\n0.05\n0.1\n"${b}"\n`)
      .join('');
  const LONG = `File type = "ooTextFile"\r\nObject class = "TextGrid"\r\n\r\nxmin = 0 \r\nxmax = 0.1 \r\ntiers? <exists> \r\nsize = 2 \r\nitem []: \r\n    item [1]:\r\n        class = "TextTier" \r\n        name = "bell" \r\n        xmin = 0 \r\n        xmax = 0.1 \r\n        points: size = 1 \r\n        points [1]:\r\n            number = 0.02 \r\n            mark = "ding" \r\n    item [2]:\r\n        class = "IntervalTier" \r\n        name = "phones" \r\n        xmin = 0 \r\n        xmax = 0.1 \r\n        intervals: size = 2 \r\n        intervals [1]:\r\n            xmin = 0 \r\n            xmax = 5e-2 \r\n            text = "ʃ" \r\n        intervals [2]:\r\n            xmin = 0.05 \r\n            xmax = 0.1 \r\n            text = """a!" \r\n`;

  test.each([
    ['short', gridOf(['phones', 'ʃ', '""a!'])],
    ['long', LONG],
    ['UTF-16', Buffer.from(`\ufeff${LONG}`, 'utf16le').swap16()],
  ])('a TextGrid gives timed labels: %s', async (_, grid) => {
    const dataset = await opened({ ...takes(['d/u.wav']), 'd/u.TextGrid': grid });
    expect((await labelsOf(dataset)).u.join('')).toBe(`ʃʃʃʃ${'"a!'.repeat(4)}`);
  });

  test.each([
    ['d/u.TextGrid', gridOf(['words', 'w', 'w'], ['phones', 'a', 'b'])],
    ['d/u.csv', 'Begin,End,Label,Type,Speaker\n0,0.1,w,words,s\n0,0.05,a,phones,s\n0.05,0.1,b,phones,s\n'],
  ])('the tiers of %s are asked about', async (path, content) => {
    const contents = { ...takes(['d/u.wav']), [path]: content };
    expect((await questionsOf(opened(contents)))[0].slice(1)).toEqual(['words', 'phones']);
    expect(await classesOf(contents, { frontEnd: { tier: 'phones' } })).toEqual(['a', 'b']);
  });

  test('a TextGrid that is cut short is named', async () => {
    const contents = { ...takes(['d/u.wav']), 'd/u.TextGrid': LONG.slice(0, -60) };
    await expect(opened(contents)).rejects.toThrow(/u.TextGrid, at its end: expected/);
  });

  test("Kaldi's frame_shift places timed labels", async () => {
    const features = await archiveOf([['u', Array.from({ length: 8 }, (_, t) => [t])]]);
    const dataset = await opened({
      'd/f.ark': features,
      'd/a.ctm': 'u 1 0 0.01 a\nu 1 0.01 0.03 b\n',
      'd/frame_shift': '0.005\n',
    });
    expect([(await labelsOf(dataset)).u.join(''), dataset.frontEnd.framePeriod]).toEqual(['aabbbbbb', 5]);
  });

  test('labels that count the samples of another rate are asked about', async () => {
    const contents = { ...takes(['d/u.wav'], { rate: 48000 }), 'd/u.phn': '0 800 a\n800 1600 b\n' };
    expect((await questionsOf(opened(contents)))[0].slice(1)).toEqual(['16000', 'own']);
    expect((await labelsOf(await opened(contents, { frontEnd: { labelRate: 16000 } }))).u.join('')).toBe(
      'aaaabbbb',
    );
  });

  test('one recording of a lower rate does not set the rate of all', async () => {
    const others = takes(cross('d/*/*.wav', ['no', 'yes'], [1, 2]), { rate: 44100 });
    expect((await opened(others)).frontEnd.audio.sampleRate).toBe(16000);
    expect((await questionsOf(opened({ ...others, ...takes(['d/no/3.wav']) })))[0].slice(1)).toEqual([
      '16000',
      '8000',
    ]);
  });
});
