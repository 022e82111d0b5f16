import { defineConfig } from 'vitest/config';
import { offerSwiftShaderToNode } from './scripts/chromium.ts';
import { wasmKernels } from './scripts/wasm-plugin.ts';

offerSwiftShaderToNode();

export default defineConfig({
  plugins: [wasmKernels()],
  test: {
    include: ['tests/**/*.test.ts'],
    // A software adapter compiles and runs kernels slowly. Speed is the benchmarks' business.
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
