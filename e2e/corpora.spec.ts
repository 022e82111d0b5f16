import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { memorySource } from '../src/base/bytes.ts';
import { readSound } from '../src/formats/audio/sound.ts';
import { encodeWav } from '../src/formats/audio/wav-writer.ts';
import { expect, test } from './support/test.ts';

const AUDIO = join(import.meta.dirname, '../tests/fixtures/audio');
const NAMES = ['speech.flac', 'speech.mp3', 'speech.opus', 'speech.ogg', 'opus.webm'];

test('compressed recordings with transcripts are read, and their samples are Node’s', async ({
  studio,
  page,
}) => {
  const folder = test.info().outputPath('corpus');
  for (const set of ['train', 'test']) mkdirSync(`${folder}/${set}`, { recursive: true });
  for (const [i, name] of NAMES.entries()) {
    copyFileSync(join(AUDIO, name), `${folder}/train/take${i}.${name.split('.')[1]}`);
    const { samples, sampleRate } = await readSound(memorySource(name, readFileSync(join(AUDIO, name))));
    writeFileSync(`${folder}/test/copy${i}.wav`, encodeWav(samples, sampleRate));
  }
  copyFileSync(join(AUDIO, 'stereo.mp3'), `${folder}/test/other.mp3`);
  const keys = [...NAMES.flatMap((_, i) => [`take${i}`, `copy${i}`]), 'other'];
  writeFileSync(`${folder}/metadata.csv`, keys.map((key, i) => `${key}|Ñ, ${'abcdefghijk'[i]}!\n`).join(''));

  await studio.open();
  await studio.drop(folder);
  await page.getByRole('radio', { name: /^8,000 Hz/ }).check();
  const data = page.getByRole('complementary', { name: 'Data' });
  // The check knows a copy by its features, so it finds all five only if every sample is the same.
  await expect(data).toContainText('Left out, as the training set has them too (5)');
  await expect(data).toContainText('k: once');

  await studio.set('Letter case of text', 'upper');
  await expect(data).toContainText('K: once');
  await page.screenshot({ path: test.info().outputPath('corpus.png') });
});
