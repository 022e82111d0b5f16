import { readFileSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { strFromU8, unzipSync } from 'fflate';
import { beforeAll, describe, expect, test } from 'vitest';
import { readFeatures } from '../../src/library/index.ts';
import * as inNode from '../../src/library/runtime.ts';
import { temporary } from '../cli/data-support.ts';
import { runModel } from '../cli/model-support.ts';
import { distance, refusalOf } from '../data/support.ts';
import { exported, hostWith, outputsOf, suiteBackend } from '../exchange/support.ts';
import { hearing, KEYWORDS, piecesOf, RECOGNISER, rowsOfPreset, SPEECH, speech, unit } from './support.ts';

const backend = suiteBackend();
const audio = { samples: unit(speech.samples), sampleRate: speech.sampleRate };
const messageOf = async (promise) => (await refusalOf(promise)).message;
const forwarded = async (model, output?) =>
  (
    await outputsOf(backend(), model, { output, host: hostWith({ 'a.wav': SPEECH }), features: 'a.wav' })
  )[0][1];

/** The files of the export, and its runtime as a browser would import it. */
let files, inBrowser;
beforeAll(async () => {
  files = unzipSync(await exported(KEYWORDS, '.zip'));
  const url = `data:text/javascript;base64,${Buffer.from(files['nerv-runtime.js']).toString('base64')}`;
  inBrowser = await import(/* @vite-ignore */ url);
});

test('the export has a runtime within 60 kB, and a page that holds nothing of the user’s', () => {
  expect(Object.keys(files).sort()).toEqual([
    'LICENSE.txt',
    'app.js',
    'index.html',
    'model.safetensors',
    'nerv-runtime.js',
  ]);
  expect(gzipSync(files['nerv-runtime.js']).length).toBeLessThan(60_000);
  expect(Object.keys(inBrowser)).toEqual(['loadModel']);
  expect(strFromU8(files['index.html']) + strFromU8(files['app.js'])).not.toContain('é');
});

describe.each([
  ['a browser', () => inBrowser],
  ['Node', () => inNode],
])('the runtime for %s', (_, runtime) => {
  const load = async (model) => runtime().loadModel(await exported(model, '.safetensors'));

  test.each([
    ['keywords', KEYWORDS],
    ['frames', hearing(rowsOfPreset('tdnn'))],
    ['clips', hearing(rowsOfPreset('keywords'))],
  ])('classifies with a model of %s as `forward` does', async (task, given) => {
    const model = await load(given);
    const found = await model.classify(audio);
    const rows = await forwarded(given);
    const means = rows[0].map((_, k) => rows.reduce((sum, row) => sum + row[k], 0) / rows.length);
    const scores = given.classes.names.map((name) => found.find(({ label }) => label === name).score);
    expect(model.task).toBe(task);
    expect(distance(scores, means)).toBeLessThan(1e-5);
    expect(found[0].score).toBe(Math.max(...scores));
  });

  test('detects the same in floats, integers, bytes, a Blob, a URL and pieces', async () => {
    const model = await runtime().loadModel(new Blob([files['model.safetensors']]));
    const found = await model.detect(audio);
    expect(found.length).toBeGreaterThan(1);
    const url = `data:audio/wav;base64,${SPEECH.toString('base64')}`;
    for (const form of [
      { ...audio, samples: Int16Array.from(speech.samples) },
      SPEECH,
      new Blob([SPEECH]),
      url,
    ])
      expect(await model.detect(form)).toEqual(found);
    const stream = await model.detector(audio.sampleRate);
    const pieces = piecesOf(audio.samples, [1, 128, 9000, 9000]);
    expect([...pieces.flatMap((piece) => stream.push(piece)), ...stream.end()]).toEqual(found);
    expect(() => stream.push(audio.samples)).toThrow('has ended');
    expect(await model.detect(audio, { threshold: 1 })).toEqual([]);
    expect(await model.detect({ ...audio, samples: new Float32Array(0) })).toEqual([]);
  });

  test('transcribes pieces as it does the whole', async () => {
    const model = await load(RECOGNISER);
    const whole = await model.transcribe(SPEECH);
    expect(whole.text).toMatch(/^((a|ab|ba)( |$))+$/);
    const stream = await model.transcriber(audio.sampleRate);
    for (const piece of piecesOf(audio.samples, [700, 20_000])) stream.push(piece);
    expect(stream.end()).toEqual(whole);
  });

  test('says what is wrong with a call', async () => {
    const [keywords, recogniser] = [await load(KEYWORDS), await load(RECOGNISER)];
    for (const [call, message] of [
      [() => keywords.transcribe(audio), 'cannot transcribe: it detects keywords'],
      [() => recogniser.detect(audio), 'cannot detect words: it transcribes'],
      [() => recogniser.classify(audio), 'cannot classify'],
      [() => keywords.detect(speech), 'Give floats from −1 to 1'],
      [() => keywords.detect({ ...audio, samples: Float32Array.of(NaN) }), 'A sample is NaN'],
      [() => keywords.detect({ ...audio, samples: [0] }), 'Float32Array'],
      [() => keywords.detect(audio.samples), '{ samples, sampleRate }'],
      [() => keywords.detector(16), 'The sample rate is 16'],
      [() => keywords.detect(audio, { threshold: 50 }), 'from 0 to 1'],
      [() => keywords.classify({ ...audio, samples: new Float32Array(9) }), 'shorter than one frame'],
      [() => keywords.listen({ onTranscript() {} }), 'onDetection'],
      [() => runtime().loadModel(files['model.safetensors'].subarray(0, -4)), 'damaged'],
      [() => runtime().loadModel(undefined), 'must be given as'],
    ])
      await expect(call()).rejects.toMatchObject({
        name: 'UserError',
        message: expect.stringContaining(message),
      });
  });
});

test('in a browser, any other file is refused with the one to use', async () => {
  const stored = Buffer.from(files['model.safetensors']).toString('latin1');
  const edited = (from, to) => Buffer.from(stored.replace(from, to), 'latin1');
  for (const [bytes, message] of [
    [await exported(KEYWORDS, '.nerv'), 'is not a .safetensors file'],
    [files['index.html'], 'is not a .safetensors file'],
    [edited('nerv_runtime', 'nerv_runtimx'), 'holds no model that takes sound'],
    [edited('{\\"version\\":1,\\"task', '{\\"version\\":9,\\"task'), 'another version'],
    [edited('\\"program', '\\"progrxm'), 'damaged metadata'],
    [edited('"norm_gain":', '"norm_gaix":'), 'lacks the 1 × 8 values of "norm_gain"'],
  ])
    await expect(inBrowser.loadModel(bytes)).rejects.toThrow(new RegExp(`${message}.*Export for the web`));
});

describe('with files', () => {
  const setUp = async (model) => {
    const path = temporary();
    writeFileSync(path('model.nerv'), await exported(model, '.nerv'));
    writeFileSync(path('said.wav'), SPEECH);
    return path;
  };

  test('`detect` writes what the runtime finds, as CTM', async () => {
    const path = await setUp(KEYWORDS);
    const ctm = async (name, ...flags) => {
      await runModel(
        'detect',
        path('model.nerv'),
        path('said.wav'),
        '--out',
        path(name),
        '--backend',
        'wasm',
        ...flags,
      );
      return readFileSync(path(name), 'utf8');
    };
    const found = await (await inNode.loadModel(path('model.nerv'))).detect(pathToFileURL(path('said.wav')));
    const lines = found.map(
      ({ label, start, duration, score }) =>
        `said 1 ${start.toFixed(3)} ${duration.toFixed(3)} ${label.replace(' ', '_')} ${score.toFixed(3)}\n`,
    );
    expect(await ctm('own.ctm')).toBe(lines.join(''));
    expect(await ctm('none.ctm', '--threshold', '1')).toBe('');
    writeFileSync(path('cut.wav'), SPEECH.subarray(0, 30));
    await expect(ctm('rest.ctm', path('cut.wav'))).rejects.toThrow('cut.wav');
    expect(readFileSync(path('rest.ctm'), 'utf8')).toBe(lines.join(''));
  });

  test('`detect` refuses a model of another kind', async () => {
    const path = await setUp(RECOGNISER);
    const command = runModel('detect', path('model.nerv'), path('said.wav'), '--backend', 'wasm');
    expect(await messageOf(command)).toMatch(/cannot detect words.*keywords preset/);
  });

  test('`readFeatures` gives the frames that a model takes', async () => {
    const frontEnd = {
      ...KEYWORDS.frontEnd,
      audio: { ...KEYWORDS.frontEnd.audio, sampleRate: 6000 },
      deltas: 1,
      labelFrom: 'folder',
    };
    const model = hearing(rowsOfPreset('keywords'), frontEnd, 20);
    const path = await setUp(model);
    const {
      value: [key, { cols, data }],
    } = await readFeatures(path('said.wav'), { model }).next();
    expect([key, cols]).toEqual(['said', 20]);
    expect([...data]).toEqual((await forwarded(model, 'features')).flat());
    expect(await messageOf(readFeatures(path('said.wav'), { model, sampleRate: 8000 }).next())).toContain(
      'own sample rate',
    );
  });
});
