// Where the tests and benchmarks find a browser, and the software Vulkan driver that comes with it.
import { existsSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { chromium } from '@playwright/test';

const COMMANDS = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];
const INSTALLED = [
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  'C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe',
];

/** Gives Chromium a WebGPU adapter on a machine with no GPU. */
export const WEBGPU_FLAGS = ['--enable-unsafe-webgpu'];

export function findOnPath(command: string): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return folders.map((folder) => join(folder, command)).find(existsSync);
}

export function findChromium(): string | undefined {
  const places = [
    process.env.CHROME_PATH,
    ...COMMANDS.map(findOnPath),
    ...INSTALLED,
    chromium.executablePath(),
  ];
  return places.find((path) => path !== undefined && existsSync(path));
}

/** The manifest of the browser's SwiftShader, for `VK_DRIVER_FILES`. */
export function findSwiftShader(): string | undefined {
  const browser = findChromium();
  if (browser === undefined) return undefined;
  // Debian's /usr/bin/chromium is a script; the browser itself is under /usr/lib.
  const folders = [dirname(realpathSync(browser)), '/usr/lib/chromium', '/usr/lib64/chromium-browser'];
  return folders.map((folder) => join(folder, 'vk_swiftshader_icd.json')).find(existsSync);
}

/** Gives the Node processes started from here a WebGPU adapter with no GPU: Chromium's driver and its loader. */
export function offerSwiftShaderToNode(): void {
  const manifest = findSwiftShader();
  if (manifest === undefined || process.env.VK_DRIVER_FILES) return;
  process.env.VK_DRIVER_FILES = manifest;
  process.env.LD_LIBRARY_PATH = [process.env.LD_LIBRARY_PATH, dirname(manifest)]
    .filter(Boolean)
    .join(delimiter);
  // Without this the driver prints an error about windows, which it will never open.
  process.env.XDG_RUNTIME_DIR ??= tmpdir();
}
