// WebGPU in Node, from the optional package `webgpu`, which is Chrome's Dawn.
import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { setImmediate as nextTurn } from 'node:timers';
import { messageOf } from '../base/errors.ts';

/** Held for good: Dawn crashes if its entry point is collected while a device is in use. */
let dawn: GPU | undefined;

/** Where Linux's Vulkan loader looks for drivers. With none, Dawn prints warnings that look like a crash. */
function mayHaveDriver(): boolean {
  const { env, platform } = process;
  if (platform !== 'linux' || env.VK_DRIVER_FILES || env.VK_ICD_FILENAMES || env.VK_ADD_DRIVER_FILES)
    return true;
  const home = homedir();
  const named = [env.XDG_CONFIG_HOME, env.XDG_CONFIG_DIRS, env.XDG_DATA_HOME, env.XDG_DATA_DIRS];
  const usual = [
    `${home}/.config`,
    `${home}/.local/share`,
    '/etc/xdg',
    '/etc',
    '/usr/local/etc',
    '/usr/local/share',
    '/usr/share',
    '/run/opengl-driver/share',
  ];
  const folders = [...named.flatMap((list) => list?.split(':') ?? []), ...usual];
  return folders
    .map((folder) => `${folder}/vulkan/icd.d`)
    .some((path) => existsSync(path) && readdirSync(path).length > 0);
}

async function importDawn(): Promise<typeof import('webgpu') | undefined> {
  // The package is optional, and does not load on every platform.
  return mayHaveDriver() ? import('webgpu').catch(() => undefined) : undefined;
}

export async function loadDawn(experimental: boolean): Promise<GPU | undefined> {
  const webgpu = await importDawn();
  if (!webgpu || dawn) return dawn;
  Object.assign(globalThis, webgpu.globals);
  pollSlowly(GPUBuffer.prototype, 'mapAsync');
  pollSlowly(GPUQueue.prototype, 'onSubmittedWorkDone');
  pollSlowly(GPUDevice.prototype, 'popErrorScope');
  pollSlowly(GPUDevice.prototype, 'createComputePipelineAsync');
  const toggles = [
    'vulkan_enable_f16_on_nvidia',
    ...(experimental ? ['allow_unsafe_apis', 'use_vulkan_memory_model'] : []),
  ];
  return (dawn = webgpu.create([`enable-dawn-features=${toggles.join()}`]));
}

/** Those on the first of Dawn's back ends, as another may offer the same cards. It lists them when it lacks the one asked for. */
export async function adapterNames(): Promise<string[]> {
  try {
    await (await importDawn())?.create(['adapter=none of them']).requestAdapter();
    return [];
  } catch (error) {
    const listed = [...messageOf(error).matchAll(/backend: '(.*?)', name: '(.*)'/g)];
    return listed.filter(([, backend]) => backend === listed[0][1]).map(([, , name]) => name);
  }
}

/**
 * While a promise is open, Dawn asks the device again and again through the global `setImmediate`, which takes a whole
 * core. So within its own calls that is replaced: it asks once at once, and then every millisecond.
 */
function pollSlowly<Key extends string>(
  prototype: Record<Key, (...args: never[]) => unknown>,
  name: Key,
): void {
  const method = prototype[name];
  const later = (poll: () => void): unknown => setTimeout(() => scheduledBy(later, poll), 1);
  const soon = (poll: () => void): unknown => nextTurn(() => scheduledBy(later, poll));
  Object.defineProperty(prototype, name, {
    value(...args: never[]) {
      return scheduledBy(soon, () => method.apply(this, args));
    },
  });
}

function scheduledBy<T>(schedule: (poll: () => void) => unknown, call: () => T): T {
  const { setImmediate } = globalThis;
  Object.assign(globalThis, { setImmediate: schedule });
  try {
    return call();
  } finally {
    Object.assign(globalThis, { setImmediate });
  }
}
