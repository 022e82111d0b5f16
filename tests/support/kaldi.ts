import { execFileSync, spawnSync } from 'node:child_process';
import { describe } from 'vitest';
import { reportMissing } from './tools.ts';

/** Runs one of Kaldi's programs, and gives its output. */
export const kaldi = (tool, ...args) => execFileSync(tool, args, { stdio: 'pipe', maxBuffer: 1 << 28 });

/** Without Kaldi, it says that the test of this name was skipped. */
export function hasKaldi(name) {
  const found = !spawnSync('nnet-copy-egs', ['--help']).error;
  if (!found) reportMissing(name, "Kaldi's programs on the PATH");
  return found;
}

/** `describe` for a suite that runs Kaldi. */
export function withKaldi(name, suite) {
  return describe.skipIf(!hasKaldi(name))(name, suite);
}
