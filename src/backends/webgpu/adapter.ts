// What the kernels need to know of an adapter.

/** Experimental: a browser offers it only behind a flag, and the WebGPU types do not have it. */
const SUBGROUP_MATRIX = 'chromium-experimental-subgroup-matrix' as GPUFeatureName;
const OPTIONAL_FEATURES: GPUFeatureName[] = ['timestamp-query', 'subgroups', 'shader-f16', SUBGROUP_MATRIX];
const RAISED_LIMITS = [
  'maxBufferSize',
  'maxStorageBufferBindingSize',
  'maxComputeWorkgroupStorageSize',
  'maxComputeInvocationsPerWorkgroup',
  'maxComputeWorkgroupSizeX',
] as const;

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
  /** The most that a workgroup may have. */
  readonly invocations: number;
  readonly workgroupBytes: number;
  /** Those that add in float32. */
  readonly matrices: readonly MatrixConfig[];
}

export function adapterName({ info }: GPUAdapter): string {
  return (
    [info.vendor, info.architecture].filter(Boolean).join(' ') ||
    info.device ||
    info.description ||
    'unnamed adapter'
  );
}

/** Not every software adapter is called a fallback. */
export const SOFTWARE_NAMES = /swiftshader|llvmpipe|software|basic render|\bwarp\b/i;

export function isSoftware(adapter: GPUAdapter): boolean {
  const { isFallbackAdapter, device, description } = adapter.info;
  return isFallbackAdapter || SOFTWARE_NAMES.test(`${adapterName(adapter)} ${device} ${description}`);
}

export function abilitiesOf(adapter: GPUAdapter): Abilities {
  const { features, limits } = adapter;
  const info: GPUAdapterInfo & { subgroupMatrixConfigs?: MatrixConfig[] } = adapter.info;
  const configs = features.has(SUBGROUP_MATRIX) ? (info.subgroupMatrixConfigs ?? []) : [];
  return {
    software: isSoftware(adapter),
    half: features.has('shader-f16'),
    subgroupSize: features.has('subgroups') ? (info.subgroupMaxSize ?? 0) : 0,
    invocations: Math.min(limits.maxComputeInvocationsPerWorkgroup, limits.maxComputeWorkgroupSizeX),
    workgroupBytes: limits.maxComputeWorkgroupStorageSize,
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
  return adapter.requestDevice({
    requiredLimits: Object.fromEntries(RAISED_LIMITS.map((name) => [name, adapter.limits[name]])),
    requiredFeatures: OPTIONAL_FEATURES.filter((feature) => adapter.features.has(feature)),
  });
}
