import { existsSync, readdirSync } from 'node:fs';
import { availableParallelism, homedir } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { Worker } from 'node:worker_threads';
import { once } from 'node:events';
import type { ComputeHost, FileHost } from '../base/host.ts';
import { fileCache } from './cache.ts';
import { NodeFiles } from './files.ts';
import { gunzipByZlib } from './gunzip.ts';

export type NodeHost = FileHost & ComputeHost & { close(): void };

/** The whole of a compute thread's JavaScript. It is inline so that it needs no file beside the bundle. */
const THREAD_SOURCE = `
  import('node:worker_threads').then(({ parentPort, workerData: { module, memory, argument } }) => {
    const { serve } = new WebAssembly.Instance(module, { env: { memory } }).exports;
    parentPort.postMessage('started');
    serve(argument);
  });`;

/**
 * By Node's major version, as V8 complains of a flag that it lacks. Relaxed SIMD, which later versions have without
 * asking, makes the wasm back end a fifth faster. Revectorising pairs its vectors into AVX2's, which nearly doubles its speed.
 */
const X64_FLAGS: Record<number, string | undefined> = {
  20: '--experimental-wasm-relaxed-simd',
  24: '--experimental-wasm-revectorize',
};
const flag = process.arch === 'x64' && X64_FLAGS[Number.parseInt(process.versions.node)];
if (flag) setFlagsFromString(flag);

/** `experimental` asks for subgroup matrices, which Chrome gives only with flags. A process's first host decides. */
export function createNodeHost(threads: number = availableParallelism(), experimental = true): NodeHost {
  const files = new NodeFiles();
  return {
    open: (path) => files.open(path),
    list: (path) => files.list(path),
    scratch: () => files.scratch(),
    gunzip: gunzipByZlib,
    close: () => files.close(),
    gpu: () => loadDawn(experimental),
    gpuNeeds: 'For WebGPU, Node needs the optional package "webgpu" and, on Linux, a Vulkan driver.',
    cache: fileCache,
    threads,
    async startThread(module, memory, argument) {
      const thread = new Worker(THREAD_SOURCE, { eval: true, workerData: { module, memory, argument } });
      await once(thread, 'message');
      thread.unref();
    },
    yieldTurn: () => setImmediate(),
  };
}

/** The files that a host has opened cannot be replaced until it is closed, which this sees to. */
export async function withNodeHost<T>(
  threads: number | undefined,
  work: (host: NodeHost) => Promise<T>,
): Promise<T> {
  const host = createNodeHost(threads);
  try {
    return await work(host);
  } finally {
    host.close();
  }
}

/** Held for good: Dawn crashes if its entry point is collected while a device is in use. */
let dawn: GPU | undefined;

/** Where Linux's Vulkan loader looks for drivers. With none, Dawn prints warnings that look like a crash. */
function mayHaveDriver(): boolean {
  const { env, platform } = process;
  if (platform !== 'linux' || env.VK_DRIVER_FILES || env.VK_ICD_FILENAMES || env.VK_ADD_DRIVER_FILES)
    return true;
  const home = homedir();
  const named = [env.XDG_CONFIG_HOME, env.XDG_CONFIG_DIRS, env.XDG_DATA_HOME, env.XDG_DATA_DIRS];
  const usual = [
    `${home}/.config`,
    `${home}/.local/share`,
    '/etc/xdg',
    '/etc',
    '/usr/local/etc',
    '/usr/local/share',
    '/usr/share',
    '/run/opengl-driver/share',
  ];
  const folders = [...named.flatMap((list) => list?.split(':') ?? []), ...usual];
  return folders
    .map((folder) => `${folder}/vulkan/icd.d`)
    .some((path) => existsSync(path) && readdirSync(path).length > 0);
}

async function loadDawn(experimental: boolean): Promise<GPU | undefined> {
  if (!mayHaveDriver()) return undefined;
  // The package is optional, and does not load on every platform.
  const webgpu = await import('webgpu').catch(() => undefined);
  if (!webgpu) return undefined;
  Object.assign(globalThis, webgpu.globals);
  const toggles = [
    'vulkan_enable_f16_on_nvidia',
    ...(experimental ? ['allow_unsafe_apis', 'use_vulkan_memory_model'] : []),
  ];
  return (dawn ??= webgpu.create([`enable-dawn-features=${toggles.join()}`]));
}
