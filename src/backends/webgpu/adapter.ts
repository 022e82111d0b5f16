// What the kernels need to know of an adapter.

/** Experimental: a browser offers it only behind a flag, and the WebGPU types do not have it. */
const SUBGROUP_MATRIX = 'chromium-experimental-subgroup-matrix' as GPUFeatureName;
const OPTIONAL_FEATURES: GPUFeatureName[] = ['timestamp-query', 'subgroups', 'shader-f16', SUBGROUP_MATRIX];

/** A product of M × K by K × N that a subgroup does at once. */
export interface MatrixConfig {
  readonly componentType: string;
  readonly resultComponentType: string;
  readonly M: number;
  readonly N: number;
  readonly K: number;
}

export interface Abilities {
  readonly software: boolean;
  readonly half: boolean;
  /** The most invocations in a subgroup; 0 without subgroups. */
  readonly subgroupSize: number;
  /** Those that add in float32. */
  readonly matrices: readonly MatrixConfig[];
}

export function adapterName({ info }: GPUAdapter): string {
  return [info.vendor, info.architecture].filter(Boolean).join(' ') || info.device || 'unnamed adapter';
}

export function isSoftware(adapter: GPUAdapter): boolean {
  const { isFallbackAdapter, device, description } = adapter.info;
  // Not every software adapter is called a fallback.
  const names = /swiftshader|llvmpipe|software|basic render|\bwarp\b/i;
  return isFallbackAdapter || names.test(`${adapterName(adapter)} ${device} ${description}`);
}

export function abilitiesOf(adapter: GPUAdapter): Abilities {
  const { features } = adapter;
  const info: GPUAdapterInfo & { subgroupMatrixConfigs?: MatrixConfig[] } = adapter.info;
  const configs = features.has(SUBGROUP_MATRIX) ? (info.subgroupMatrixConfigs ?? []) : [];
  return {
    software: isSoftware(adapter),
    half: features.has('shader-f16'),
    subgroupSize: features.has('subgroups') ? (info.subgroupMaxSize ?? 0) : 0,
    matrices: configs
      .filter(({ resultComponentType }) => resultComponentType === 'f32')
      .map(({ componentType, resultComponentType, M, N, K }) => ({
        componentType,
        resultComponentType,
        M,
        N,
        K,
      })),
  };
}

export function requestDevice(adapter: GPUAdapter): Promise<GPUDevice> {
  const { maxBufferSize, maxStorageBufferBindingSize, maxComputeWorkgroupStorageSize } = adapter.limits;
  return adapter.requestDevice({
    requiredLimits: { maxBufferSize, maxStorageBufferBindingSize, maxComputeWorkgroupStorageSize },
    requiredFeatures: OPTIONAL_FEATURES.filter((feature) => adapter.features.has(feature)),
  });
}
