import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { memorySource } from '../../src/base/bytes.ts';
import { joinedAll } from '../../src/base/matrix.ts';
import { Random } from '../../src/base/random.ts';
import { cutAtPauses, cutIntoPieces } from '../../src/data/audio/pauses.ts';
import { readSound } from '../../src/formats/audio/sound.ts';
import { encodeWav } from '../../src/formats/audio/wav-writer.ts';
import { MADE, made } from './support.ts';

const RATE = 8000;
const file = readFileSync(new URL('../../public/demo/recordings/call-fwd-on-busy.wav', import.meta.url));
const { samples: SPEECH } = await readSound(memorySource('speech', file));
const CALL = SPEECH.subarray(0.08 * RATE, 0.42 * RATE);
const BUSY = SPEECH.subarray(1.1 * RATE, 1.65 * RATE);

const silence = (seconds) => new Float32Array(Math.round(seconds * RATE));

/** Each phrase is some sounds, and is followed by its pause. The speech peaks near 20,000 times its gain. */
function takeOf(phrases, { noise = 30, hum = 0, clicks = false, seed = 1 } = {}) {
  const random = new Random(seed, 'take');
  const [parts, spans] = [[silence(0.5)], []];
  let at = parts[0].length;
  for (const { sounds, pause, gain = 1 } of phrases) {
    const [phrase, gap] = [joinedAll(sounds).map((sample) => gain * sample), silence(pause)];
    for (let i = 0; clicks && i < 160; i++) gap[(gap.length >> 1) + i] = random.around(0, 30_000 * 0.97 ** i);
    spans.push([at, at + phrase.length]);
    parts.push(phrase, gap);
    at += phrase.length + gap.length;
  }
  const room = (i) => 500 + hum * Math.sin((2 * Math.PI * 50 * i) / RATE);
  const samples = joinedAll(parts).map((sample, i) => random.around(sample + room(i), noise));
  return { samples, sampleRate: RATE, spans };
}

/** Each clip holds the whole of its phrase, and nothing of another. */
function expectCut(take) {
  const clips = cutAtPauses(take);
  const touched = clips.map(({ start, end }) => take.spans.filter(([from, to]) => from < end && to > start));
  expect(touched).toEqual(take.spans.map((span) => [span]));
  expect(clips.filter(({ start, end }, i) => start > take.spans[i][0] || end < take.spans[i][1])).toEqual([]);
}

const between = (min, max) => fc.integer({ min: 100 * min, max: 100 * max }).map((value) => value / 100);

describe('a take is cut at its pauses', () => {
  test('whatever the gain, with words of uneven level, hiss, hum and clicks', () => {
    const words = fc.array(fc.record({ pause: between(0.8, 2), gain: between(0.25, 1) }), {
      minLength: 1,
      maxLength: 8,
    });
    const room = fc.record({
      noise: fc.integer({ min: 0, max: 600 }),
      hum: fc.nat(3000),
      clicks: fc.boolean(),
    });
    const property = fc.property(words, room, fc.constantFrom(1, 0.1, 0.02), (said, sounds, scale) => {
      const take = takeOf(
        said.map((word) => ({ ...word, sounds: [BUSY] })),
        sounds,
      );
      expectCut({ ...take, samples: take.samples.map((sample) => scale * sample) });
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
  });

  test('but not at those within a phrase', () => {
    const within = [0.1, 0.45, 0.3, 0.5, 0.2, 0.4];
    expectCut(takeOf(within.map((gap, i) => ({ sounds: [CALL, silence(gap), BUSY], pause: 1 + i / 10 }))));
  });

  test('even if they are short and uneven', () => {
    expectCut(
      takeOf([0.4, 0.45, 1.3, 0.4, 1.5, 0.5, 0.4, 0.45, 1].map((pause) => ({ sounds: [CALL], pause }))),
    );
  });

  test('and a breath, or a word that the end cuts off, is no clip', () => {
    const word = { sounds: [BUSY], pause: 1 };
    const take = takeOf([
      word,
      word,
      { ...word, gain: 0.03 },
      word,
      { sounds: [CALL.subarray(0, 1600)], pause: 0 },
    ]);
    expectCut({ ...take, spans: [0, 1, 3].map((i) => take.spans[i]) });
  });

  test('and has no clip if nothing is said', () => {
    const room = takeOf([{ sounds: [], pause: 5 }], { noise: 3000, hum: 3000, clicks: true }).samples;
    for (const samples of [room, joinedAll([silence(3), room]), silence(2), silence(0)])
      expect(cutAtPauses({ samples, sampleRate: RATE })).toEqual([]);
  });
});

test('running speech is cut into pieces of one to two seconds, with nothing lost', () => {
  const samples = joinedAll(Array(6).fill(SPEECH));
  const pieces = cutIntoPieces({ samples, sampleRate: RATE });
  expect(pieces.map(({ start }) => start)).toEqual([0, ...pieces.slice(0, -1).map(({ end }) => end)]);
  expect(samples.length - pieces.at(-1).end).toBeLessThan(RATE / 100);
  expect(pieces.filter(({ start, end }) => end - start < RATE || end - start > 2 * RATE)).toEqual([]);
});

test('a WAV file is written as sox writes it, and loud samples are clipped', async () => {
  const { samples, sampleRate } = await readSound(made('speech.wav'));
  expect(Buffer.from(encodeWav(samples, sampleRate)).equals(MADE['s/speech.wav'])).toBe(true);
  const loud = await readSound(memorySource('loud', encodeWav(Float32Array.of(4e4, -4e4, 1.6), RATE)));
  expect([...loud.samples]).toEqual([32_767, -32_768, 2]);
});
