import { UserError } from '../../base/errors.ts';
import type { Cache } from '../../base/host.ts';
import { formatBytes, formatCount } from '../../base/units.ts';
import type { Backend } from '../backend.ts';
import { tensorsOf, type Program } from '../ops.ts';
import { abilitiesOf, adapterName, requestDevice } from './adapter.ts';
import { bytesOf } from './layout.ts';
import type { Loader } from './loader.ts';

/** WebGPU starts at most 65,535 workgroups in a line, and most kernels give four rows to one. */
const MAX_ROWS = 4 * 65_535;

export async function createWebGpuBackend(
  adapter: GPUAdapter,
  reason: string,
  cache?: Cache,
  abilities = abilitiesOf(adapter),
): Promise<Backend> {
  const device = await requestDevice(adapter);
  let loader: Promise<Loader> | undefined;
  const loaderFor = async (program: Program): Promise<Loader> => {
    checkSizes(program, device.limits);
    // The shaders stay out of the page's first load.
    return (loader ??= import('./loader.ts').then(
      ({ Loader }) => new Loader(adapter, device, abilities, cache),
    ));
  };
  const { software, half, matrices } = abilities;
  return {
    info: {
      kind: 'webgpu',
      device: adapterName(adapter),
      reason,
      software,
      // Anywhere but on tensor cores the inner loop is float32's, and the f16 copies are only more work.
      half: half && matrices.some(({ componentType }) => componentType === 'f16'),
      matrices: matrices.length > 0,
    },
    tune: async (program, options) => (await loaderFor(program)).tune(program, options),
    load: async (program, options = {}) => (await loaderFor(program)).load(program, options),
    dispose: () => device.destroy(),
  };
}

function checkSizes(
  program: Program,
  { maxBufferSize, maxStorageBufferBindingSize }: GPUSupportedLimits,
): void {
  const limit = Math.min(maxBufferSize, maxStorageBufferBindingSize);
  const long = tensorsOf(program).find(({ kind, rows }) => kind === 'batch' && rows > MAX_ROWS);
  if (long) {
    throw new UserError(
      `"${long.name}" has ${formatCount(long.rows)} rows in a step, and a GPU takes at most ${formatCount(MAX_ROWS)}. ` +
        'Lower the batch size, or use wasm.',
    );
  }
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
