import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { decodedBy } from '../../src/formats/audio/commands.ts';
import { readSound } from '../../src/formats/audio/sound.ts';
import { matricesOf, memoryHost, open, refusalOf } from '../data/support.ts';
import { damagedCopies, expectClean } from '../support/damage.ts';
import { MADE, sourceOf, toneOf } from './support.ts';

const folder = join(import.meta.dirname, '../fixtures/audio');
const FILES = Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name))]));
const WAV = MADE['s/speech.wav'];
const samplesOf = async (bytes, channel?) => (await readSound(sourceOf(bytes, 'take'), channel)).samples;
const ID3 = Buffer.from('ID3\x04\0\0\0\0\0\x05\0\0\0\0\0', 'latin1');

describe('samples', () => {
  test('FLAC gives exactly those of the WAV file, whichever file the decoder had before', async () => {
    const tagged = Buffer.concat([ID3, FILES['speech.flac'], Buffer.from('TAG'.padEnd(128))]);
    const names = [
      'speech.flac',
      'speech.flac',
      'blocks.flac',
      'piped.flac',
      'flac.oga',
      'flac.m4a',
      'speech.flac',
    ];
    for (const bytes of [...names.map((name) => FILES[name]), tagged])
      expect(await samplesOf(bytes)).toEqual(await samplesOf(WAV));
  });

  test.each([0, 1, 'mean'])('24-bit FLAC loses no bit of channel %s', async (channel) => {
    expect(await samplesOf(FILES['wide.flac'], channel)).toEqual(await samplesOf(FILES['wide.wav'], channel));
  });

  test.each([
    ['speech.mp3', 1600],
    ['stereo.mp3', 4410],
    ['speech.opus', 9600],
    ['speech.ogg', 1600],
    // WebM's padding at the end is kept.
    ['opus.webm', 10_248],
    ['vorbis.webm', 1792],
  ])('%s is within one step of ffmpeg’s, with no delay', async (name, length) => {
    const samples = await samplesOf(FILES[name], 0);
    const theirs = new Int16Array(Uint8Array.from(FILES[`${name}.raw`]).buffer);
    expect(samples).toHaveLength(length);
    expect(
      Math.max(...theirs.subarray(0, length).map((value, i) => Math.abs(value - samples[i]))),
    ).toBeLessThanOrEqual(1);
  });

  test('AAC is told where it can be read', async () => {
    expect((await refusalOf(samplesOf(FILES['aac.m4a']))).message).toMatch(/^take: .*AAC.*browser.*ffmpeg/);
  });
});

describe('damage', () => {
  const READ = ['speech.flac', 'speech.mp3', 'speech.opus', 'speech.ogg', 'flac.m4a'];

  test.each(READ)('%s that is cut short says so', async (name) => {
    const cut = FILES[name].subarray(0, FILES[name].length - 200);
    expect((await refusalOf(samplesOf(cut))).message).toMatch(/^take: .*cut short or damaged/);
  });

  test.each(['speech.flac', 'speech.opus', 'speech.ogg'])('one wrong bit in %s is found', async (name) => {
    const copy = Buffer.from(FILES[name]);
    copy[copy.length - 100] ^= 4;
    expect((await refusalOf(samplesOf(copy))).message).toMatch(/at byte \d+ is not whole/);
  });

  test.each([...READ, 'opus.webm', 'vorbis.webm'])(
    'any damage to %s gives samples or a message',
    async (name) => {
      for (const level of ['error', 'warn']) vi.spyOn(console, level).mockImplementation(() => {});
      const holds = async (bytes) => {
        const samples = await samplesOf(bytes).catch(expectClean);
        expect(samples?.every(Number.isFinite) ?? true).toBe(true);
      };
      await fc.assert(fc.asyncProperty(damagedCopies(FILES[name]), holds), { seed: 1, numRuns: 60 });
      vi.restoreAllMocks();
    },
  );
});

describe('features', () => {
  test('the segments of a FLAC file are those of the WAV file, and it is decoded once', async () => {
    const segments = Array.from({ length: 9 }, (_, i) => `u${i} take ${(9 - i) / 100} 0.19`).join('\n');
    const reads = [];
    const flac = sourceOf(
      Buffer.concat([ID3.subarray(0, 6), Buffer.of(0, 0, 64, 0), Buffer.alloc(8192), FILES['speech.flac']]),
      'take.flac',
    );
    const watched = { ...flac, read: (at, length) => (reads.push(at + length), flac.read(at, length)) };
    const host = memoryHost({ 'take.wav': WAV, 'take.flac': watched, segments });
    expect(await matricesOf('take.flac', host, { segments: 'segments' })).toEqual(
      await matricesOf('take.wav', host, { segments: 'segments' }),
    );
    expect(reads.filter((end) => end === flac.size)).toHaveLength(1);
  });

  test('a segment of a compressed recording can be played', async () => {
    const contents = {
      'take.flac': FILES['speech.flac'],
      segments: 'a take 0.05 0.15\nb take 0 0.1',
      labels: 'a x\nb y',
    };
    const { train } = await open({ features: 'take.flac', segments: 'segments', labels: 'labels' }, contents);
    const { sound } = await train.excerpt(0, { left: 0, right: 0 });
    expect(sound.samples).toEqual((await samplesOf(WAV)).slice(400, 1200));
  });

  test('a list that decodes its files is read without running anything', async () => {
    const list = 'a flac -c -d -s /far/d/a.flac |\nb sox "d/b c.wav" -t wav - |\n';
    const host = memoryHost({
      'wav.scp': list,
      'd/a.flac': FILES['speech.flac'],
      'd/b c.wav': toneOf(300),
      'a.wav': WAV,
    });
    const [[, a], [key]] = await matricesOf('wav.scp', host);
    expect([a, key]).toEqual([(await matricesOf('a.wav', host))[0][1], 'b']);
  });
});

test.each([
  ['flac -cds a.flac |', { path: 'a.flac' }],
  ['/usr/bin/flac --decode --stdout --silent "a b.flac"|', { path: 'a b.flac' }],
  ['sox a.mp3 -t wav -b 16 -e signed - remix 2 |', { path: 'a.mp3', channel: 1 }],
  ['sph2pipe -f wav -p -c 1 a.sph |', { path: 'a.sph', channel: 0 }],
  ['ffmpeg -v 8 -i a.m4a -f wav - |', { path: 'a.m4a' }],
  ['flac -cs a.wav |', undefined],
  ['flac -cds a.flac | sox -t wav - -t wav - speed 0.9 |', undefined],
  ['sox -v 2 a.wav -t wav - |', undefined],
  ['sox a.wav -r 8000 -t wav - |', undefined],
  ['sph2pipe -f wav -t 0:5 a.sph |', undefined],
  ['cat $(ls) |', undefined],
])('%s stands for %o', (command, file) => {
  expect(decodedBy(command)).toEqual(file);
});
