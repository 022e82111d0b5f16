import { gzipSync, zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { recognise } from '../../src/data/drop/recognise.ts';
import { encodeNpy } from '../../src/formats/tables/npy.ts';
import { archiveOf, fixture, matricesOf, memoryHost, open as openRoles } from '../data/support.ts';
import { drop, htkOf, labelsOf, MADE, matrixOf, toneOf } from './support.ts';

const keysOf = (prefix, length) => Array.from({ length }, (_, i) => `${prefix}${i}`);
const featuresOf = (keys, row = [1, 2]) =>
  archiveOf(keys.map((key, i) => [key, [row, row.map((x) => x + i), row]]));
const linesOf = (keys, rest) => keys.map((key) => `${key} ${rest}\n`).join('');
const [A, B] = [keysOf('a', 6), keysOf('b', 2)];

/** A list of some keys of an archive that is said to lie at `path`. */
const scriptOf = (archive, path, keys) =>
  keys.map((key) => `${key} ${path}:${archive.indexOf(`${key} `) + key.length + 1}\n`).join('');

describe('Kaldi folders', () => {
  test('of equal names dropped in turn, in any order, the smaller is asked about', async () => {
    const contents = {
      '1/feats.ark': await featuresOf(A),
      '2/ali.ark': linesOf(A, '0 1 1'),
      '3/feats (1).ark': await featuresOf(B),
      '3/ali (1).ark': linesOf(B, '1 1 0'),
    };
    expect((await drop(contents, { paths: ['2'] })).reasons).toEqual({
      '2/ali.ark': 'There are no features for it yet.',
    });
    const { questions } = await drop(contents);
    expect(questions.map(({ id, answer }) => [id, answer])).toEqual([['set 3/feats (1).ark', undefined]]);
    const answers = { [questions[0].id]: 'cv' };
    const { used } = await drop(contents, { answers });
    expect(Object.values(used)).toEqual(['train features', 'train labels', 'cv labels', 'cv features']);
    expect((await drop(contents, { paths: ['3', '2', '1'], answers })).used).toEqual(used);
    expect((await drop(contents, { answers: { [questions[0].id]: 'test' } })).used['3/ali (1).ark']).toBe(
      'test labels',
    );
  });

  test('a set that nothing names is asked for', async () => {
    const contents = {
      'd/one.ark': await featuresOf(A),
      'd/two.ark': await featuresOf(B),
      'd/ali': linesOf([...A, ...B], '0 1 1'),
    };
    const { questions, used } = await drop(contents);
    expect(questions.map(({ text, answer }) => [text, answer])).toEqual([
      ['Which set is d/two.ark?', undefined],
    ]);
    expect(used['d/two.ark']).toBeUndefined();
  });

  test("a recipe's split lists are used, and the unsplit list and the archives are not", async () => {
    const [one, two] = [await featuresOf(A), await featuresOf(B, [3, 4])];
    const lists = [scriptOf(one, '/far/s5/mfcc/raw.1.ark', A), scriptOf(two, '/far/s5/mfcc/raw.2.ark', B)];
    const { used, reasons, open } = await drop({
      's5/mfcc/raw.1.ark': one,
      's5/mfcc/raw.2.ark': two,
      's5/mfcc/raw.1.scp': lists[0],
      's5/data/train/feats.scp': lists.join(''),
      's5/data/train/text': linesOf([...A, ...B], 'two words'),
      's5/data/train_tr90/feats.scp': lists[0],
      's5/data/train_tr90/split2/1/feats.scp': scriptOf(one, '/far/s5/mfcc/raw.1.ark', A.slice(3)),
      's5/data/train_cv10/feats.scp': lists[1],
      's5/exp/pdf.1.gz': gzipSync(Buffer.from(linesOf(A, '0 1 1'))),
      's5/exp/pdf.2.gz': gzipSync(Buffer.from(linesOf(B, '0 1 1'))),
    });
    expect(used).toEqual({
      's5/data/train_tr90/feats.scp': 'train features',
      's5/data/train_cv10/feats.scp': 'cv features',
      's5/exp/pdf.1.gz': 'all labels',
      's5/exp/pdf.2.gz': 'all labels',
    });
    expect(reasons['s5/data/train/feats.scp']).toMatch(/must not be trained on/);
    expect(reasons['s5/data/train/text']).toMatch(/labels for each frame/);
    const { train, cv } = await open();
    expect([train.utterances, cv.utterances]).toEqual([6, 2]);
  });

  test('a list that fits two folders is asked about, and the answer holds for training', async () => {
    const [one, two] = [await featuresOf(A), await featuresOf(A, [7, 7])];
    const contents = {
      'd/old/x/f.ark': one,
      'd/new/x/f.ark': two,
      'd/l/train.scp': scriptOf(one, '/far/x/f.ark', A),
      'd/ali': linesOf(A, '0 1 1'),
    };
    const [question] = (await drop(contents)).questions;
    expect(question.choices.map(({ value }) => value)).toEqual(['d/new/', 'd/old/']);
    const answers = {
      [question.id]: 'd/new/',
      'features d/old/x/f.ark': 'd/l/train.scp',
      'features d/l/train.scp': 'd/l/train.scp',
    };
    const { open } = await drop(contents, { answers });
    expect((await open()).streams[0].mean[0]).toBeGreaterThan(7);
  });

  test('two kinds of features for the same utterances may become streams', async () => {
    const contents = {
      'd/mfcc.ark': await featuresOf(A),
      'd/pitch.ark': await featuresOf(A, [5]),
      'd/ali': linesOf(A, '0 1 1'),
    };
    const [question] = (await drop(contents)).questions;
    expect(question.answer).toBeUndefined();
    const { streams } = await (await drop(contents, { answers: { [question.id]: 'both' } })).open();
    expect(streams.map(({ name, width }) => `${name} ${width}`)).toEqual(['main 2', 'pitch 1']);
  });

  test('rival labels are asked about, and a copy is not', async () => {
    const labels = linesOf(A, '0 1 2');
    const contents = {
      'd/f.ark': await featuresOf(A),
      'd/pdf.txt': labels,
      'd/pdf.txt.gz': gzipSync(Buffer.from(labels)),
      'd/phone.txt': linesOf(A, '1 1 2'),
    };
    const { questions, reasons } = await drop(contents);
    expect(questions[0].choices.map(({ value }) => value)).toEqual(['d/pdf.txt', 'd/phone.txt']);
    expect(reasons['d/pdf.txt.gz']).toMatch(/same labels/);
  });

  test('transition-ids get the model that lies beside them', async () => {
    const { used, open } = await drop({
      'd/feats.ark': fixture('feats.ark'),
      'd/tri/ali.1.gz': fixture('ali.1.gz'),
      'd/tri/final.mdl': fixture('final.mdl'),
      'd/mono/final.mdl': fixture('final.mdl'),
    });
    expect(Object.keys(used)).toEqual(['d/feats.ark', 'd/tri/ali.1.gz', 'd/tri/final.mdl']);
    const direct = await drop({ 'd/feats.ark': fixture('feats.ark'), 'd/pdfs.ark': fixture('pdfs.ark') });
    expect(await labelsOf(await open())).toEqual(await labelsOf(await direct.open()));
  });

  test('CMVN is applied to raw features only', async () => {
    const rest = {
      'd/ali': linesOf(A, '0 1 1'),
      'd/cmvn.ark': 's [\n500 500 10\n90000 90000 0 ]\n',
      'd/utt2spk': linesOf(A, 's'),
    };
    const raw = await drop({ ...rest, 'd/f.ark': await featuresOf(A, [49, 49]) });
    expect(Math.abs((await raw.open()).streams[0].mean[0])).toBeLessThan(1);
    const done = await drop({ ...rest, 'd/f.ark': await featuresOf(A, [-1, -1]) });
    expect(done.reasons['d/cmvn.ark']).toMatch(/removed already/);
    expect(done.frontEnd).toEqual({});
  });

  test('a symbol table names phones, and not pdfs that happen to be as many', async () => {
    const rest = { 'd/f.ark': await featuresOf(A), 'd/phones.txt': '<eps> 0\nA 1\nB 2\n#0 3\n' };
    expect((await drop({ ...rest, 'd/ali': linesOf(A, '1 2 2') })).used['d/phones.txt']).toBe(
      'all class-names',
    );
    expect((await drop({ ...rest, 'd/ali': linesOf(A, '0 1 2') })).reasons['d/phones.txt']).toMatch(
      /not those/,
    );
  });

  test('labels for other utterances leave the sets in place for the check to refuse', async () => {
    const { open } = await drop({
      'd/train/f.ark': await featuresOf(A),
      'd/train/ali': linesOf(A, '0 1 1'),
      'd/cv/f.ark': await featuresOf(B),
    });
    await expect(open()).rejects.toThrow(/cv set has features but no labels/);
  });
});

describe('recordings', () => {
  const tone = toneOf(400);

  test('thousands are a row for each set, and few are opened', async () => {
    const paths = keysOf('', 3000).map(
      (i) => `d/${i % 10 ? 'train' : 'test'}/${i % 3 ? 'yes' : 'no'}/${i}.wav`,
    );
    const contents = Object.fromEntries(paths.map((path) => [path, tone]));
    const host = memoryHost(contents);
    const { used } = await drop(contents, { host });
    expect(used).toEqual({ 'd/test/**/*.wav': 'test features', 'd/train/**/*.wav': 'train features' });
    expect(host.reads).toBeLessThan(100);
  });

  test('every recording is used, whatever the length of its name', async () => {
    const names = Array.from({ length: 12 }, (_, i) => `${i % 2}${'x'.repeat(i)}.wav`);
    for (const folderOf of [() => '.takes', (i) => `.takes/${i % 2}`]) {
      const contents = Object.fromEntries(names.map((name, i) => [`${folderOf(i)}/${name}`, tone]));
      const labels = linesOf(
        names.map((name) => name.slice(0, -4)),
        'a',
      );
      const { train } = await (
        await drop({ ...contents, '.takes/text': labels, '.takes/._0.wav': 'litter' })
      ).open();
      expect(train.utterances).toBe(12);
    }
  });

  test('a pattern never takes in a file that was not dropped', async () => {
    const { used } = await drop(
      { 'd/a.wav': tone, 'd/b.wav': tone, 'd/c.wav': tone },
      { paths: ['d/a.wav', 'd/b.wav'] },
    );
    expect(Object.keys(used)).toEqual(['d/a.wav', 'd/b.wav']);
  });

  test('a folder and its zip are one', async () => {
    const inner = {
      'yes/1.wav': toneOf(300),
      'yes/2.wav': toneOf(400),
      'no/1.wav': toneOf(500),
      'no/2.wav': toneOf(600),
    };
    const unpacked = Object.entries(inner).map(([path, bytes]) => [`d/w/${path}`, bytes]);
    const { used, reasons } = await drop({ ...Object.fromEntries(unpacked), 'd/w.zip': zipSync(inner) });
    expect(Object.keys(used)).toEqual(['d/w/**/*.wav']);
    expect(reasons['d/w.zip/**/*.wav']).toMatch(/too, which is used/);
  });

  test("TIMIT's layout: equal names, and a choice of phones or words", async () => {
    const contents = {};
    for (const [folder, phone] of [
      ['TRAIN/F1', 'a'],
      ['TRAIN/M2', 'b'],
      ['TEST/F3', 'b'],
      ['TEST/M4', 'a'],
    ]) {
      const parts = {
        WAV: toneOf(folder.at(-1) * 300),
        PHN: `0 800 ${phone}\n`,
        WRD: '0 800 she\n',
        TXT: '0 800 She had.\n',
      };
      for (const [ending, content] of Object.entries(parts)) contents[`T/${folder}/SA1.${ending}`] = content;
    }
    const { questions } = await drop(contents);
    expect(questions[0].choices.map(({ value }) => value)).toEqual(['T/TRAIN/**/*.phn', 'T/TRAIN/**/*.wrd']);
    const answers = Object.fromEntries(questions.map(({ id, choices }) => [id, choices[0].value]));
    const dataset = await (await drop(contents, { answers })).open();
    expect(await labelsOf(dataset)).toEqual({ 'F1/SA1': [...'aaaaaaaa'], 'M2/SA1': [...'bbbbbbbb'] });
    expect((await labelsOf(dataset, 'test'))['F3/SA1'][0]).toBe('b');
  });

  test('a table that names the files is their labels, whatever numbers it has', async () => {
    const table = 'filename,fold,seconds,label\na.wav,1,0.1,dog\nb.wav,2,0.1,rain\n';
    const { open } = await drop({ 'd/audio/a.wav': tone, 'd/audio/b.wav': tone, 'd/meta.csv': table });
    expect(Object.values(await labelsOf(await open())).map(([label]) => label)).toEqual(['dog', 'rain']);
  });

  test("Kaldi's wav.scp, segments, text and mfcc.conf", async () => {
    const { open, frontEnd } = await drop({
      'd/audio/speech.wav': MADE['s/speech.wav'],
      'd/data/wav.scp': 'speech C:\\corpus\\audio\\speech.wav\r\n',
      'd/data/segments': MADE['s/segments'],
      'd/data/text': 'early one\nlate two\n',
      'd/conf/mfcc.conf': MADE['s/mfcc-other.conf'],
    });
    const dataset = await open();
    expect(frontEnd.audio.cepstra).toBe(20);
    expect(dataset.streams[0].width).toBe(20);
    expect(dataset.classes.names).toEqual(['one', 'two']);
  });
});

describe('other formats', () => {
  test('X and y arrays are paired by set', async () => {
    const npy = (...rows) => encodeNpy(matrixOf(rows));
    const contents = {
      'd/X_train.npy': npy([1, 2], [3, 4]),
      'd/y_train.npy': npy([0], [1]),
      'd/X_val.npy': npy([5, 6], [7, 8]),
      'd/y_val.npy': npy([1], [0]),
    };
    const dataset = await (await drop(contents, { frontEnd: { tableRows: 'examples' } })).open();
    expect(await labelsOf(dataset, 'cv')).toEqual({ 'X_val-1': ['1'], 'X_val-2': ['0'] });
  });

  test('an HTK config that does not fit the files is no choice', async () => {
    const { questions, reasons, frontEnd } = await drop({
      'd/u.mfc': htkOf([[1], [2]], 'MFCC'),
      'd/u.lab': '0 200000 a\n',
      'd/a.conf': 'TARGETKIND = MFCC_D',
      'd/b.conf': 'TARGETKIND = PLP_D',
    });
    expect([questions, frontEnd.htk.targetKind]).toEqual([[], 'MFCC_D']);
    expect(reasons['d/b.conf']).toMatch(/base differs/);
  });

  test('a list means the files that came with it, not those of the working directory', async () => {
    const contents = {
      'f/u.mfc': htkOf([[9]]),
      'd/f/u.mfc': htkOf([[1]]),
      'd/l.scp': 'f/u.mfc',
      'd/u.lab': '0 100000 a',
    };
    const { streams } = await (await drop(contents, { paths: ['d'] })).open();
    expect(streams[0].mean[0]).toBe(1);
    expect(await matricesOf('d/l.scp', memoryHost(contents))).toEqual([['u', [[9]]]]);
  });

  test.each([
    ['features', 'FORM\0\0\0\0AIFF', /not read, where features should be. Convert it/],
    ['features', 'TARGETKIND = PLP', /an HTK config, where features/],
    ['labels', htkOf([[1]]), /an HTK feature file, where labels/],
  ])('a file of the wrong kind for %s is told what it is (%#)', async (role, content, message) => {
    await expect(openRoles({ [role]: 'wrong' }, { wrong: content })).rejects.toThrow(message);
  });

  test('a config or a cv list that cannot be used is not left out unasked', async () => {
    const rest = { 'd/u.mfc': htkOf([[1]], 'MFCC'), 'd/train.scp': 'u.mfc', 'd/u.lab': '0 100000 a' };
    const asked = async (contents) =>
      (await drop({ ...rest, ...contents })).questions
        .map(({ text, choices }) => `${text} ${choices[0].label}`)
        .join();
    expect(await asked({ 'd/conf': 'TARGETKIND = MFCC_D\nCMEANDIR = x' })).toMatch(
      /CMEANDIR.*going on without it/,
    );
    expect(await asked({ 'd/cv.scp': 'gone.mfc' })).toMatch(
      /gone.mfc, which is not there.*going on without it/,
    );
    expect(await asked({ 'd/conf': 'SOURCEFORMAT = WAV\nTARGETKIND = MFCC_D' })).toBe('');
  });

  test('it can be stopped, and its result can be sent to another thread', async () => {
    const host = memoryHost(MADE);
    await expect(recognise(['s'], host, { signal: AbortSignal.abort() })).rejects.toThrow(/abort/);
    const result = await recognise(['s'], host);
    expect(structuredClone(result)).toEqual(result);
  });
});
