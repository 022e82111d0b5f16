import { DeviceFault, messageOf, UserError } from '../base/errors.ts';
import type { ComputeHost } from '../base/host.ts';
import type { Backend, BackendChoice, BackendInfo } from './backend.ts';
import { createWasmBackend } from './wasm/backend.ts';
import { adapterName, isSoftware } from './webgpu/adapter.ts';
import { createWebGpuBackend } from './webgpu/backend.ts';

/**
 * `auto` takes a hardware GPU and otherwise wasm, which is some twenty times faster than a software adapter. If the
 * GPU then fails to load a program, it changes to wasm and tells `onChange`.
 */
export async function chooseBackend(
  choice: BackendChoice,
  host: ComputeHost,
  onChange?: (info: BackendInfo) => void,
): Promise<Backend> {
  if (choice === 'wasm') return createWasmBackend(host, 'You chose wasm.');
  if (choice === 'auto') return chooseForUser(host, onChange);
  const adapter = await adapterOf(host);
  if (!adapter) {
    const message = 'WebGPU offers no adapter on this machine. Choose the wasm back end, which needs no GPU.';
    throw new UserError(host.gpuNeeds ? `${message} ${host.gpuNeeds}` : message);
  }
  const warning = isSoftware(adapter) ? ' This adapter is software: wasm is much faster.' : '';
  return createWebGpuBackend(adapter, `You chose WebGPU.${warning}`, host.cache);
}

async function adapterOf(host: ComputeHost): Promise<GPUAdapter | null | undefined> {
  return (await host.gpu())?.requestAdapter({ powerPreference: 'high-performance' });
}

async function chooseForUser(host: ComputeHost, onChange?: (info: BackendInfo) => void): Promise<Backend> {
  const wasmAfter = (error: unknown): Promise<Backend> => {
    const cause = error instanceof DeviceFault ? (error.cause ?? error) : error;
    return createWasmBackend(host, `The GPU failed, so wasm took over: ${messageOf(cause)}`);
  };
  let reason = 'WebGPU offers no adapter on this machine.';
  try {
    const adapter = await adapterOf(host);
    if (adapter && !isSoftware(adapter)) {
      const gpu = await createWebGpuBackend(adapter, 'This machine has a GPU.', host.cache);
      return withFallback(gpu, wasmAfter, onChange);
    }
    if (adapter) reason = `The only WebGPU adapter (${adapterName(adapter)}) is software, and slower.`;
  } catch (error) {
    return wasmAfter(error);
  }
  return createWasmBackend(host, reason);
}

function withFallback(
  gpu: Backend,
  replace: (fault: DeviceFault) => Promise<Backend>,
  onChange?: (info: BackendInfo) => void,
): Backend {
  let present = gpu;
  async function attempt<T>(work: (backend: Backend) => Promise<T> | T): Promise<T> {
    try {
      return await work(present);
    } catch (error) {
      if (!(error instanceof DeviceFault)) throw error;
      if (present === gpu) {
        present = await replace(error);
        onChange?.(present.info);
      }
      return work(present);
    }
  }
  return {
    get info() {
      return present.info;
    },
    tune: (program, options) => attempt((backend) => backend.tune?.(program, options)),
    load: (program, options) => attempt((backend) => backend.load(program, options)),
    dispose: () => new Set([gpu, present]).forEach((backend) => backend.dispose()),
  };
}

/** After a GPU has failed: a new device the first time, if there is one, and otherwise wasm. */
export async function replacementFor(
  choice: BackendChoice,
  attempt: number,
  host: ComputeHost,
  onChange?: (info: BackendInfo) => void,
): Promise<Backend> {
  const again =
    attempt === 1 ? await chooseBackend(choice, host, onChange).catch(() => undefined) : undefined;
  return again ?? createWasmBackend(host, 'The GPU failed.');
}
