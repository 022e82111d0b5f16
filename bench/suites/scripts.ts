// The benchmarks that are programs of their own.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { ROOT } from '../bundles.ts';
import type { Suite } from './suite.ts';

export function script(file: string, ...args: string[]): Suite {
  return async () => {
    console.log(`\n## ${[`bench/${file}`, ...args].join(' ')}\n\n\`\`\``);
    const command = ['--import', 'tsx', join(ROOT, 'bench', file), ...args];
    if (spawnSync(process.execPath, command, { stdio: 'inherit' }).status !== 0) process.exitCode = 1;
    console.log('```');
  };
}
