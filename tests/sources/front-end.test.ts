import { describe, expect, test } from 'vitest';
import { Resampler } from '../../src/data/audio/resampler.ts';
import { sampleOf } from '../../src/data/files/sample.ts';
import { readFeatureConfig } from '../../src/data/importers/feature-config.ts';
import { distance, matricesOf, memoryHost, refusalOf } from '../data/support.ts';
import { MADE, made, sourceOf } from './support.ts';

describe('the front end', () => {
  const host = memoryHost(MADE);
  const configOf = async (source) => readFeatureConfig(await sampleOf(source));

  test.each(['mfcc', 'mfcc-other', 'fbank'])('gives what Kaldi gives with %s.conf', async (name) => {
    const ours = await matricesOf('s/wav.scp', host, {}, await configOf(made(`${name}.conf`)));
    expect(distance(ours, await matricesOf(`s/${name}.ark`, host))).toBeLessThan(2e-4);
  });

  test('cuts segments as extract-segments does, with default settings', async () => {
    const ours = await matricesOf('s/wav.scp', host, { segments: 's/segments' });
    expect(distance(ours, await matricesOf('s/segments.ark', host))).toBeLessThan(2e-4);
  });

  test('an option that would change the features is not passed over', async () => {
    const error = await refusalOf(configOf(sourceOf('--num-ceps=13\n--vtln-warp=1.1\n', 'mfcc.conf')));
    expect(error.message).toMatch(/mfcc.conf, line 2: --vtln-warp=1.1 is not supported/);
  });

  test("a config with only a comment gives Kaldi's defaults", async () => {
    const { audio } = await configOf(sourceOf('# No other options.\n', 'conf/fbank.conf'));
    expect(audio).toMatchObject({ features: 'fbank', sampleRate: 16000, channel: 0 });
  });

  test('a config for other features is refused, and one with no telling name goes by its options', async () => {
    expect((await refusalOf(configOf(sourceOf('--sample-frequency=8000', 'plp.conf')))).message).toMatch(
      /named for plp/,
    );
    expect((await configOf(sourceOf('--use-log-fbank=true', 'a.conf'))).audio.features).toBe('fbank');
  });

  test.each([
    [{ melBins: 200 }, /too many/],
    [{ cepstra: 30 }, /at least as many mel bands/],
    [{ highFreq: 7000 }, /up to 4000/],
  ])('settings that cannot work are refused: %j', async (audio, message) => {
    expect((await refusalOf(matricesOf('s/speech.wav', host, {}, { audio }))).message).toMatch(message);
  });

  test('a command in wav.scp is not run', async () => {
    const list = { 'wav.scp': 'a sox a.flac -t wav - speed 0.9 |\n' };
    expect((await refusalOf(matricesOf('wav.scp', memoryHost(list)))).message).toMatch(/never run/);
  });
});

describe('resampling', () => {
  const sine = (hertz, rate) =>
    Float32Array.from({ length: 3 * rate }, (_, i) => Math.sin((2 * Math.PI * hertz * i) / rate));
  const middle = (samples) => samples.subarray(200, -200);

  test.each([
    [44100, 16000],
    [48000, 8000],
    [8000, 16000],
    [22050, 16000],
  ])('%d to %d Hz keeps a tone', async (from, to) => {
    const out = (await Resampler.create(from, to)).apply(sine(3000, from));
    expect(distance(middle(out), middle(sine(3000, to)))).toBeLessThan(1e-3);
  });

  test('what the new rate cannot hold is 70 dB down', async () => {
    const out = middle((await Resampler.create(48000, 16000)).apply(sine(8800, 48000)));
    expect(Math.max(...out.map(Math.abs))).toBeLessThan(10 ** (-70 / 20));
  });
});
