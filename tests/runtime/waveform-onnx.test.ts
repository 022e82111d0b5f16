import * as ort from 'onnxruntime-web';
import { expect, test } from 'vitest';
import { distance, refusalOf } from '../data/support.ts';
import { exported, hostWith, outputsOf, suiteBackend } from '../exchange/support.ts';
import { hearing, KEYWORDS, longWav, RECOGNISER, speech, unit } from './support.ts';

const backend = suiteBackend();
ort.env.wasm.numThreads = 1;

/** Its output is its features. */
const bare = (audio, width, rest = {}) =>
  hearing(
    [
      ['in', 'features', [], { left: 1, right: 2 }],
      ['out', 'output', ['in']],
    ],
    { audio: { sampleRate: 8000, ...audio }, ...rest },
    width,
  );

test.each([
  ['the keywords preset', KEYWORDS],
  ['the recogniser preset', RECOGNISER],
  ['Kaldi’s MFCC with deltas', bare({}, 39, { deltas: 2 })],
  [
    'c0 in HTK’s order, less a mean',
    bare({ useEnergy: false, htkCompat: true, cepstra: 3, mean: [1, 2, 3] }, 3),
  ],
  ['a sliding mean of MFCC', bare({ lifter: 0, windowType: 'hamming' }, 13, { sliding: 'mean' })],
  ['a sliding level', bare({ features: 'fbank' }, 23, { sliding: 'level' })],
  [
    'filterbanks with their energy, and mirrored edges',
    bare(
      {
        features: 'fbank',
        useEnergy: true,
        rawEnergy: false,
        energyFloor: 1e5,
        htkCompat: true,
        snipEdges: false,
        removeDcOffset: false,
        frameLength: 32,
        frameShift: 7,
      },
      24,
    ),
  ],
])('ONNX Runtime needs only samples for %s', async (_, model) => {
  const session = await ort.InferenceSession.create(await exported(model, '.waveform.onnx'));
  const samples = unit(Float32Array.from([...speech.samples, ...speech.samples]));
  const { posterior } = await session.run({ samples: new ort.Tensor(samples) });
  const [[, rows]] = await outputsOf(backend(), model, {
    host: hostWith({ 'a.wav': longWav(2) }),
    features: 'a.wav',
  });
  expect(posterior.dims).toEqual([rows.length, rows[0].length]);
  // The file's front end is in float32, and ours in float64.
  const largest = rows.flat().reduce((most, value) => Math.max(most, Math.abs(value)));
  expect(distance([...posterior.data], rows.flat())).toBeLessThan(1e-5 * largest);
});

test('the file states its rate, classes and threshold', async () => {
  const file = (await exported(KEYWORDS, '.waveform.onnx')).toString();
  // In protobuf, a value follows its key after a tag and a length.
  const valueOf = (key) => file.slice(file.indexOf(key) + key.length + 2);
  expect(valueOf('sample_rate')).toMatch(/^8000/);
  expect(valueOf('threshold')).toMatch(/^0\.1/);
  expect(valueOf('class_names').startsWith(JSON.stringify(KEYWORDS.classes.names))).toBe(true);
});

test.each(['.waveform.onnx', '.zip'])(
  '%s is refused for a model that needs more than sound',
  async (ending) => {
    const refusal = async (change) =>
      (await refusalOf(exported({ ...KEYWORDS, frontEnd: { ...KEYWORDS.frontEnd, ...change } }, ending)))
        .message;
    expect(await refusal({ cmvn: 'mean' })).toContain('CMVN statistics');
    expect(await refusal({ audio: undefined })).toContain('ready-made features');
  },
);
