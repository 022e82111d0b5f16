// Writes the service worker beside the built page, with the list of all that it must keep.
import { createHash } from 'node:crypto';
import { readdir, readFile, stat, writeFile } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { type Plugin, transformWithOxc } from 'vite';
import { ISOLATION_HEADERS, POLICY_HEADERS } from '../src/cli/headers.ts';
import { RECOGNISER_DEMO_FOLDER } from '../src/data/demo.ts';

const SOURCE = join(import.meta.dirname, '../src/offline/service-worker.ts');
const NAME = 'service-worker.js';

export function offline(): Plugin {
  return {
    name: 'offline',
    apply: (_, { command, isSsrBuild }) => command === 'build' && !isSsrBuild,
    async writeBundle({ dir }) {
      const hash = createHash('sha256');
      const files: string[] = [];
      for (const name of (await readdir(dir!, { recursive: true })).sort()) {
        const path = join(dir!, name);
        // Some hosts turn Markdown into HTML, and one file that cannot be fetched fails them all.
        if (name === NAME || name.endsWith('.md') || !(await stat(path)).isFile()) continue;
        // It is larger than all the rest, and is fetched only by those who ask for it.
        if (name.startsWith(join('demo', RECOGNISER_DEMO_FOLDER))) continue;
        hash.update(name).update(await readFile(path));
        files.push(name === 'index.html' ? './' : name.replaceAll(sep, '/'));
      }
      const release = {
        version: hash.digest('hex').slice(0, 16),
        files,
        headers: { ...ISOLATION_HEADERS, ...POLICY_HEADERS },
      };
      const { code } = await transformWithOxc(await readFile(SOURCE, 'utf8'), SOURCE);
      await writeFile(join(dir!, NAME), `const RELEASE = ${JSON.stringify(release)};\n${code}`);
    },
  };
}
