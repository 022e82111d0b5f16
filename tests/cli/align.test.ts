import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { memorySource } from '../../src/base/bytes.ts';
import { readTextGrid } from '../../src/formats/textgrid.ts';
import { align, readModel } from '../../src/library/index.ts';
import { BEAT, toneSpeaker } from '../support/tones.ts';
import { runModel } from './model-support.ts';

const folder = mkdtempSync(join(tmpdir(), 'align-'));
const path = (name) => join(folder, name);
const WASM = ['--backend=wasm', '--threads=1'];
const { write, record, training } = toneSpeaker(folder);
const run = (...args) => runModel('align', path('run'), ...args, ...WASM);
const tiersIn = (name) => readTextGrid(memorySource(name, readFileSync(path(name))));

function say(stem, sound, text = sound.replace(/-+/g, ' ')) {
  record(`${stem}.wav`, sound);
  write(`${stem}.txt`, text);
}

/** The labels are those of `sound`, begun at `offset`, and no edge is over 30 ms off. */
function expectWords(labels, sound, offset = 0) {
  const words = [...sound.matchAll(/[a-d]+/g)];
  expect(labels).toHaveLength(words.length);
  words.forEach(({ 0: word, index }, i) => {
    expect(Math.abs(labels[i].start - offset - BEAT * (index + 1))).toBeLessThan(0.03);
    expect(Math.abs(labels[i].end - offset - BEAT * (index + 1 + word.length))).toBeLessThan(0.03);
  });
}

beforeAll(async () => {
  await runModel(...training());
  say('corpus/ann/take one', '-cab--dc---bad-', 'Cab, dc: "bad"!');
  say('corpus/ann/two', 'db--cad');
  say('corpus/bob/two', '--ab--dcb--cad', 'ab xyz cad');
  say('corpus/bob/wrong', 'cab--cab--dc', 'db bad a');
  say('corpus/bob/=short', 'a', 'cab bad cad cab bad cad');
  say('corpus/bob/broken', 'ab');
  write('corpus/bob/broken.wav', readFileSync(path('corpus/bob/broken.wav')).subarray(0, 30));
  record('corpus/bob/untold.wav', 'ab');
});
afterAll(() => rmSync(folder, { recursive: true }));

test('a folder gives a TextGrid for each recording, the worst fits, and the cause of each failure', async () => {
  const { log } = await run('--data', path('corpus'), '--out', path('grids'), '--report', path('fit.csv'));
  expect(readdirSync(path('grids'), { recursive: true }).sort()).toEqual([
    'ann',
    'ann/take one.TextGrid',
    'ann/two.TextGrid',
    'bob',
    'bob/two.TextGrid',
    'bob/wrong.TextGrid',
  ]);
  const [words, letters] = await tiersIn('grids/ann/take one.TextGrid');
  expect([words.name, letters.name]).toEqual(['words', 'letters']);
  expectWords(words.labels, '-cab--dc---bad-');
  expect(letters.labels.map(({ name }) => name).join(' ')).toBe('sil c a b sil d c sil b a d sil');
  expect(letters.labels.at(-1)!.end).toBeCloseTo(17 * BEAT, 6);

  const [unspelt, tokens] = await tiersIn('grids/bob/two.TextGrid');
  expectWords(unspelt.labels, '--ab--dcb--cad');
  expect(tokens.labels).toContainEqual({ ...unspelt.labels[1], name: 'spn' });
  expect(log).toMatch(/cannot be spelt.*xyz/);

  expect(log).toMatch(/Aligned 4 utterances.*\n +0\.\d+ +bob\/wrong, worst at/);
  expect(log).toMatch(/bob\/=short: Its text needs 0.54 s, and its sound lasts 0.36 s/);
  expect(log).toMatch(/bob\/broken: It cannot be read/);
  expect(log).toMatch(/bob\/untold: It has no transcript/);
  expect(readFileSync(path('fit.csv'), 'utf8').trim().split('\n')).toHaveLength(1 + 7);
});

test('segments lie at their times in one TextGrid or CTM of their recording, which stays in the folder', async () => {
  const data = [
    '--feats',
    write('long/wav.scp', `../up/talk ${record('long/talk.wav', `--cab--dc${'-'.repeat(20)}bad--db---`)}\n`),
    '--segments',
    write('long/segments', 'late ../up/talk 3.36 4.8\nearly ../up/talk 0.12 1.5\n'),
    '--labels',
    write('long/text', 'early cab dc\nlate bad db\n'),
  ];
  await run(...data, '--out', path('long/grids'));
  const [words, letters] = await tiersIn('long/grids/__/up/talk.TextGrid');
  expectWords(words.labels, `--cab--dc${'-'.repeat(20)}bad--db`);
  expect(letters.labels.filter(({ start, end }) => start < 3.36 && end > 1.5)).toEqual([]);
  await run(...data, '--out', path('long/words.ctm'));
  const lines = readFileSync(path('long/words.ctm'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => line.split(' '));
  expect(lines.map(([key, , , , word]) => `${key} ${word}`)).toEqual(
    ['cab', 'dc', 'bad', 'db'].map((word) => `../up/talk ${word}`),
  );
  lines.forEach(([, , start], i) => expect(Number(start)).toBeCloseTo(words.labels[i].start, 2));
});

test('all sets are aligned, and kept apart if their names meet', async () => {
  say('sets/train/one', 'cab--dc');
  say('sets/test/one', 'bad--db');
  const { recordings, unaligned } = await align(await readModel(path('run')), {
    data: [path('sets')],
    backend: 'wasm',
    threads: 1,
  });
  expect(unaligned).toEqual([]);
  expect(recordings.map(({ name }) => name)).toEqual(['train/one', 'test/one']);
  expectWords(recordings[1].utterances[0].words, 'bad--db');
});

test('the TextGrids and the CTM of tokens are frame labels for other presets', async () => {
  const data = ['--feats', path('train'), '--labels', path('text')];
  await run(...data, '--out', path('labels'));
  await run(...data, '--out', path('labels.ctm'), '--tokens');
  for (const [name, ...labels] of [
    ['a', path('labels'), '--tier=letters'],
    ['b', path('labels.ctm')],
  ]) {
    await runModel(
      'train',
      'tdnn',
      '--out',
      path(name),
      '--feats',
      path('train'),
      '--labels',
      ...labels,
      '--hidden=16',
      '--epochs=1',
      ...WASM,
    );
    expect((await readModel(path(name))).classes.names!.toSorted()).toEqual(['a', 'b', 'c', 'd', 'sil']);
  }
  await expect(runModel('align', path('a'), ...data, '--out', path('none'))).rejects.toThrow('no recogniser');
});

test('nothing of the user’s is overwritten, and a failure leaves nothing behind', async () => {
  const feats = ['--feats', record('own/one.wav', 'ab')];
  const ctm = write('own/one.ctm', 'one 1 0.1 0.3 ab\n');
  await expect(run(...feats, '--labels', ctm, '--out', path('own'))).rejects.toThrow('is not empty');
  await expect(run(...feats, '--labels', ctm, '--out', ctm)).rejects.toThrow('an input');
  expect(readFileSync(ctm, 'utf8')).toBe('one 1 0.1 0.3 ab\n');
  await expect(run(...feats, '--out', path('none'))).rejects.toThrow('have no transcripts');
  const tooLong = write('own/text', `one ${'cab '.repeat(20)}\n`);
  await expect(run(...feats, '--labels', tooLong, '--out', path('none'))).rejects.toThrow(
    /Nothing could be aligned.\n +one: Its text needs/,
  );
  expect(existsSync(path('none'))).toBe(false);
});
