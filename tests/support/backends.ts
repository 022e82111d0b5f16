import { createWasmBackend } from '../../src/backends/wasm/backend.ts';
import { abilitiesOf, requestDevice } from '../../src/backends/webgpu/adapter.ts';
import { createWebGpuBackend } from '../../src/backends/webgpu/backend.ts';
import { GpuExecutor } from '../../src/backends/webgpu/executor.ts';
import { Pipelines } from '../../src/backends/webgpu/pipelines.ts';
import { planOf } from '../../src/backends/webgpu/plan.ts';
import { inParts, tilingsFor } from '../../src/backends/webgpu/tilings.ts';
import { createNodeHost } from '../../src/node/host.ts';

export async function adapter() {
  const found = await (await createNodeHost().gpu())?.requestAdapter();
  if (!found) throw new Error('Node has no WebGPU adapter. Install Chromium, or set VK_DRIVER_FILES.');
  return found;
}

/** `pretence` replaces some of the adapter's abilities. */
export async function webgpu(cache = createNodeHost().cache, pretence = {}) {
  const found = await adapter();
  return createWebGpuBackend(found, 'For a test.', cache, { ...abilitiesOf(found), ...pretence });
}

const SWIFTSHADER = { software: true, subgroupSize: 4 };

/** Gives every gemm this tiling, such as `shared-64x64/3`, and the other ops their kernels for that kind of adapter. */
export async function webgpuWith(kind, name) {
  const found = await adapter();
  const abilities = { ...abilitiesOf(found), ...(kind === 'software' ? SWIFTSHADER : { software: false }) };
  const pipelines = new Pipelines(await requestDevice(found));
  const [tiling, parts = 1] = name.split('/');
  const choose = ({ half }) =>
    inParts(
      tilingsFor(abilities, half).find((each) => each.name === tiling),
      Number(parts),
    );
  return {
    info: { kind: 'webgpu', half: abilities.half },
    load: (program, { mixed } = {}) => GpuExecutor.load(pipelines, planOf(program, abilities, choose, mixed)),
    dispose: () => pipelines.device.destroy(),
  };
}

export const wasm = (threads = 2) => createWasmBackend(createNodeHost(threads), 'For a test.');

/** For `describe.each(BACKENDS)('… on $name', ({ create }) => …)`. Dispose of what `create` gives. */
export const BACKENDS = [
  { name: 'wasm', create: () => wasm() },
  // Without subgroups SwiftShader has one tiling, which compiles quickly and leaves nothing to time.
  { name: 'webgpu', create: () => webgpu(undefined, { subgroupSize: 0 }) },
];

export const tiled = (kind, name) => ({
  name: `webgpu, ${kind}, ${name}`,
  create: () => webgpuWith(kind, name),
});

/** With both builds of the wasm kernels, and both kinds of the WGSL ones, whatever the adapter. */
export const ALL_KERNELS = [
  BACKENDS[0],
  {
    name: 'wasm, without relaxed SIMD',
    create: () => createWasmBackend(createNodeHost(2), 'For a test.', false),
  },
  tiled('hardware', 'shared-64x64/3'),
  tiled('software', 'quads-64x32'),
];
