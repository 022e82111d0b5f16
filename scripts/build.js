// Builds what is older than its sources, so that `npm ci` and then `npm start` or `npm test` build only once.
import { execSync } from 'node:child_process';
import { readdirSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';

/** Each script, and a file that it writes after it has emptied its folder. */
const TARGETS = {
  'build:page': 'dist/page/index.html',
  'build:cli': 'dist/cli/main.js',
  'build:library': 'dist/library/types/library/index.d.ts',
};
const FOLDERS = ['src', 'shaders', 'public', 'scripts'];

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
// A folder's own time tells of files that were removed from it.
const sources = [
  ...readdirSync('.').filter((name) => /\.(json|ts|html)$/.test(name)),
  ...FOLDERS.flatMap((folder) =>
    ['', ...readdirSync(folder, { recursive: true })].map((name) => join(folder, name)),
  ),
];
const newest = Math.max(...sources.map(modified));

for (const [script, output] of Object.entries(TARGETS)) {
  if (modified(output) > newest) continue;
  const started = new Date();
  // Standard output is left to `npm pack`, whose callers read it.
  execSync(`npm run --silent ${script}`, { stdio: ['ignore', 2, 2] });
  // An edit that was made during the build is then newer than the build.
  utimesSync(output, started, started);
}
