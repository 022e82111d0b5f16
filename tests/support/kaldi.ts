import { execFileSync, spawnSync } from 'node:child_process';
import { describe } from 'vitest';

/** Runs one of Kaldi's programs, and gives its output. */
export const kaldi = (tool, ...args) => execFileSync(tool, args, { stdio: 'pipe', maxBuffer: 1 << 28 });

/** `describe` for a suite that runs Kaldi. Without it, the suite says that it was skipped. */
export function withKaldi(name, suite) {
  const hasKaldi = !spawnSync('nnet-copy-egs', ['--help']).error;
  if (!hasKaldi) process.stderr.write(`SKIPPED: "${name}" needs Kaldi's programs on the PATH\n`);
  return describe.skipIf(!hasKaldi)(name, suite);
}
