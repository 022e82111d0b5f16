// Packs the comparison with all that it needs but a driver: the host has no network.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { findSwiftShader } from '../../scripts/chromium.ts';
import { UserError } from '../../src/base/errors.ts';
import { buildComparison, packageVersions, ROOT } from '../bundles.ts';

export const FOLDER = 'nerv-gpu-bench';
const DAWN = ['package.json', 'index.js', 'dist/linux-x64/dawn.node'];
const LOADER = 'libvulkan.so.1';
/** NVIDIA's Vulkan driver opens these even with no display, and servers often lack them. */
const DRIVER_NEEDS = [
  'libEGL.so.1',
  'libGLdispatch.so.0',
  'libX11.so.6',
  'libXext.so.6',
  'libxcb.so.1',
  'libXau.so.6',
  'libXdmcp.so.6',
  'libbsd.so.0',
  'libmd.so.0',
];

/** Gives the archive's path. */
export async function pack(): Promise<string> {
  checkNode();
  const libraries = findLibraries();
  const folder = await buildComparison(FOLDER);
  const copy = (from: string, to: string): void => cpSync(from, join(folder, to), { dereference: true });
  copy(join(import.meta.dirname, 'run'), 'run');
  for (const file of DAWN) copy(join(ROOT, 'node_modules/webgpu', file), join('node_modules/webgpu', file));
  // A folder each, so that `run` can choose among them.
  for (const path of libraries) copy(path, join('lib', basename(path), basename(path)));
  writeFileSync(join(folder, 'package.json'), '{ "type": "module" }\n');
  writeFileSync(join(folder, 'versions'), packageVersions());
  execFileSync('strip', ['-o', join(folder, 'node'), process.execPath]);

  const archive = join(ROOT, 'build', `${FOLDER}.tar.xz`);
  execFileSync('tar', ['-C', dirname(folder), '-I', 'xz -T0', '-cf', archive, FOLDER]);
  return archive;
}

function checkNode(): void {
  const shares = Object.entries(process.config.variables).some(
    ([name, value]) => name.startsWith('node_shared') && value === true,
  );
  if (process.platform === 'linux' && process.arch === 'x64' && !shares) return;
  throw new UserError('The archive takes the Node that runs this. Use nodejs.org’s build for Linux x86-64.');
}

/** Those that this machine has. */
function findLibraries(): string[] {
  const listing = execFileSync('/sbin/ldconfig', ['-p'], { encoding: 'utf8' });
  const installed = [...listing.matchAll(/x86-64.* => (.+)/g)].map(([, path]) => path);
  const browser = findSwiftShader();
  const places = [...installed, ...(browser ? [join(dirname(browser), LOADER)] : [])];
  const find = (name: string): string | undefined =>
    places.find((path) => basename(path) === name && existsSync(path));
  if (!find(LOADER))
    throw new UserError(`There is no ${LOADER} to pack. Install Chromium or the Vulkan loader.`);
  return [LOADER, ...DRIVER_NEEDS].flatMap((name) => find(name) ?? []);
}
