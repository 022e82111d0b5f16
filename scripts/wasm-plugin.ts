// Gives Vite the module `virtual:wasm-kernels`, so that the page, the executable and the tests all build it alike.
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readdir, readFile, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Plugin } from 'vite';

const ID = 'virtual:wasm-kernels';
const ROOT = join(import.meta.dirname, '..');
const SOURCES = join(ROOT, 'src/backends/wasm/assembly');
const COMPILER = join(ROOT, 'node_modules/assemblyscript');
const FLAGS = [
  ...['--optimizeLevel', '3', '--runtime', 'stub', '--noAssert', '--use', 'abort='],
  // 112 warns of vectors in exports, but those are exports between our own files.
  ...['--disableWarning', '112'],
  ...['--importMemory', '--noExportMemory', '--sharedMemory', '--maximumMemory', '65536'],
];
const BUILDS = { plain: 'simd,threads', relaxed: 'simd,threads,relaxed-simd' };

export function wasmKernels(): Plugin {
  return {
    name: 'wasm-kernels',
    resolveId: (id) => (id === ID ? `\0${ID}` : undefined),
    async load(id) {
      if (id !== `\0${ID}`) return undefined;
      const sources = (await readdir(SOURCES)).map((name) => join(SOURCES, name));
      const inputs = [...sources, join(ROOT, 'src/backends/constants.ts'), join(COMPILER, 'package.json')];
      for (const path of inputs) this.addWatchFile(path);
      const exports = Object.entries(BUILDS).map(async ([name, features]) => {
        const bytes = await compile(inputs, [...FLAGS, '--enable', features]);
        return `export const ${name} = Uint8Array.from(atob('${bytes.toString('base64')}'), (c) => c.charCodeAt(0));`;
      });
      return (await Promise.all(exports)).join('\n');
    },
  };
}

/** Compiling takes seconds, so the result is kept under a hash of what it came from. */
async function compile(inputs: string[], flags: string[]): Promise<Buffer> {
  const hash = createHash('sha256').update(flags.join(' '));
  for (const path of inputs) hash.update(await readFile(path));
  const cached = join(ROOT, 'build/wasm', `${hash.digest('hex').slice(0, 16)}.wasm`);
  if (!existsSync(cached)) {
    const draft = `${cached}.${process.pid}`;
    const command = [join(COMPILER, 'bin/asc.js'), join(SOURCES, 'team.ts'), ...flags, '--outFile', draft];
    await promisify(execFile)(process.execPath, command);
    await rename(draft, cached);
  }
  return readFile(cached);
}
