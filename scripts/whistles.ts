// Two made-up words, `up` and `down`, for the checks that need a trained keyword model and have no corpus.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { joinedAll } from '../src/base/matrix.ts';
import { Random } from '../src/base/random.ts';
import { encodeWav } from '../src/formats/audio/wav-writer.ts';

const RATE = 16_000;
const TAKES = 16;
/** The octaves by which each word's pitch moves. */
const GLIDES = { up: 1, down: -1 };

/** Each word lasts about 0.4 s, and has `pause` seconds of faint noise on either side. */
export function whistled(words: readonly (keyof typeof GLIDES)[], pause: number, seed = 0): Uint8Array {
  const random = new Random(seed, 'whistles');
  const parts = words.map((word) => {
    const draws = new Float32Array(2);
    random.fillUniform(draws, 0.9, 1.1);
    const [length, pitch, first] = [
      Math.round(0.4 * RATE * draws[0]),
      500 * draws[1],
      Math.round(pause * RATE),
    ];
    const samples = new Float32Array(length + 2 * first);
    random.fillUniform(samples, -30, 30);
    for (let i = 0, phase = 0; i < length; i++) {
      phase += (2 * Math.PI * pitch * 2 ** (GLIDES[word] * (i / length - 0.5))) / RATE;
      samples[first + i] +=
        6000 * Math.sin((Math.PI * i) / length) ** 0.5 * (Math.sin(phase) + Math.sin(3 * phase) / 2);
    }
    return samples;
  });
  return encodeWav(joinedAll(parts), RATE);
}

/** A folder of takes for each word. */
export function writeWhistles(folder: string): void {
  for (const word of ['up', 'down'] as const) {
    mkdirSync(join(folder, word), { recursive: true });
    for (let take = 1; take <= TAKES; take++)
      writeFileSync(join(folder, word, `${word}${take}.wav`), whistled([word], 0.15, take));
  }
}
