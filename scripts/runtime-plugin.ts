// Bundles the browser's runtime into one file, for the package and for “Export for the web”.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { build, type Plugin, type Rolldown, transformWithOxc } from 'vite';
import { wasmKernels } from './wasm-plugin.ts';

const ROOT = join(import.meta.dirname, '..');
const RUNTIME = join(ROOT, 'src/runtime');
const RUNTIME_FILE = 'nerv-runtime.js';

let bundled: Promise<string> | undefined;

export function runtimeBundle(): Promise<string> {
  return (bundled ??= build({
    configFile: false,
    logLevel: 'warn',
    publicDir: false,
    plugins: [wasmKernels(), virtual('virtual:capture-source', () => stripped('capture.ts'))],
    build: {
      write: false,
      target: 'es2022',
      lib: { entry: join(RUNTIME, 'browser.ts'), formats: ['es'] },
      rolldownOptions: {
        output: {
          codeSplitting: false,
          minify: true,
          postBanner: '/*! The runtime of Nerv Studio. MIT licence. */',
        },
        checks: { bundlerTimings: false },
      },
    },
  }).then((result) => (result as Rolldown.RolldownOutput[])[0].output[0].code));
}

export function webFiles(): Plugin {
  return virtual('virtual:web-files', async () => ({
    'index.html': await readFile(join(RUNTIME, 'page/index.html'), 'utf8'),
    'app.js': (await stripped('page/app.ts')).replace('../browser.ts', `./${RUNTIME_FILE}`),
    [RUNTIME_FILE]: await runtimeBundle(),
    'LICENSE.txt': await readFile(join(ROOT, 'LICENSE'), 'utf8'),
  }));
}

/** A module whose default export is a JSON value. */
function virtual(id: string, value: () => Promise<unknown>): Plugin {
  return {
    name: id,
    resolveId: (given) => (given === id ? `\0${id}` : undefined),
    load: async (given) =>
      given === `\0${id}` ? `export default ${JSON.stringify(await value())};` : undefined,
  };
}

/** A source file without its types. */
async function stripped(name: string): Promise<string> {
  const path = join(RUNTIME, name);
  return (await transformWithOxc(await readFile(path, 'utf8'), path)).code;
}
