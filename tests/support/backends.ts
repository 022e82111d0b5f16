import { createWasmBackend } from '../../src/backends/wasm/backend.ts';
import { createWebGpuBackend } from '../../src/backends/webgpu/backend.ts';
import { VARIANTS } from '../../src/backends/webgpu/variants.ts';
import { createNodeHost } from '../../src/cli/host.ts';

async function webgpu(variant?) {
  const adapter = await (await createNodeHost().gpu())?.requestAdapter();
  if (!adapter) throw new Error('Node has no WebGPU adapter. Install Chromium, or set VK_DRIVER_FILES.');
  return createWebGpuBackend(adapter, 'For a test.', variant);
}

export const wasm = (threads = 2) => createWasmBackend(createNodeHost(threads), 'For a test.');

/** For `describe.each(BACKENDS)('… on $name', ({ create }) => …)`. Dispose of what `create` gives. */
export const BACKENDS = [
  { name: 'wasm', create: () => wasm() },
  { name: 'webgpu', create: () => webgpu() },
];

/** With both builds of the wasm kernels, and every shape of the WGSL ones, whatever the adapter. */
export const ALL_KERNELS = [
  BACKENDS[0],
  {
    name: 'wasm, without relaxed SIMD',
    create: () => createWasmBackend(createNodeHost(2), 'For a test.', false),
  },
  ...Object.entries(VARIANTS).map(([name, variant]) => ({
    name: `webgpu, ${name}`,
    create: () => webgpu(variant),
  })),
];
