import type { BackendChoice } from '../../backends/backend.ts';

export const BACKEND_NAMES: Record<BackendChoice, string> = { auto: 'Auto', webgpu: 'WebGPU', wasm: 'wasm' };
