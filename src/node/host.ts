import { availableParallelism } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { Worker } from 'node:worker_threads';
import { once } from 'node:events';
import type { ComputeHost, FileHost } from '../base/host.ts';
import { fileCache } from './cache.ts';
import { loadDawn } from './dawn.ts';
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
