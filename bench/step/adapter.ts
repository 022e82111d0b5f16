import { adapterName, isSoftware } from '../../src/backends/webgpu/adapter.ts';

export interface Adapter {
  readonly name: string;
  readonly software: boolean;
}

export async function requestAdapter(gpu: GPU | undefined): Promise<GPUAdapter | undefined> {
  // All three libraries ask in these words, and so get the same one.
  return (await gpu?.requestAdapter({ powerPreference: 'high-performance' })) ?? undefined;
}

export async function describeAdapter(gpu: GPU | undefined): Promise<Adapter | undefined> {
  const adapter = await requestAdapter(gpu);
  if (!adapter) return undefined;
  const { device, description } = adapter.info;
  const name = [adapterName(adapter), device, description].filter(Boolean).join(', ');
  return { name, software: isSoftware(adapter) };
}
