import { UserError } from '../../base/errors.ts';
import { formatBytes, formatCount } from '../../base/units.ts';
import type { Backend } from '../backend.ts';
import { tensorsOf, type Program } from '../ops.ts';
import { bytesOf } from './layout.ts';
import type { Pipelines } from './pipelines.ts';
import { VARIANTS, type Variant } from './variants.ts';

const OPTIONAL_FEATURES: GPUFeatureName[] = ['timestamp-query', 'subgroups'];

export function adapterName({ info }: GPUAdapter): string {
  return [info.vendor, info.architecture].filter(Boolean).join(' ') || info.device || 'unnamed adapter';
}

export function isSoftware(adapter: GPUAdapter): boolean {
  const { isFallbackAdapter, device, description } = adapter.info;
  // Dawn calls only SwiftShader a fallback.
  const names = /swiftshader|llvmpipe|software|basic render|\bwarp\b/i;
  return isFallbackAdapter || names.test(`${adapterName(adapter)} ${device} ${description}`);
}

function variantFor(adapter: GPUAdapter): Variant {
  if (!isSoftware(adapter)) return VARIANTS.hardware;
  return adapter.features.has('subgroups') ? VARIANTS.softwareWithSubgroups : VARIANTS.software;
}

export async function createWebGpuBackend(
  adapter: GPUAdapter,
  reason: string,
  variant: Variant = variantFor(adapter),
): Promise<Backend> {
  const { maxBufferSize, maxStorageBufferBindingSize } = adapter.limits;
  const device = await adapter.requestDevice({
    requiredLimits: { maxBufferSize, maxStorageBufferBindingSize },
    requiredFeatures: OPTIONAL_FEATURES.filter((feature) => adapter.features.has(feature)),
  });
  let pipelines: Pipelines | undefined;
  return {
    info: { kind: 'webgpu', device: adapterName(adapter), reason },
    async load(program) {
      checkSizes(program, Math.min(maxBufferSize, maxStorageBufferBindingSize));
      // The shaders stay out of the page's first load.
      const [{ GpuExecutor }, compiler] = await Promise.all([
        import('./executor.ts'),
        import('./pipelines.ts'),
      ]);
      return GpuExecutor.load(device, (pipelines ??= new compiler.Pipelines(device, variant)), program);
    },
    dispose: () => device.destroy(),
  };
}

function checkSizes(program: Program, limit: number): void {
  const tensor = tensorsOf(program).find((candidate) => bytesOf(candidate) > limit);
  if (!tensor) return;
  const { name, rows, cols, kind } = tensor;
  const remedy = {
    table: 'Lower the buffer size.',
    batch: 'Lower the batch size.',
    fixed: 'Narrow the layer.',
  };
  throw new UserError(
    `"${name}" (${formatCount(rows)} × ${formatCount(cols)}) needs ${formatBytes(bytesOf(tensor))}, and this ` +
      `GPU takes at most ${formatBytes(limit)} in one piece. ${remedy[kind]}`,
  );
}
