// Gives Vite the `virtual:wasm-…` modules, so that the page, the executable and the tests all build them alike.
import { execFile } from 'node:child_process';
import { createHash, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readdir, readFile, rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import type { Plugin } from 'vite';

const ROOT = join(import.meta.dirname, '..');
const COMPILER = join(ROOT, 'node_modules/assemblyscript');
// Warning 112 is of vectors in exports, but those are exports between our own files. 201 is of 64-bit addresses.
const FLAGS = '--optimizeLevel 3 --runtime stub --noAssert --use abort= --disableWarning 112,201'.split(' ');
const OWN_MEMORY = ['--importMemory', '--noExportMemory'];
const SHARED_MEMORY = [...OWN_MEMORY, '--sharedMemory', '--maximumMemory', '65536'];
const KERNELS = 'src/backends/wasm/assembly';

/** Each module's default export is the bytes of one build, so that a page fetches only those that it runs. */
const MODULES = [
  {
    id: 'virtual:wasm-plain',
    entry: `${KERNELS}/team.ts`,
    flags: [...SHARED_MEMORY, '--enable', 'simd,threads'],
  },
  {
    id: 'virtual:wasm-relaxed',
    entry: `${KERNELS}/team.ts`,
    flags: [...SHARED_MEMORY, '--enable', 'simd,threads,relaxed-simd'],
  },
  { id: 'virtual:wasm-alone', entry: `${KERNELS}/alone.ts`, flags: [...OWN_MEMORY, '--enable', 'simd'] },
  {
    id: 'virtual:wasm-front-end',
    entry: 'src/data/audio/assembly/front-end.ts',
    flags: ['--enable', 'simd'],
  },
  {
    id: 'virtual:wasm-gaussians',
    entry: 'src/decoding/align/assembly/gaussians.ts',
    flags: ['--enable', 'simd'],
  },
];

export function wasmKernels(): Plugin {
  return {
    name: 'wasm-kernels',
    resolveId: (id) => (MODULES.some((module) => module.id === id) ? `\0${id}` : undefined),
    async load(id) {
      const module = MODULES.find((candidate) => id === `\0${candidate.id}`);
      if (!module) return undefined;
      const entry = join(ROOT, module.entry);
      const sources = (await readdir(dirname(entry))).map((name) => join(dirname(entry), name));
      const inputs = [...sources, join(ROOT, 'src/backends/constants.ts'), join(COMPILER, 'package.json')];
      for (const path of inputs) this.addWatchFile(path);
      const bytes = await compile(entry, inputs, [...FLAGS, ...module.flags]);
      return `export default Uint8Array.from(atob('${bytes.toString('base64')}'), (c) => c.charCodeAt(0));`;
    },
  };
}

/** Compiling takes seconds, so the result is kept under a hash of what it came from. */
async function compile(entry: string, inputs: string[], flags: string[]): Promise<Buffer> {
  const hash = createHash('sha256').update(flags.join(' '));
  for (const path of inputs) hash.update(await readFile(path));
  const cached = join(ROOT, 'build/wasm', `${hash.digest('hex').slice(0, 16)}.wasm`);
  if (!existsSync(cached)) {
    const draft = `${cached}.${randomUUID()}`;
    const command = [join(COMPILER, 'bin/asc.js'), entry, ...flags, '--outFile', draft];
    await promisify(execFile)(process.execPath, command);
    await rename(draft, cached);
  }
  return readFile(cached);
}
