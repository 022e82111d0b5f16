import { expect, test } from 'vitest';
import { FeatureExtractor } from '../../src/data/audio/extractor.ts';
import { audioSchema } from '../../src/data/audio/options.ts';
import { Resampler } from '../../src/data/audio/resampler.ts';
import { readAudioHeader } from '../../src/formats/audio/header.ts';
import { readSamples } from '../../src/formats/audio/recording.ts';
import { distance, open } from '../data/support.ts';
import { sourceOf, toneOf } from './support.ts';

test('a long recording at another rate has the features that it would have whole', async () => {
  const wav = toneOf(437, { seconds: 50, rate: 44_100 });
  const audio = { ...audioSchema.parse({ snipEdges: false }), sampleRate: 8000 };
  const frontEnd = { audio, labelFrom: 'name' };
  const contents = { 'in/long.wav': wav, 'in/short.wav': toneOf(300) };
  const dataset = await open({ features: 'in', labels: [] }, contents, { frontEnd });
  const { frames } = await dataset.train.excerpt(0, { left: 0, right: 0 });
  const samples = await readSamples(sourceOf(wav), await readAudioHeader(sourceOf(wav)));
  const whole = (await FeatureExtractor.create(audio)).compute(
    (await Resampler.create(44_100, 8000)).apply(samples),
  );
  expect(frames.get('main').rows).toBe(5000);
  expect(distance(frames.get('main').data, whole.data)).toBe(0);
});
