// tsx bench/front-end.ts [hours] [executable]
// MFCC of the same recordings through the built copy-feats, and through compute-mfcc-feats if it is on the PATH.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { recordingOf } from './files/corpus.ts';
import { makeScratchFolder } from './scratch.ts';
import { timeProgram } from './time-program.ts';

const SECONDS = 5;
const [hours = '2', executable = join(import.meta.dirname, '../dist/cli/main.js')] = process.argv.slice(2);

function compare(folder: string, rate: number): void {
  const modelRate = Math.min(rate, 16_000);
  const [wav, list] = [join(folder, 'speech.wav'), join(folder, 'wav.scp')];
  writeFileSync(wav, recordingOf(SECONDS, rate));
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

const folder = makeScratchFolder();
for (const rate of [8000, 16_000, 44_100]) compare(folder, rate);
