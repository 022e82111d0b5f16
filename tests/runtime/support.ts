import { readFileSync } from 'node:fs';
import { memorySource } from '../../src/base/bytes.ts';
import { frontEndSchema } from '../../src/data/config.ts';
import { readSound } from '../../src/formats/audio/sound.ts';
import { PRESETS } from '../../src/train/presets.ts';
import { modelFrom } from '../exchange/random-model.ts';

export const SPEECH = readFileSync(
  new URL('../../public/demo/recordings/conf-waitforleader.wav', import.meta.url),
);
/** Its samples are on the scale of 16-bit integers. */
export const speech = await readSound(memorySource('speech.wav', SPEECH));
export const unit = (samples) => samples.map((sample) => sample / 32768);

/** The speech so many times over, as a WAV file. */
export function longWav(times) {
  const start = SPEECH.indexOf('data') + 8;
  const long = Buffer.concat([SPEECH, ...Array(times - 1).fill(SPEECH.subarray(start))]);
  long.writeUint32LE(long.length - 8, 4);
  long.writeUint32LE(long.length - start, start - 4);
  return long;
}

const BANDS = { audio: { features: 'fbank', melBins: 10, sampleRate: 8000 }, sliding: 'level' };

/** Layers as `modelFrom` takes them, behind a front end whose frames are `width` wide. */
export const hearing = (rows, frontEnd = BANDS, width = 10) => ({
  ...modelFrom(rows, { streams: [{ name: 'main', width }] }),
  frontEnd: frontEndSchema.parse(frontEnd),
});

export const rowsOfPreset = (name) =>
  PRESETS[name]
    .graph([8, 8], ['main'])
    .layers.map(({ id, type, inputs, options }) => [id, type, inputs, options]);

export const KEYWORDS = {
  ...hearing(rowsOfPreset('keywords')),
  classes: { count: 4, names: ['_unknown_', 'go on', '<b>é</b>', 'stop'] },
  threshold: 0.1,
};

export const RECOGNISER = {
  ...hearing(rowsOfPreset('recogniser'), { ...BANDS, sliding: 'mean', text: {} }),
  classes: { count: 4, names: ['<blank>', '<space>', 'a', 'b'] },
  vocabulary: { units: 'letters', words: ['a', 'ab', 'ba'], counts: [1, 1, 1] },
};

/** Cuts at these places, in any order. */
export const piecesOf = (samples, places) =>
  [...places.toSorted((a, b) => a - b), samples.length].map((end, i, ends) =>
    samples.slice(ends[i - 1] ?? 0, end),
  );
