import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';
import { firstLoad } from './scripts/first-load-plugin.ts';
import { offline } from './scripts/offline-plugin.ts';
import { contentPolicy } from './scripts/policy-plugin.ts';
import { webFiles } from './scripts/runtime-plugin.ts';
import { wasmKernels } from './scripts/wasm-plugin.ts';
import { ISOLATION_HEADERS } from './src/cli/headers.ts';

// Neither warning is ours to mend: React's directives, and the time that AssemblyScript takes.
const checks = { moduleLevelDirective: false, bundlerTimings: false };

const CODECS = [
  '@wasm-audio-decoders/flac',
  '@wasm-audio-decoders/ogg-vorbis',
  'opus-decoder',
  'mpg123-decoder',
  'mediabunny',
];

// `vite build` makes the page and `vite build --ssr` the executable.
export default defineConfig(({ isSsrBuild }) => ({
  base: './',
  plugins: [react(), offline(), firstLoad(), contentPolicy(), wasmKernels(), webFiles()],
  worker: { format: 'es', plugins: () => [wasmKernels()] },
  server: { host: '127.0.0.1', headers: ISOLATION_HEADERS },
  // Seventy modules took a quarter longer to start than one. Two packages have files beside their code, and
  // the codecs are loaded on first use.
  ssr: { noExternal: true, external: ['webgpu', 'open', ...CODECS] },
  build: isSsrBuild
    ? {
        outDir: 'dist/cli',
        license: { fileName: 'licenses.md' },
        copyPublicDir: false,
        rolldownOptions: { input: 'src/cli/main.ts', output: { codeSplitting: false }, checks },
      }
    : {
        outDir: 'dist/page',
        chunkSizeWarningLimit: 800,
        rolldownOptions: { checks },
      },
}));
