// The built executable, which `npm test` builds first.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';

export const EXECUTABLE = join(import.meta.dirname, '../../dist/cli/main.js');

export const launch = (args, env = {}) =>
  spawn(process.execPath, [EXECUTABLE, ...args], { env: { ...process.env, ...env } });

export async function nervStudio(args, env?) {
  const child = launch(args, env);
  const [stdout, stderr, [status]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'exit'),
  ]);
  return { status, stdout, stderr };
}

/** Resolves with the match once a running command has printed this. */
export function printed(stream, pattern) {
  let seen = '';
  return new Promise((resolve, reject) => {
    stream.on('data', (bytes) => pattern.test((seen += bytes)) && resolve(pattern.exec(seen)));
    stream.on('end', () => reject(new Error(`Never printed ${pattern}:\n${seen}`)));
  });
}

/** Runs a line of shell, in which `nerv` is the executable and `$1` and so on are `args`. It blocks this process. */
export const inShell = (line, ...args) =>
  spawnSync('sh', ['-c', `nerv() { "$NODE" "$MAIN" "$@"; }\n${line}`, 'sh', ...args], {
    env: { ...process.env, NODE: process.execPath, MAIN: EXECUTABLE },
    encoding: 'utf8',
  });
