// A recogniser of a language whose letters are tones, from training to subtitles.
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, parse } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { formatTranscript } from '../../src/formats/transcripts/write.ts';
import {
  createProject,
  evaluate,
  readModel,
  train,
  transcribe,
  writeModel,
} from '../../src/library/index.ts';
import { Stack } from '../../src/train/stack.ts';
import { refusalOf } from '../data/support.ts';
import { toneSpeaker } from '../support/tones.ts';
import { runModel } from './model-support.ts';

const folder = mkdtempSync(join(tmpdir(), 'transcribe-'));
const path = (name) => join(folder, name);
const WASM = { backend: 'wasm', threads: 1 } as const;
const WORDS = 'ab cab bad dc a cad db bdca adb cbda dacb bcad acd cdb abdc dbc bac adc'.split(' ');
const { write, record, corpus } = toneSpeaker(folder);

const run = (command, ...args) =>
  runModel(command, path('model.nerv'), ...args, '--backend=wasm', '--threads=1');

async function transcribed(...args) {
  await run('transcribe', ...args, '--out', path('out'));
  return readFileSync(path('out'), 'utf8');
}

beforeAll(async () => {
  const project = await createProject({ preset: 'recogniser', ...corpus(WORDS) });
  // A letter here is a moment's pitch. A network that sees little more cannot learn the words by heart.
  const graph = new Stack(['main'], { activation: 'gelu', splice: { left: 0, right: 0 } })
    .append('window', 'convolution', { width: 32, kernel: 7, stride: 3 })
    .append('gelu', 'gelu')
    .append('norm', 'layerNorm')
    .spell();
  const settings = {
    update: { rule: 'adamw', learningRate: 0.01, clipNorm: 1 },
    schedule: { kind: 'cosine', epochs: 25 },
    batching: { batchSize: 512 },
    augmentation: {},
  };
  await writeModel(path('model.nerv'), (await train({ ...project, graph, ...settings }, WASM)).model);
  record('test/one.wav', 'cab dc a');
  record('test/take two.wav', 'bad db');
  record('new.wav', 'ab dbadc');
});
afterAll(() => rmSync(folder, { recursive: true }));

describe('transcribe', () => {
  test('writes a line for each recording of files, folders and lists', async () => {
    const list = write('wav.scp', `listed ${record('listed.wav', 'cad ab')}\n`);
    expect(await transcribed(path('test'), list, record('quiet.wav', '---'))).toBe(
      'one cab dc a\ntake_two bad db\nlisted cad ab\nquiet\n',
    );
  });

  test('keeps to the vocabulary, unless it is open or a language model adds to it', async () => {
    const [, ...words] = (await transcribed(path('new.wav'))).trim().split(' ');
    expect(WORDS).toEqual(expect.arrayContaining(words));
    expect(await transcribed(path('new.wav'), '--open-vocabulary')).toBe('new ab dbadc\n');
    const lm = write(
      'lm.gz',
      gzipSync('\\data\\\nngram 1=3\n\\1-grams:\n-1 AB\n-1 DBADC\n-1 XYZ\n\\end\\\n'),
    );
    const { log } = await run('transcribe', path('new.wav'), '--lm', lm, '--out', path('out'));
    expect(readFileSync(path('out'), 'utf8')).toBe('new ab dbadc\n');
    expect(log).toContain('cannot be spelt: 1 (XYZ)');
  });

  test.each([' ', '-'.repeat(19), `--${'_'.repeat(20)}--`])(
    'times the words of a long recording, with "%s" between sentences',
    async (gap) => {
      const sentence = `cab dc${gap}`;
      const lines = (await transcribed(record('long.wav', sentence.repeat(50)), '--format=ctm'))
        .trim()
        .split('\n');
      expect(lines.map((line) => line.split(' ')[4]).join(' ')).toBe('cab dc '.repeat(50).trim());
      lines.forEach((line, i) => {
        const start = 0.12 * (1 + sentence.length * (i >> 1) + 4 * (i % 2));
        expect(Math.abs(Number(line.split(' ')[2]) - start)).toBeLessThan(0.2);
      });
    },
  );

  test('gives a long recording one line, even if it is silent', async () => {
    const recordings = [
      record('mute.wav', '_'.repeat(200)),
      record('far.wav', `bad${'-'.repeat(200)}dc`),
      path('test/one.wav'),
    ];
    expect(await transcribed(...recordings)).toBe('mute\nfar bad dc\none cab dc a\n');
  });

  test('writes subtitles a file to a recording', async () => {
    await run('transcribe', path('test/one.wav'), '--out', path('one.vtt'));
    expect(readFileSync(path('one.vtt'), 'utf8')).toMatch(
      /^WEBVTT\n\n00:00:00\.\d{3} --> 00:00:01\.\d{3}\ncab dc a\n\n$/,
    );
    await expect(run('transcribe', path('test'), '--out', path('two.srt'))).rejects.toThrow('--out FOLDER');
    await run('transcribe', path('test'), '--format=srt', '--out', path('subtitles'));
    expect(readdirSync(path('subtitles'))).toEqual(['one.srt', 'take_two.srt']);
  });

  test('writes the rest, and then fails with the name and remedy of each file that it cannot read', async () => {
    const sound = readFileSync(path('new.wav'));
    const bad = [
      write('mixed/cut.wav', sound.subarray(0, 30)),
      write('mixed/empty.wav', ''),
      write('mixed/page.mp3', '<html>Not found</html>'),
      write('mixed/short.flac', 'fLaC'),
    ];
    const good = [record('mixed/a.wav', 'cab'), record('mixed/z.wav', 'bad db')];
    const lines = [good[0], ...bad, path('mixed/gone.wav'), good[1]].map(
      (file) => `${parse(file).name} ${file}\n`,
    );
    for (const [audio, named] of [
      [[good[0], ...bad, good[1]], bad],
      [[write('mixed.scp', lines.join(''))], [...bad, 'gone.wav']],
      [[path('mixed')], bad],
    ]) {
      rmSync(path('out'), { force: true });
      const { message } = await refusalOf(transcribed(...audio));
      expect(readFileSync(path('out'), 'utf8')).toBe('a cab\nz bad db\n');
      expect(message).toContain(`but ${named.length} recordings`);
      for (const file of named) expect(message).toMatch(new RegExp(`${file}.*\\. [A-Z]`));
    }
    rmSync(path('out'));
    for (const audio of [[bad[0]], bad]) await expect(transcribed(...audio)).rejects.toThrow('cut.wav');
    expect(existsSync(path('out'))).toBe(false);
  });

  test('never writes over its input, and refuses a flag that would do nothing', async () => {
    await expect(run('transcribe', path('new.wav'), '--out', path('new.wav'))).rejects.toThrow('new.wav');
    await expect(transcribed(path('new.wav'), '--greedy', '--beam=4')).rejects.toThrow(
      '--beam has no effect',
    );
  });
});

test('subtitles break at pauses and at the width of a line, and stay text', () => {
  const words = [
    { name: 'a<b', start: 3599.5, end: 3600 },
    ...['x'.repeat(30), '你', '好', 'y'.repeat(20)].map((name, i) => ({
      name,
      start: 3602 + i / 2,
      end: 3602.25 + i / 2,
    })),
  ];
  const transcript = { key: 'k', duration: 3604, words };
  expect(formatTranscript(transcript, 'srt').split('\n\n')).toEqual([
    '1\n00:59:59,500 --> 01:00:00,500\na<b',
    `2\n01:00:02,000 --> 01:00:03,500\n${'x'.repeat(30)} 你好`,
    `3\n01:00:03,500 --> 01:00:04,000\n${'y'.repeat(20)}`,
    '',
  ]);
  expect(formatTranscript(transcript, 'vtt')).toContain('\na&lt;b\n');
});

test('evaluate counts errors by speaker, with words that cannot be spelt, as the library does', async () => {
  const labels = write('references', 'one Cab, xyz a.\ntake_two bad db ab\n');
  const utt2spk = write('utt2spk', 'one ann\ntake_two bo\n');
  const args = ['--feats', path('test'), '--labels', labels, '--utt2spk', utt2spk];
  const evaluation = JSON.parse((await run('evaluate', ...args, '--json')).out);
  expect(evaluation).toMatchObject({
    wordErrorRate: 2 / 6,
    tokenErrorRate: 6 / 18,
    substitutions: 1,
    deletions: 1,
    insertions: 0,
    speakers: [
      { speaker: 'ann', wordErrorRate: 1 / 3 },
      { speaker: 'bo', tokenErrorRate: 3 / 9 },
    ],
  });
  expect((await run('evaluate', ...args)).out).toContain(
    '33.33 % of 6: 1 substituted, 1 deleted, 0 inserted',
  );
  write('test/one.txt', 'cab dc');
  write('test/take two.txt', 'bad db');
  expect(JSON.parse((await run('evaluate', '--data', path('test'), '--json')).out)).toMatchObject({
    words: 4,
    insertions: 1,
  });
  const model = await readModel(path('model.nerv'));
  expect(
    await evaluate(model, { feats: [path('test')], labels: [labels], utt2spk: [utt2spk], ...WASM }),
  ).toEqual(evaluation);
  expect(await transcribe(model, path('new.wav'), { ...WASM, openVocabulary: true })).toMatchObject([
    { key: 'new', words: [{ name: 'ab' }, { name: 'dbadc' }] },
  ]);
  await expect(transcribe(model, path('new.wav'), { ...WASM, greedy: true, beam: 4 })).rejects.toThrow(
    '"beam" has no effect',
  );
});
