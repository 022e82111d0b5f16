import { expect, test } from 'vitest';
import { dataSchema, frontEndSchema } from '../../src/data/config.ts';
import { openDataset } from '../../src/data/dataset.ts';
import { memoryHost } from '../data/support.ts';
import { labelsOf, toneOf } from './support.ts';

const CLIPS = { 'clips/test/clip1.wav': 'test', 'clips/a_b/clip2.wav': 'a/b' };
const row = (path, more) => ({ path, role: 'features', set: 'train', ...more });

/** The label of each recording, where recorded clips at 16 kHz join these at 8 kHz. */
async function labelsBeside(paths, { labels = {}, frontEnd = {} } = {}) {
  const contents = Object.fromEntries([
    ...Object.keys(CLIPS).map((path, i) => [path, toneOf(300 + 50 * i, { rate: 16_000 })]),
    ...paths.map((path, i) => [path, toneOf(500 + 50 * i)]),
  ]);
  const files = [
    ...Object.entries(CLIPS).map(([path, label]) => row(path.replace(/clip\d/, '*'), { label })),
    ...(paths.length > 0 ? [row('own/**/*.wav')] : []),
    ...Object.keys(labels).map((path) => row(path, { role: 'labels' })),
  ];
  const data = dataSchema.parse({ files, validation: { splitBy: 'none' } });
  const dataset = await openDataset(
    data,
    frontEndSchema.parse(frontEnd),
    memoryHost({ ...contents, ...labels }),
  );
  expect(dataset.frontEnd.audio.sampleRate).toBe(paths.length > 0 ? 8000 : 16_000);
  const { clip1, clip2, ...others } = await labelsOf(dataset);
  expect([clip1[0], clip2[0]]).toEqual(Object.values(CLIPS));
  return Object.fromEntries(Object.entries(others).map(([key, [label]]) => [key, label]));
}

test('rows that name their class need no question, and keep it however the other files are labelled', async () => {
  expect(await labelsBeside([])).toEqual({});
  expect(await labelsBeside(['own/go/a.wav', 'own/go/b.wav'])).toEqual({ a: 'go', b: 'go' });
  const flat = ['own/yes_1.wav', 'own/no_1.wav'];
  expect(await labelsBeside(flat, { frontEnd: { labelFrom: 'name:1' } })).toEqual({
    yes_1: 'yes',
    no_1: 'no',
  });
  const labels = { 'labels.csv': 'file,label\nyes_1.wav,up\nno_1.wav,down\n' };
  expect(await labelsBeside(flat, { labels })).toEqual({ yes_1: 'up', no_1: 'down' });
});
