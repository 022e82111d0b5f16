import { defineConfig, type Plugin } from 'vite';
import { runtimeBundle, webFiles } from './scripts/runtime-plugin.ts';
import { wasmKernels } from './scripts/wasm-plugin.ts';

const browserRuntime: Plugin = {
  name: 'browser-runtime',
  async buildStart() {
    this.emitFile({ type: 'asset', fileName: 'nerv-runtime.js', source: await runtimeBundle() });
  },
};

// The code of the library and the runtime. tsconfig.library.json writes their declarations.
export default defineConfig({
  plugins: [wasmKernels(), webFiles(), browserRuntime],
  build: {
    ssr: true,
    ssrEmitAssets: true,
    // The demo corpus is found from where the code lies.
    assetsDir: '',
    outDir: 'dist/library',
    copyPublicDir: false,
    rolldownOptions: {
      input: ['src/library/index.ts', 'src/library/runtime.ts'],
      // Otherwise an entry also exports whatever the chunks that load on demand need of it.
      preserveEntrySignatures: 'strict',
      // The readers that the page loads on demand are all wanted here.
      checks: { bundlerTimings: false, ineffectiveDynamicImport: false },
    },
  },
});
