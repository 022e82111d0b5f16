// What the benchmarks on real recordings share.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { memorySource } from '../../src/base/bytes.ts';
import { readSound } from '../../src/formats/audio/sound.ts';
import { encodeWav } from '../../src/formats/audio/wav-writer.ts';

export const SHARED = join(import.meta.dirname, '../../../shared/data');
/** Debian's asterisk-core-sounds-*-wav. */
export const PROMPTS = '/usr/share/asterisk/sounds';

export interface Bench {
  readonly folder: string;
  /** Runs a command of the product on wasm, and gives what it prints. */
  nerv(...args: string[]): string;
}

export function benchIn(folder: string, executable: string, flags: readonly string[]): Bench {
  return {
    folder,
    nerv: (...args) =>
      execFileSync(process.execPath, [executable, ...args, '--backend', 'wasm', ...flags], {
        encoding: 'utf8',
        stdio: ['ignore', 'pipe', 'ignore'],
        maxBuffer: 1 << 28,
      }),
  };
}

/** Gives the seconds that it takes. A model that has been kept is not trained again. */
export function train(bench: Bench, preset: string, model: string, ...args: string[]): number {
  const start = performance.now();
  bench.nerv('train', preset, '--out', model, '--resume', ...args);
  return (performance.now() - start) / 1000;
}

export function recordingsIn(folder: string): string[] {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  return names
    .filter((name) => /\.(wav|flac|opus)$/.test(name))
    .sort()
    .map((name) => join(folder, name));
}

export function link(target: string, path: string): void {
  mkdirSync(dirname(path), { recursive: true });
  if (!existsSync(path)) symlinkSync(target, path);
}

export function save(path: string, samples: Float32Array, rate: number): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, encodeWav(samples, rate));
}

/** A recording at another rate goes through sox, so that no test signal has been through our own resampler. */
export async function samplesAt(path: string, rate: number): Promise<Float32Array> {
  const { samples, sampleRate } = await readSound(memorySource(path, readFileSync(path)));
  if (sampleRate === rate) return samples;
  const options = ['-V1', '-t', 'wav', '-', '-t', 's16', '-r', String(rate), '-D', '-'];
  const bytes = execFileSync('sox', options, { input: encodeWav(samples, sampleRate), maxBuffer: 1 << 30 });
  return Float32Array.from(new Int16Array(Uint8Array.from(bytes).buffer));
}

export function levelOf(samples: Float32Array): number {
  return Math.sqrt(samples.reduce((sum, sample) => sum + sample * sample, 0) / samples.length);
}
