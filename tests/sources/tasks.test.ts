// One label a recording, and what tells the three tasks apart.
import { describe, expect, test } from 'vitest';
import { dataSchema, frontEndSchema } from '../../src/data/config.ts';
import { dataFilesOf } from '../../src/data/drop/recognise.ts';
import { InputFiles } from '../../src/data/files/input-files.ts';
import { settle } from '../../src/data/plan/settle.ts';
import { taskOf } from '../../src/data/plan/task.ts';
import { applyDataOptions } from '../../src/node/data-options.ts';
import { filesOf, matricesOf, memoryHost, open, refusalOf } from '../data/support.ts';
import { cross, decided, drop, htkOf, opened, takes, toneOf } from './support.ts';

const lines = (...rows) => `${rows.join('\n')}\n`;

describe('Speech Commands', () => {
  const clips = cross(
    '*/*_nohash_0.wav',
    ['bed', 'marvin'],
    ['00f0204f', '12345678', 'fb7eb481', '0a2b400e'],
  );
  const noise = {
    ...takes(cross('g/_background_noise_/*.wav', ['dishes', 'pink'])),
    'g/_background_noise_/README.md': 'Noise.',
  };
  const corpus = {
    ...takes(clips.map((path) => `g/${path}`)),
    ...noise,
    'g/README.md': 'Words.',
    'g/LICENSE': 'Free, as it is.',
    'g/validation_list.txt': lines(...clips.filter((path) => path.includes('1234'))),
    'g/testing_list.txt': lines(...clips.filter((path) => path.includes('fb7e'))),
  };

  test('has its lists, its speakers and its noise, which is no class', async () => {
    const { used, open: openIt } = await drop({ ...corpus, ...takes(['g/_unknown_/a/b/talk.wav']) });
    const dataset = await openIt();
    expect(used['g/_background_noise_/*.wav']).toBe('all noise');
    expect(decided(dataset)).toMatchObject({ Labels: 'folder', Speakers: 'name:1' });
    expect([dataset.plan.task, dataset.classes.names]).toEqual(['keywords', ['_unknown_', 'bed', 'marvin']]);
    expect([dataset.train, dataset.cv, dataset.test].map(({ utterances }) => utterances)).toEqual([5, 2, 2]);
  });

  test('given as features has its noise too', async () => {
    const { plan, classes } = await open({ features: 'g', labels: [] }, corpus);
    expect([classes.names, plan.files.filter(({ role }) => role === 'noise').length]).toEqual([
      ['bed', 'marvin'],
      2,
    ]);
  });

  test('one word beside noise or other speech needs no answer', async () => {
    const word = takes(cross('g/hey/*.wav', [1, 2, 3]));
    const { plan } = await opened({ ...word, ...takes(['g/_unknown_/x.wav']) });
    expect(decided({ plan }).Labels).toBe('folder');
    const { files } = await drop({ ...word, ...noise });
    const data = dataSchema.parse({ files: dataFilesOf({ files }) });
    const subject = { data, frontEnd: frontEndSchema.parse({}), sets: ['train'], labelled: true };
    const settled = await settle(subject, new InputFiles(memoryHost({ ...word, ...noise }), data.files));
    expect(settled.frontEnd.labelFrom).toBe('folder');
  });

  test('a folder called noise is a class among classes, and noise beside sets', async () => {
    expect((await opened(takes(cross('d/*/*.wav', ['noise', 'yes'], [1, 2])))).classes.names).toEqual([
      'noise',
      'yes',
    ]);
    const { used } = await drop(
      takes([...cross('d/train/*/*.wav', ['no', 'yes'], [1, 2]), ...cross('d/noise/*.wav', [1, 2])]),
    );
    expect(used['d/noise/*.wav']).toBe('all noise');
  });
});

test.each([
  ['keywords', []],
  ['keywords', lines('a yes', 'b no')],
  ['keywords', lines('file,label', 'a.wav,smart mirror', 'b.wav,no')],
  ['transcripts', lines('a yes yes no', 'b no')],
  ['transcripts', lines('file,text', 'a.wav,smart mirror', 'b.wav,no')],
  ['frames', lines('a 1 1 2', 'b 3 4')],
  ['frames', lines('a s s s s s s t t', 'b t t t t t')],
  ['frames', lines('a 1 0 0.1 yes', 'b 1 0 0.1 no')],
])('the task is %s (%#)', async (task, labels) => {
  const host = memoryHost({ ...takes(['d/a.wav', 'd/b.wav']), labels });
  const files = filesOf({ features: 'd', labels: labels.length > 0 ? 'labels' : [] });
  expect(await taskOf(dataSchema.parse({ files }), frontEndSchema.parse({}), host)).toBe(task);
});

describe('a folder of two kinds', () => {
  const htk = Object.fromEntries(cross('d/*.mfc', ['a', 'b', 'c']).map((path) => [path, htkOf([[1], [2]])]));

  test('does not take a stray recording for its features', async () => {
    const refusal = await refusalOf(matricesOf('d', memoryHost({ ...htk, 'd/beep.wav': toneOf(300) })));
    expect(refusal.message).toMatch(/holds both .mfc and .wav files.*'d\/\*\*\/\*.mfc'/);
  });

  test('passes over one stray file among recordings', async () => {
    expect(
      await matricesOf('d', memoryHost({ ...takes(['d/a.wav', 'd/b.wav']), 'd/a.mfc': htk['d/a.mfc'] })),
    ).toHaveLength(2);
  });
});

describe('flags beside a corpus with transcripts', () => {
  const host = memoryHost({
    ...takes(['d/train/a.wav', 'd/dev/b.wav']),
    'd/train/text': 'a no on',
    'd/dev/text': 'b on no',
    'd/one.dic': 'no N O\non O N',
    'all.ctm': lines('a 1 0 0.1 no', 'b 1 0 0.1 on'),
  });
  const chosen = (flags, task?) =>
    applyDataOptions(
      { data: ['d'], ...flags },
      { data: dataSchema.parse({}), frontEnd: frontEndSchema.parse({}) },
      'train',
      host,
      { task },
    );
  const rows = ({ files }, wanted) =>
    files.filter(({ role }) => role === wanted).map(({ set, path }) => `${set} ${path}`);

  test.each(['frames', undefined])('alignments replace the text of every set (%s)', async (task) => {
    const { data, frontEnd } = await chosen({ labels: ['all.ctm'] }, task);
    expect([rows(data, 'labels'), await taskOf(data, frontEnd, host)]).toEqual([['all all.ctm'], 'frames']);
  });

  test('a lexicon and the settings for text are for a recogniser', async () => {
    const { data, frontEnd } = await chosen({
      lexicon: 'd/one.dic',
      keepPunctuation: true,
      textCase: 'keep',
    });
    expect([rows(data, 'lexicon'), rows(data, 'ignored')]).toEqual([['all d/one.dic'], []]);
    expect(frontEnd.text).toMatchObject({ case: 'keep', stripPunctuation: false, stripTags: true });
    expect((await refusalOf(chosen({ lexicon: 'd/one.dic' }, 'frames'))).message).toMatch(/"recogniser"/);
  });
});
