// A decision that changes what is learnt or measured is the user's, a model's or a convention's, or it is a question.
import { gzipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { frontEndSchema } from '../../src/data/config.ts';
import { archiveOf, open } from '../data/support.ts';
import {
  classesOf,
  cross,
  decided,
  drop,
  htkOf,
  labelsOf,
  opened,
  questionsOf,
  takes,
  toneOf,
} from './support.ts';

const AIFF = 'FORM\0\0\0\0AIFF';

describe('labels from paths', () => {
  test.each([
    [cross('d/*/*.wav', ['cat', 'dog'], [1, 2, 3]), ['cat', 'dog'], 'none'],
    [cross('d/*/*_*.wav', ['no', 'yes'], ['ann', 'bob', 'cy'], [1, 2]), ['no', 'yes'], 'name:1'],
  ])('class folders need no answer (%#)', async (paths, names, speakers) => {
    const dataset = await opened({
      ...takes(paths),
      'd/README.md': 'Some words.',
      'd/LICENSE': 'Free, as it is.',
    });
    expect(dataset.classes.names).toEqual(names);
    expect(decided(dataset)).toEqual({ Labels: 'folder', Speakers: speakers, 'Sample rate': '8000' });
  });

  test.each([
    ['speakers with words in the names', cross('d/*/*_*.wav', ['ann', 'bob'], ['cat', 'dog'], [1, 2])],
    ['speakers with digits in the names', cross('d/*/*_*.wav', ['ann', 'bob'], [7, 8], [1, 2])],
    ['numbered speakers', cross('d/*/*.wav', ['spk1', 'spk2'], [1, 2])],
    ['two levels of folders', cross('d/*/*/*.wav', ['no', 'yes'], ['ann', 'bob'], [1, 2])],
    ['one part of the name', ['d/ann_1.wav', 'd/ann_2.wav', 'd/bob_3.wav', 'd/bob_4.wav']],
  ])('%s are asked about', async (_, paths) => {
    expect(await questionsOf(opened(takes(paths)))).toEqual([
      expect.arrayContaining([expect.stringMatching(/What gives the class/)]),
    ]);
  });

  const folders = takes(cross('d/*/*.wav', ['ann', 'bob'], ['a', 'b']));
  test.each([
    ['d/labels.yaml', '- file: a.wav\n  word: one\n', /labels.yaml.*may hold the labels/],
    ['d/text', 'a one two\nb two three\n', /text.*transcripts.*may hold the labels/],
  ])('%s beside folders is named, given by a drop or with the features', async (path, content, message) => {
    const contents = { ...folders, [path]: content };
    expect((await questionsOf(opened(contents)))[0][0]).toMatch(message);
    expect((await questionsOf(open({ features: 'd', labels: [] }, contents)))[0][0]).toContain(path);
    expect(await classesOf(contents, { frontEnd: { labelFrom: 'folder' } })).toEqual(['ann', 'bob']);
  });

  test('a manifest gives the labels and the speakers', async () => {
    const lines = Object.keys(folders).map((path, i) =>
      JSON.stringify({
        audio_filepath: path.slice(2),
        duration: 0.1,
        label: `w${i % 2}`,
        speaker: `s${i >> 1}`,
      }),
    );
    const dataset = await opened({ ...folders, 'd/manifest.json': lines.join('\r\n') });
    expect(dataset.classes.names).toEqual(['w0', 'w1']);
    expect([0, 1, 2, 3].map(dataset.train.speakerOf)).toEqual(['s0', 's0', 's1', 's1']);
  });

  test('a folder called test among classes may be either', async () => {
    const contents = takes(cross('d/*/*.wav', ['no', 'test', 'yes'], [1, 2]));
    const [{ id, text }] = (await drop(contents)).questions;
    expect(text).toBe('Is d/test/ a class or a set?');
    expect(await classesOf(contents, { answers: { [id]: 'class' } })).toEqual(['no', 'test', 'yes']);
    expect((await drop(contents, { answers: { [id]: 'set' } })).used['d/test/*.wav']).toBe('test features');
    const nested = takes(cross('d/*/*/*.wav', ['train', 'dev'], ['test', 'yes'], [1, 2]));
    const answers = Object.fromEntries((await drop(nested)).questions.map((own) => [own.id, 'class']));
    const { train, cv, test: held } = await opened(nested, { answers });
    expect([train.utterances, cv.utterances, held]).toEqual([4, 4, undefined]);
  });

  test('lists of cv and test files leave the rest of their folder to train on', async () => {
    const paths = cross('d/*/*.wav', ['no', 'yes'], [1, 2, 3, 4]);
    const lists = {
      'd/validation_list.txt': 'no/1.wav\nyes/1.wav\n',
      'd/testing_list.txt': 'no/2.wav\nyes/2.wav\n',
    };
    const dataset = await opened({ ...takes(paths), ...lists });
    expect(Object.keys(await labelsOf(dataset))).toEqual(['no/3', 'no/4', 'yes/3', 'yes/4']);
    expect([dataset.cv.utterances, dataset.test.utterances]).toEqual([2, 2]);
  });
});

describe('speakers', () => {
  const split = { validation: {} };
  test('the words that are not the classes are taken, whatever gives the classes', async () => {
    const contents = takes(cross('d/*_*_*.wav', ['no', 'yes'], ['ann', 'bob', 'cy'], [1, 2]));
    const table = Object.keys(contents).map((path) => `${path.slice(2)},${/\/([a-z]+)/.exec(path)[1]}`);
    const byRule = await opened(contents, { ...split, frontEnd: { labelFrom: 'name:1' } });
    const byTable = await opened({ ...contents, 'd/l.csv': ['file,label', ...table].join('\n') }, split);
    for (const { frontEnd, train } of [byRule, byTable])
      expect([frontEnd.speakerFrom, train.speakerOf(0)]).toEqual([
        'name:2',
        expect.stringMatching(/ann|bob|cy/),
      ]);
  });

  test('a choice of words is a question, if a cv set is to be split off', async () => {
    const contents = takes(cross('d/*_*_*.wav', ['no', 'yes'], ['ann', 'bob'], ['loud', 'soft']));
    const frontEnd = { labelFrom: 'name:1' };
    expect((await questionsOf(opened(contents, { ...split, frontEnd })))[0].slice(1)).toEqual([
      'name:2',
      'name:3',
      'none',
    ]);
    expect(decided(await opened(contents, { frontEnd })).Speakers).toBe('none');
  });

  test('a key of an archive counts as a name', async () => {
    const { train } = await open({}, {}, { frontEnd: { speakerFrom: 'name:1' } });
    expect([train.keyOf(0), train.speakerOf(0)]).toEqual(['ann_1', 'ann']);
  });
});

test("a Kaldi folder's i-vectors, copies and channels get their roles", async () => {
  const { used, open: openIt } = await drop({
    'd/f.ark': await archiveOf(['a', 'b'].map((key, i) => [key, [[i], [2]]])),
    'd/ali': 'a 0 1\nb 1 0\n',
    'd/ivector.ark': 'a [ 1.5 2 3 ]\nb [ 4.5 5 6 ]\n',
    'd/utt2uniq': 'a a\nb a\n',
  });
  expect([used['d/utt2uniq'], (await openIt()).streams.map(({ name, width }) => `${name} ${width}`)]).toEqual(
    ['train utt2uniq', ['main 1', 'ivector 3']],
  );
  const sides = {
    'd/wav.scp': 'c-A a.wav\nc-B b.wav\n',
    'd/reco2file_and_channel': 'c-A c A\nc-B c B\n',
    'd/a.ctm': 'c A 0 0.1 x\nc B 0 0.1 y\n',
  };
  expect(await classesOf({ ...takes(['d/a.wav', 'd/b.wav']), ...sides })).toEqual(['x', 'y']);
});

test('alignments in brackets are labels by their name, and voice activity is not', async () => {
  const { used } = await drop({
    'd/f.ark': await archiveOf([['a', [[1], [2], [3]]]]),
    'd/ali.txt': 'a [ 2 0 0 ]\n',
    'd/vad.txt': 'a [ 1 0 1 ]\n',
  });
  expect(used).toEqual({ 'd/ali.txt': 'train labels', 'd/f.ark': 'train features' });
});

test('recordings are used from an archive of them, and through a list of other keys', async () => {
  const wave = (key, hertz) => {
    const bytes = toneOf(hertz);
    bytes.writeUInt32LE(bytes.length - 8, 4);
    return [Buffer.from(`${key} `), bytes];
  };
  const labels = { 'd/text': 'a yes\nb no\n' };
  const archive = Buffer.concat([...wave('a', 300), ...wave('b', 500)]);
  expect(await classesOf({ ...labels, 'd/wav.ark': archive })).toEqual(['no', 'yes']);
  const { reasons } = await drop({
    ...labels,
    ...takes(['d/1.wav', 'd/2.wav']),
    'd/wav.scp': 'a 1.wav\nb 2.wav\n',
  });
  expect(reasons).toEqual({ 'd/*.wav': 'It is read through d/wav.scp.' });
});

describe('a file that cannot be read is the first and only question', () => {
  const keys = ['a', 'b', 'c'];
  const lines = (labels) => keys.map((key) => `${key} ${labels}\n`).join('');
  const htk = {
    'd/f/u.mfc': htkOf([[1], [2]], 'MFCC'),
    'd/f/v.mfc': htkOf([[3], [4]], 'MFCC'),
    'd/train.scp': 'f/u.mfc\nf/v.mfc\n',
  };
  const MLF = '#!MLF!#\n"*/u.lab"\n0 200000 a\n.\n"*/v.lab"\n0 200000 b\n.\n';

  test.each([
    [
      'a class in AIFF',
      async () => ({ ...takes(cross('d/*/*.wav', ['no', 'yes'], [1, 2])), 'd/stop/1.aiff': AIFF }),
      /stop\/1.aiff.*Convert/,
    ],
    ['a cut MLF', async () => ({ ...htk, 'd/ref.mlf': MLF.slice(0, -8) }), /ref.mlf, line 6/],
    [
      'a missing HTK file',
      async () => ({ ...htk, 'd/train.scp': 'f/u.mfc\nf/w.mfc\n', 'd/ref.mlf': MLF }),
      /names f\/w.mfc, which is not there/,
    ],
    [
      'cut features',
      async () => ({
        'd/f.ark': (await archiveOf(keys.map((key) => [key, [[1]]]))).subarray(0, -2),
        'd/ali': lines('0'),
      }),
      /"c".*ends early/,
    ],
    [
      'cut alignments among rivals',
      async () => ({
        'd/f.ark': await archiveOf(keys.map((key) => [key, [[1], [2]]])),
        'd/ali.gz': gzipSync(Buffer.from(lines('0 1'))).subarray(0, -9),
        'd/one.txt': lines('1 0'),
        'd/two.txt': lines('1 1'),
      }),
      /ali.gz/,
    ],
  ])('%s', async (_, contents, message) => {
    const { questions } = await drop(await contents());
    expect(questions.filter(({ answer }) => !answer).map(({ text }) => text)).toEqual([
      expect.stringMatching(message),
    ]);
  });

  test('a cut feature file is no fault of the config', async () => {
    const contents = {
      ...htk,
      'd/f/u.mfc': htk['d/f/u.mfc'].subarray(0, -1),
      'd/ref.mlf': MLF,
      'd/conf': 'TARGETKIND = MFCC_D',
    };
    const { questions, open: openIt } = await drop(contents);
    expect(questions).toEqual([]);
    await expect(openIt()).rejects.toThrow(/u.mfc.*cut short/);
  });

  test('what ready-made features do not need is no question, as in any Kaldi folder', async () => {
    const rest = {
      'd/wav.scp': 'a /gone/a.wav\n',
      'd/a.aiff': AIFF,
      'd/topo': 'x 1 [\n',
      'd/utt2dur': 'a 1.5\n',
    };
    const { questions } = await drop({
      'd/f.ark': await archiveOf(keys.map((key) => [key, [[1], [2]]])),
      'd/ali': lines('0 1'),
      ...rest,
    });
    expect(questions).toEqual([]);
  });
});

describe('a setting that cannot apply', () => {
  test.each([
    [{ audio: { cepstra: 20 } }, /“Recordings” cannot apply/],
    [{ htk: {} }, /no HTK features/],
    [{ gapLabel: 'sil' }, /no labels have times/],
    [{ labelFrom: 'folder' }, /no files of their own/],
    [{ tableRows: 'frames' }, /no table without keys/],
    [{ tier: 'phones' }, /no tiers/],
    [{ labelRate: 16000 }, /no labels count samples/],
    [{ columns: { F1: 'unused' } }, /no table in use has a column "F1"/],
  ])('%j is refused beside archives, unless a model brings it', async (frontEnd, message) => {
    await expect(open({}, {}, { frontEnd })).rejects.toThrow(message);
    const { train } = await open({}, {}, { frontEnd, options: { record: frontEndSchema.parse(frontEnd) } });
    expect(train.utterances).toBe(4);
  });

  test('segments are refused beside archives', async () => {
    await expect(open({ segments: 'segments' }, { segments: 'a r 0 1\n' })).rejects.toThrow(/ready-made/);
  });

  test('labels of a set whose features are ignored do not stop the others', async () => {
    const { train, test: held } = await open({ 'test ignored': 'feats.ark', 'test labels': 'pdfs.ark' });
    expect([train.utterances, held]).toEqual([4, undefined]);
  });
});
