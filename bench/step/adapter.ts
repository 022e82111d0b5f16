import { adapterName, isSoftware } from '../../src/backends/webgpu/adapter.ts';

export interface Adapter {
  readonly name: string;
  readonly software: boolean;
  readonly features: readonly string[];
}

export async function describeAdapter(gpu: GPU | undefined): Promise<Adapter | undefined> {
  // All three libraries ask in these words, and so get the same one.
  const adapter = await gpu?.requestAdapter({ powerPreference: 'high-performance' });
  if (!adapter) return undefined;
  const { device, description } = adapter.info;
  return {
    name: [adapterName(adapter), device, description].filter(Boolean).join(', '),
    software: isSoftware(adapter),
    features: [...adapter.features],
  };
}
