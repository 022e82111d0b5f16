// Our sources import shaders and compiled kernels, so they run only when bundled. The peers never enter dist/.
import { join } from 'node:path';
import { build, mergeConfig, preview, type InlineConfig, type PreviewServer } from 'vite';
import { wasmKernels } from '../scripts/wasm-plugin.ts';
import { ISOLATION_HEADERS } from '../src/cli/isolation.ts';

export const ROOT = join(import.meta.dirname, '..');
const OUT = join(ROOT, 'build/bench');
const STEP = join(import.meta.dirname, 'step');

export const EXECUTABLE = join(OUT, 'cli/main.js');
export const NODE_TRIAL = join(OUT, 'step-node/in-node.js');

const into = (folder: string, config: InlineConfig): InlineConfig =>
  mergeConfig(config, { logLevel: 'error', build: { outDir: join(OUT, folder), emptyOutDir: true } });

/** The page and the executable, as `npm run build` makes them. */
export async function buildProduct(): Promise<void> {
  await build(into('page', { root: ROOT }));
  await build(into('cli', { root: ROOT, build: { ssr: true } }));
}

export async function buildTrials(): Promise<void> {
  const common: InlineConfig = { configFile: false, root: STEP, base: './', plugins: [wasmKernels()] };
  const worker = { format: 'es' as const, plugins: () => [wasmKernels()] };
  // TF.js starts its threads from a function's own text, which minifying breaks.
  await build(into('step', { ...common, worker, build: { minify: false } }));
  await build(into('step-node', { ...common, build: { ssr: 'in-node.ts' } }));
}

/** Serves the studio at `page/` and the trials at `step/`. */
export function serveBundles(): Promise<PreviewServer> {
  return preview({
    configFile: false,
    logLevel: 'error',
    appType: 'mpa',
    build: { outDir: OUT },
    preview: { host: '127.0.0.1', headers: ISOLATION_HEADERS },
  });
}
