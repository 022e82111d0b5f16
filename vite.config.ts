import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';
import { firstLoad } from './scripts/first-load-plugin.ts';
import { offline } from './scripts/offline-plugin.ts';
import { contentPolicy } from './scripts/policy-plugin.ts';
import { wasmKernels } from './scripts/wasm-plugin.ts';
import { ISOLATION_HEADERS } from './src/cli/isolation.ts';

// Neither warning is ours to mend: React's directives, and the time that AssemblyScript takes.
const checks = { moduleLevelDirective: false, bundlerTimings: false };

// `vite build` makes the page and `vite build --ssr` the executable.
export default defineConfig(({ isSsrBuild }) => ({
  base: './',
  plugins: [react(), offline(), firstLoad(), contentPolicy(), wasmKernels()],
  worker: { format: 'es', plugins: () => [wasmKernels()] },
  server: { host: '127.0.0.1', headers: ISOLATION_HEADERS },
  // Node would load each of zod's hundred files at every start.
  ssr: { noExternal: ['zod'] },
  build: isSsrBuild
    ? {
        outDir: 'dist/cli',
        // Every chunk lies beside main.js, so each finds the page by the same path.
        assetsDir: '',
        copyPublicDir: false,
        rolldownOptions: { input: 'src/cli/main.ts', checks },
      }
    : {
        outDir: 'dist/page',
        chunkSizeWarningLimit: 800,
        rolldownOptions: { checks },
      },
}));
