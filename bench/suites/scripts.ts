// The benchmarks that are programs of their own.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { ROOT } from '../bundles.ts';
import type { Suite } from './suite.ts';

/** One that prints Markdown. */
export function script(file: string, ...args: string[]): Suite {
  return async () => {
    const command = ['--import', 'tsx', join(ROOT, 'bench', file), ...args];
    if (spawnSync(process.execPath, command, { stdio: 'inherit' }).status !== 0) process.exitCode = 1;
  };
}

/** One that prints lines of text, which are fenced off in the report. */
export function textScript(file: string, ...args: string[]): Suite {
  return async (selection) => {
    console.log(`\n## bench/${file}\n\n\`\`\``);
    await script(file, ...args)(selection);
    console.log('```');
  };
}
