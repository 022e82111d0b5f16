import type { BackendChoice, BackendInfo, Kernels } from '../../backends/backend.ts';
import { type Compute, precisionNote } from '../../engine/compute.ts';

export const BACKEND_NAMES: Record<BackendChoice, string> = { auto: 'Auto', webgpu: 'WebGPU', wasm: 'wasm' };

/** "WebGPU · its adapter", and the precision if that is not float32. */
export function describeBackend(info: BackendInfo, compute: Compute): string {
  const mixed = compute.precision === 'mixed' && !precisionNote(compute, info);
  return [BACKEND_NAMES[info.kind], info.device, ...(mixed ? ['mixed precision'] : [])].join(' · ');
}

/** Each name once. */
export function kernelNames({ gemms }: Kernels): string {
  return [...new Set(Object.values(gemms))].sort().join(', ');
}

/** On Windows a browser gets the GPU that the system gives it, whatever a page asks for. NVIDIA's are never built in. */
export function cardAdvice({ kind, device, software }: BackendInfo, userAgent: string): string | undefined {
  if (kind !== 'webgpu' || software || device.startsWith('nvidia') || !userAgent.includes('Windows'))
    return undefined;
  return (
    'If this PC also has a discrete card, set this browser to High performance under Windows Settings → System → ' +
    'Display → Graphics, and restart it.'
  );
}
