import { UserError } from '../base/errors.ts';
import type { ComputeHost } from '../base/host.ts';
import type { Backend, BackendChoice } from './backend.ts';
import { createWasmBackend } from './wasm/backend.ts';
import { adapterName, isSoftware } from './webgpu/adapter.ts';
import { createWebGpuBackend } from './webgpu/backend.ts';

/** `auto` takes a hardware GPU and otherwise wasm, which is some twenty times faster than a software adapter. */
export async function chooseBackend(choice: BackendChoice, host: ComputeHost): Promise<Backend> {
  if (choice === 'wasm') return createWasmBackend(host, 'You chose wasm.');

  const adapter = await (await host.gpu())?.requestAdapter({ powerPreference: 'high-performance' });
  if (choice === 'webgpu') {
    if (!adapter) {
      const message =
        'WebGPU offers no adapter on this machine. Choose the wasm back end, which needs no GPU.';
      throw new UserError(host.gpuNeeds ? `${message} ${host.gpuNeeds}` : message);
    }
    const warning = isSoftware(adapter) ? ' This adapter is software: wasm is much faster.' : '';
    return createWebGpuBackend(adapter, `You chose WebGPU.${warning}`, host.cache);
  }
  if (!adapter) return createWasmBackend(host, 'WebGPU offers no adapter on this machine.');
  if (isSoftware(adapter)) {
    return createWasmBackend(
      host,
      `The only WebGPU adapter (${adapterName(adapter)}) is software, and slower.`,
    );
  }
  return createWebGpuBackend(adapter, 'This machine has a GPU.', host.cache);
}

/** After a GPU has failed: a new device the first time, if there is one, and otherwise wasm. */
export async function replacementFor(
  choice: BackendChoice,
  attempt: number,
  host: ComputeHost,
): Promise<Backend> {
  const again = attempt === 1 ? await chooseBackend(choice, host).catch(() => undefined) : undefined;
  return again ?? createWasmBackend(host, 'The GPU failed.');
}
