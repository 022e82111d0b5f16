import { defineConfig } from 'vite';
import { wasmKernels } from './scripts/wasm-plugin.ts';

// The library's code. tsconfig.library.json writes its declarations.
export default defineConfig({
  plugins: [wasmKernels()],
  build: {
    ssr: 'src/library/index.ts',
    outDir: 'dist/library',
    copyPublicDir: false,
    // The readers that the page loads on demand are all wanted here.
    rolldownOptions: { checks: { bundlerTimings: false, ineffectiveDynamicImport: false } },
  },
});
