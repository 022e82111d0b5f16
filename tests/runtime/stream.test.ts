import fc from 'fast-check';
import { expect, test } from 'vitest';
import { memorySource } from '../../src/base/bytes.ts';
import { joinedAll } from '../../src/base/matrix.ts';
import { readSound } from '../../src/formats/audio/sound.ts';
import { compileModel } from '../../src/inference/compile.ts';
import { readCompiled } from '../../src/inference/compiled-file.ts';
import { detectingModel } from '../../src/inference/keywords.ts';
import { LONG_WINDOWS, openRows, SHORT_WINDOWS } from '../../src/inference/row-stream.ts';
import { distance } from '../data/support.ts';
import { classifying, randomModel } from '../exchange/random-model.ts';
import { exported, hostWith, outputsOf, suiteBackend } from '../exchange/support.ts';
import { hearing, KEYWORDS, longWav, piecesOf, RECOGNISER, rowsOfPreset } from './support.ts';

const backend = suiteBackend();
// Long enough for a stream to let go of old rows, twice.
const WAV = longWav(5);
const { samples, sampleRate } = await readSound(memorySource('long.wav', WAV));

const chain = (...layers) => [
  ['in', 'features', [], { left: 2, right: 1 }],
  ['it0', 'window', ['in']],
  ...layers.map(([type, options], i) => [`it${i + 1}`, type, [`it${i}`], options]),
  ...classifying(`it${layers.length}`),
];
const mfcc = (audio, rest = {}) => ({ audio: { cepstra: 5, sampleRate: 8000, ...audio }, ...rest });

/** What the studio's `forward` gives for the whole file. */
const recorded = async (model, output) =>
  (
    await outputsOf(backend(), model, { output, host: hostWith({ 'a.wav': WAV }), features: 'a.wav' })
  )[0][1].flat();

async function streamed(compiled, cuts, windows = SHORT_WINDOWS) {
  const rowsOf = await openRows(compiled, sampleRate, windows);
  return joinedAll(piecesOf(samples, cuts).map((piece, i) => rowsOf(piece, i === cuts.length).data));
}

const throughFile = async (model) =>
  readCompiled(memorySource('model', await exported(model, '.safetensors')));

test.each([
  ['the keywords preset', KEYWORDS, 'scores', detectingModel(KEYWORDS)],
  ['the recogniser preset', RECOGNISER, 'scores'],
  [
    'strides, pooling, upsampling and batch norm',
    hearing(
      chain(
        ['convolution', { width: 6, offsets: [-7, -2], stride: 3, edges: 'repeat' }],
        ['batchNorm'],
        ['pooling', { window: 2, statistic: 'mean-deviation' }],
        ['sharedAffine', { blocks: 3, width: 6 }],
        ['depthwise', { offsets: [3, 1] }],
        ['upsample', { stride: 1 }],
      ),
    ),
  ],
  [
    'a window of rotary attention',
    hearing(
      chain(
        ['convolution', { width: 8, stride: 2 }],
        ['attention', { heads: 2, left: 7, right: 15 }],
        ['upsample'],
      ),
    ),
  ],
  [
    'another rate, mirrored edges and deltas',
    hearing(chain(), mfcc({ sampleRate: 11_025, snipEdges: false }, { deltas: 1 })),
  ],
  [
    'a fixed mean, and gaps between frames',
    hearing(chain(), mfcc({ frameLength: 8, frameShift: 21, mean: [9, 1, 2, 3, 4] }), 5),
  ],
  ['a random graph', { ...randomModel(3), frontEnd: hearing(chain(), mfcc({})).frontEnd }],
])(
  'with %s, sound in any pieces gives the rows of the whole file',
  async (_, model, output = 'posterior', cut = model) => {
    const compiled = await throughFile(model);
    const [whole, expected] = [await streamed(compiled, []), await recorded(cut, output)];
    expect(whole).toHaveLength(expected.length);
    expect(distance([...whole], expected)).toBeLessThan(1e-5);
    const cuts = fc.array(fc.oneof(fc.nat(600), fc.nat(samples.length)), { maxLength: 200, size: 'max' });
    const property = fc.asyncProperty(cuts, async (places) => {
      expect(Buffer.from((await streamed(compiled, places)).buffer).equals(Buffer.from(whole.buffer))).toBe(
        true,
      );
    });
    await fc.assert(property, { seed: 1, numRuns: 4 });
  },
);

test.each(['lstm', 'conformer'])('the %s preset, which looks to the end, goes by windows', async (name) => {
  const model = hearing(rowsOfPreset(name));
  const compiled = await throughFile(model);
  expect(
    distance([...(await streamed(compiled, [9000], LONG_WINDOWS))], await recorded(model, 'posterior')),
  ).toBeLessThan(1e-5);
  expect(await streamed(compiled, [5, 7000, 7001, 60_000])).toEqual(await streamed(compiled, []));
});

test('rows come as soon as the sound that they depend on has', async () => {
  const compiled = compileModel(KEYWORDS);
  const rowsOf = await openRows(compiled, sampleRate, SHORT_WINDOWS);
  // 298 frames, less the 40 that the level waits for.
  const { rows } = rowsOf(samples.subarray(0, 3 * sampleRate), false);
  expect(rows).toBe(Math.ceil((258 - compiled.program.reach.right) / compiled.program.alignment));
});
