import { join } from 'node:path';
import { defineConfig } from 'vitest/config';
import { offerSwiftShaderToNode } from './scripts/chromium.ts';
import { webFiles } from './scripts/runtime-plugin.ts';
import { wasmKernels } from './scripts/wasm-plugin.ts';

offerSwiftShaderToNode();
// The tuner's findings go here, and not among the user's own.
process.env.XDG_CACHE_HOME = join(import.meta.dirname, 'build/cache');

/** These need the reference material or lavapipe, or take over a minute. `npm test` leaves them to `npm run test:long`. */
const LONG = [
  'tests/conformance/*.test.ts',
  'tests/backends/mixed.test.ts',
  'tests/train/mixed-run.test.ts',
  'tests/cli/resume.test.ts',
  'tests/ui/page/sessions.test.ts',
];

export default defineConfig({
  plugins: [wasmKernels(), webFiles()],
  test: {
    projects: [
      { extends: true, test: { name: 'main', include: ['tests/**/*.test.ts'], exclude: LONG } },
      { extends: true, test: { name: 'long', include: LONG } },
    ],
    // A software adapter compiles and runs kernels slowly. Speed is the benchmarks' business.
    testTimeout: 400_000,
    hookTimeout: 400_000,
    // Most files keep one core busy, and Vitest would leave a second idle.
    maxWorkers: '100%',
  },
});
