// Speaks into Chromium's fake microphone, which plays a WAV file from its start each time that it is opened.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect as hasty, type Locator } from '@playwright/test';
import { findChromium } from '../../scripts/chromium.ts';
import { memorySource } from '../../src/base/bytes.ts';
import { joinedAll } from '../../src/base/matrix.ts';
import { Random } from '../../src/base/random.ts';
import { readSound } from '../../src/formats/audio/sound.ts';
import { encodeWav } from '../../src/formats/audio/wav-writer.ts';
import type { StudioPage } from './studio-page.ts';

/** The screenshot script has no config to give it the journeys' patience. */
const expect = hasty.configure({ timeout: 60_000 });
const RECORDINGS = join(import.meta.dirname, '../../public/demo/recordings');
const RATE = 8000;
const FILE = join(tmpdir(), `nerv-microphone-${process.pid}.wav`);
/** Where each lies in the demo's recordings, in seconds. */
const WORDS = {
  muted: ['conf-muted', 0.72, 1.32],
  call: ['call-fwd-on-busy', 0.05, 0.42],
  busy: ['call-fwd-on-busy', 1.1, 1.7],
} as const;

type Word = keyof typeof WORDS;
type Manner = { pause?: number; seed?: number };

process.on('exit', () => rmSync(FILE, { force: true }));

/** For `test.use`. The file plays once, and silence follows. */
export const FAKE_MICROPHONE = {
  permissions: ['microphone'],
  launchOptions: {
    executablePath: findChromium(),
    args: ['--use-fake-device-for-media-stream', `--use-file-for-fake-audio-capture=${FILE}%noloop`],
  },
};

/** A WAV file of these words with pauses between, each at its own pace and level, in a quiet room. */
export async function spoken(words: Word[], { pause = 0.5, seed = 1 }: Manner = {}) {
  const random = new Random(seed, 'speech');
  const parts = [new Float32Array(RATE / 2)];
  for (const word of words) {
    const [name, start, end] = WORDS[word];
    const { samples } = await readSound(memorySource(name, readFileSync(join(RECORDINGS, `${name}.wav`))));
    const [pace, gain] = [random.around(1, 0.06), random.around(0.6, 0.2)];
    const at = (i: number) => {
      const place = start * RATE + i * pace;
      const [before, share] = [Math.floor(place), place % 1];
      return gain * ((1 - share) * samples[before] + share * samples[before + 1]);
    };
    parts.push(Float32Array.from({ length: ((end - start) * RATE) / pace }, (_, i) => at(i)));
    parts.push(new Float32Array(pause * RATE));
  }
  const room = joinedAll([...parts, new Float32Array(5 * RATE)]);
  return encodeWav(
    room.map((sample) => random.around(sample, 40)),
    RATE,
  );
}

/** What the microphone will hear when it is next opened. */
export async function say(words: Word[], options?: Manner) {
  writeFileSync(FILE, await spoken(words, options));
}

export function wordRow(studio: StudioPage, name: string): Locator {
  return studio.page.getByRole('region', { name: 'Words' }).getByRole('listitem', { name, exact: true });
}

export async function addWord(studio: StudioPage, name: string) {
  await studio.field('New word').fill(name);
  await studio.button('Add word').click();
}

/** Names a word, and says one of `WORDS` for it so many times in one take. */
export async function recordWord(studio: StudioPage, name: string, word: Word, times = 10) {
  await addWord(studio, name);
  await say(Array(times).fill(word));
  await studio.button(`Record ${name}`).click();
  await expect(studio.page.getByTestId('take')).toHaveText(`${times} heard`);
  await studio.button('Stop recording').click();
  await expect(wordRow(studio, name)).toContainText(`${times} clip`);
}

export async function recordRoom(studio: StudioPage) {
  await say([]);
  await studio.button('Record The room').click();
  await expect(studio.page.getByTestId('take')).toHaveText(/0:0[2-9]/);
  await studio.button('Stop recording').click();
  await expect(wordRow(studio, 'The room')).toContainText('0:0');
}
