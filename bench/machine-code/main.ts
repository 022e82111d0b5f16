// What a real GPU would run, with no GPU: Dawn's SPIR-V for each hot kernel, compiled by Mesa for AMD's Navi 21.
// npx tsx bench/machine-code/main.ts [PATTERN] [--mixed] [--code]
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, openSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { program } from 'commander';
import { runnerImport } from 'vite';
import { create, globals } from 'webgpu';
import { findLavapipe } from '../../scripts/lavapipe.ts';
import { wasmKernels } from '../../scripts/wasm-plugin.ts';
import { requestDevice } from '../../src/backends/webgpu/adapter.ts';
import { Pipelines } from '../../src/backends/webgpu/pipelines.ts';
import { judge, printTable } from '../report.ts';
import { makeScratchFolder } from '../scratch.ts';
import type { Listed } from './kernels.ts';
import { listingsIn, type Listing } from './listing.ts';

const RADV = '/usr/share/vulkan/icd.d/radeon_icd.x86_64.json';
const LEAST_SHARE = 90;

const { mixed = false, code } = program
  .argument('[pattern]', 'only the kernels whose names have this')
  .option('--mixed', 'the gemms with f16 factors')
  .option('--code', 'print the machine code too')
  .parse()
  .opts<{ mixed?: boolean; code?: boolean }>();
const lavapipe = findLavapipe();
if (!lavapipe || !existsSync(RADV))
  program.error("This needs Mesa 26's lavapipe under LAVAPIPE_PREFIX, and Debian's mesa-vulkan-drivers.");

const folder = makeScratchFolder();
const dumps = join(folder, 'dumps');
mkdirSync(dumps);
Object.assign(process.env, {
  VK_DRIVER_FILES: lavapipe,
  MESA_SPIRV_DUMP_PATH: dumps,
  MESA_SHADER_CACHE_DISABLE: 'true',
  XDG_RUNTIME_DIR: folder,
});
Object.assign(globalThis, globals);
// An older RADV knows neither of these.
const dawn = create(['disable-dawn-features=use_spirv_reconvergence_mode,use_vulkan_memory_model']);

const { module } = await runnerImport<typeof import('./kernels.ts')>(
  join(import.meta.dirname, 'kernels.ts'),
  {
    plugins: [wasmKernels()],
  },
);
const kernels = module.hotKernels(mixed).filter(({ name }) => name.includes(program.args[0] ?? ''));
const output = compileForCard(await spirvOf(kernels));
if (code) console.log(output.replace(/[^]*?\ndisasm:\n([^]*?\*{20})/g, '$1\n'));
const listings = listingsIn(output);
printTable(
  'Machine code for the Navi 21',
  'Instructions in one turn of the innermost loop with most multiply-adds. The share is of its vector instructions.',
  [
    'kernel',
    'multiply-adds',
    'other vector',
    'scalar',
    'workgroup memory',
    'device memory',
    'share',
    'registers',
    'spills',
    'scratch bytes',
    'waves',
    'target',
  ],
  kernels.map((kernel, i) => rowOf(kernel, listings[i])),
);

/** Lavapipe writes down what Dawn hands it. Gives the files. */
async function spirvOf(all: readonly Listed[]): Promise<string[]> {
  const pipelines = new Pipelines(await requestDevice((await dawn.requestAdapter())!));
  const paths = all.map((_, i) => join(folder, `${i}.spv`));
  for (const [i, { kernel }] of all.entries()) {
    await pipelines.compile(kernel);
    renameSync(join(dumps, readdirSync(dumps)[0]), paths[i]);
  }
  pipelines.device.destroy();
  return paths;
}

function compileForCard(paths: readonly string[]): string {
  const env = {
    ...process.env,
    VK_DRIVER_FILES: RADV,
    RADV_FORCE_FAMILY: 'navi21',
    RADV_DEBUG: 'shaders,shaderstats',
  };
  const args = ['--import', 'tsx', join(import.meta.dirname, 'radv.ts'), ...paths];
  // Node makes a pipe non-blocking, and the driver then loses what does not fit in it.
  const log = join(folder, 'radv.log');
  const { status } = spawnSync(process.execPath, args, {
    env,
    stdio: ['ignore', 'ignore', openSync(log, 'w')],
  });
  const printed = readFileSync(log, 'utf8');
  return status === 0 ? printed : program.error(`RADV failed:\n${printed.slice(-2000)}`);
}

function rowOf({ name, isGemm }: Listed, listing: Listing): string[] {
  const {
    multiplyAdds,
    otherVector,
    scalar,
    workgroupMemory,
    deviceMemory,
    registers,
    spills,
    scratchBytes,
    waves,
  } = listing;
  const share = (100 * multiplyAdds) / (multiplyAdds + otherVector);
  return [
    name,
    ...[multiplyAdds, otherVector, scalar, workgroupMemory, deviceMemory].map(String),
    `${share.toFixed(1)} %`,
    ...[registers, spills, scratchBytes, waves].map(String),
    isGemm ? judge(`≥ ${LEAST_SHARE} %, no spills`, share >= LEAST_SHARE && spills + scratchBytes === 0) : '',
  ];
}
