// Makes public/demo/an4 from the train and dev sets of AN4, with ffmpeg. Its test set is never read.
//   npx tsx scripts/make-recogniser-demo.ts ../shared/data/an4
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { range } from '../src/base/lists.ts';

const OUT = join(import.meta.dirname, '../public/demo/an4');
const SETS = { train: 'train', cv: 'dev' };
const RATE = 16_000;
const RAW = ['-f', 's16le', '-ar', String(RATE), '-ac', '1'];
const OPUS = ['-c:a', 'libopus', '-b:a', '14k', '-application', 'voip', '-frame_duration', '60'];
/** Silence at the ends costs time and teaches nothing. Speech is what lies within 25 dB of the loudest 10 ms. */
const TRIM = { block: RATE / 100, level: 10 ** -2.5, blocksKept: 18 };

const [corpus] = process.argv.slice(2);
if (!corpus) throw new Error('Name the folder of AN4, which has train/, dev/ and LICENSE.');

function ffmpeg(args: string[], input?: Buffer): Buffer {
  return execFileSync('ffmpeg', ['-v', 'error', '-y', ...args], { input, maxBuffer: 1 << 28 });
}

/** Whole blocks, so that the times of segments are exact with two decimals. */
function trimmed(bytes: Buffer): Buffer {
  const { block, level, blocksKept } = TRIM;
  const energies = range(Math.floor(bytes.length / 2 / block)).map((b) => {
    const samples = range(block, b * block).map((i) => bytes.readInt16LE(2 * i));
    const mean = samples.reduce((sum, sample) => sum + sample, 0) / block;
    return samples.reduce((sum, sample) => sum + (sample - mean) ** 2, 0);
  });
  const least = level * Math.max(...energies);
  const first = Math.max(0, energies.findIndex((energy) => energy > least) - blocksKept);
  const end = Math.min(energies.length, energies.findLastIndex((energy) => energy > least) + 1 + blocksKept);
  return bytes.subarray(2 * block * first, 2 * block * end);
}

mkdirSync(OUT, { recursive: true });
writeFileSync(join(OUT, 'LICENSE'), readFileSync(join(corpus, 'LICENSE')));
for (const [set, folder] of Object.entries(SETS)) {
  const read = (name: string): string => readFileSync(join(corpus, folder, name), 'utf8');
  const sounds: Buffer[] = [];
  let [segments, seconds] = ['', 0];
  for (const line of read('wav.scp').trim().split('\n')) {
    const [key, path] = line.split(' ');
    const sound = trimmed(ffmpeg(['-i', join(corpus, folder, path), ...RAW, '-']));
    segments += `${key} ${set} ${seconds.toFixed(2)} ${(seconds += sound.length / 2 / RATE).toFixed(2)}\n`;
    sounds.push(sound);
  }
  ffmpeg([...RAW, '-i', '-', ...OPUS, '-bitexact', join(OUT, `${set}.opus`)], Buffer.concat(sounds));
  writeFileSync(join(OUT, `${set}.segments`), segments);
  writeFileSync(join(OUT, `${set}.text`), read('text').toLowerCase());
  writeFileSync(join(OUT, `${set}.utt2spk`), read('utt2spk'));
}
