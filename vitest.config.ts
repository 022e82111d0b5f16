import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['tests/**/*.test.ts'],
    // A software adapter compiles and runs kernels slowly. Speed is the benchmarks' business.
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
