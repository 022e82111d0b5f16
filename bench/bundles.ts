// Our sources import shaders and compiled kernels, so they run only when bundled. The peers never enter dist/.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build, mergeConfig, preview, type InlineConfig, type PreviewServer } from 'vite';
import { wasmKernels } from '../scripts/wasm-plugin.ts';
import { ISOLATION_HEADERS } from '../src/cli/headers.ts';

export const ROOT = join(import.meta.dirname, '..');
const OUT = join(ROOT, 'build/bench');
const STEP = join(import.meta.dirname, 'step');

export const EXECUTABLE = join(OUT, 'cli/main.js');
export const LIBRARY = join(OUT, 'library');
export const NODE_TRIAL = join(OUT, 'step-node/in-node.js');

const into = (folder: string, config: InlineConfig): InlineConfig =>
  mergeConfig(config, { logLevel: 'error', build: { outDir: join(OUT, folder), emptyOutDir: true } });

/** The page, the executable and the library, as `npm run build` makes them. */
export async function buildProduct(): Promise<void> {
  await build(into('page', { root: ROOT }));
  await build(into('cli', { root: ROOT, build: { ssr: true } }));
  await build(into('library', { root: ROOT, configFile: join(ROOT, 'vite.library.config.ts') }));
}

const TRIALS: InlineConfig = { configFile: false, root: STEP, base: './', plugins: [wasmKernels()] };

export async function buildTrials(): Promise<void> {
  const worker = { format: 'es' as const, plugins: () => [wasmKernels()] };
  // TF.js starts its threads from a function's own text, which minifying breaks.
  await build(into('step', { ...TRIALS, worker, build: { minify: false } }));
  await build(into('step-node', { ...TRIALS, build: { ssr: 'in-node.ts' } }));
}

/** The GPU host's program and the trials, with every package but Dawn inside them. Gives the folder's path. */
export async function buildComparison(folder: string): Promise<string> {
  const input = [join(import.meta.dirname, 'gpu-host/compare.ts'), join(STEP, 'in-node.ts')];
  const ssr = { noExternal: true as const, external: ['webgpu'] };
  await build(into(folder, { ...TRIALS, ssr, build: { ssr: true, rolldownOptions: { input } } }));
  return join(OUT, folder);
}

export function packageVersions(): string {
  const versionOf = (name: string): string =>
    JSON.parse(readFileSync(join(ROOT, 'node_modules', name, 'package.json'), 'utf8')).version;
  return ['webgpu', '@jax-js/jax', '@tensorflow/tfjs-core']
    .map((name) => `${name} ${versionOf(name)}`)
    .join(', ');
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
