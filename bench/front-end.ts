// tsx bench/front-end.ts [hours] [executable]
// MFCC of the same recordings through the built copy-feats, and through compute-mfcc-feats if it is on the PATH.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { timeProgram } from './time-program.ts';

const SECONDS = 5;
const HEADER_BYTES = 44;
const [hours = '2', executable = join(import.meta.dirname, '../dist/cli/main.js')] = process.argv.slice(2);
const speech = readFileSync(join(import.meta.dirname, '../public/demo/recordings/conf-muted.wav'));

/** A demo recording's samples, repeated, under a header that gives them another rate. */
function recordingAt(rate: number): Buffer {
  const wav = Buffer.alloc(HEADER_BYTES + 2 * rate * SECONDS).fill(
    speech.subarray(HEADER_BYTES),
    HEADER_BYTES,
  );
  speech.copy(wav, 0, 0, HEADER_BYTES);
  wav.writeUInt32LE(wav.length - 8, 4);
  wav.writeUInt32LE(rate, 24);
  wav.writeUInt32LE(2 * rate, 28);
  wav.writeUInt32LE(wav.length - HEADER_BYTES, 40);
  return wav;
}

function compare(folder: string, rate: number): void {
  const modelRate = Math.min(rate, 16_000);
  const [wav, list] = [join(folder, 'speech.wav'), join(folder, 'wav.scp')];
  writeFileSync(wav, recordingAt(rate));
  writeFileSync(
    list,
    Array.from({ length: (3600 * Number(hours)) / SECONDS }, (_, i) => `u${i} ${wav}\n`).join(''),
  );
  const tables = [`scp:${list}`, 'ark:/dev/null'];
  const options = ['--dither=0', '--allow-downsample', `--sample-frequency=${modelRate}`];
  console.log(`${hours} hours at ${rate} Hz${rate === modelRate ? '' : `, resampled to ${modelRate}`}`);
  timeProgram('  nerv-studio', process.execPath, executable, 'copy-feats', ...tables);
  timeProgram('  Kaldi, with no dither', 'compute-mfcc-feats', ...options, ...tables);
}

const folder = mkdtempSync(join(tmpdir(), 'nerv-bench-'));
try {
  for (const rate of [8000, 16_000, 44_100]) compare(folder, rate);
} finally {
  rmSync(folder, { recursive: true });
}
