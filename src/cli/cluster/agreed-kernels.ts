// Where `train` has another adapter than its jobs, or none, the first job to have tuned decides for all, and for good.
import { link, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { BackendInfo, Kernels } from '../../backends/backend.ts';
import { UserError } from '../../base/errors.ts';
import { computeSchema, type Compute } from '../../engine/compute.ts';
import type { Engine } from '../../engine/engine.ts';

/** The choice is kept in `folder`, in a file for each kind of adapter. */
export async function withAgreedKernels<Loaded extends Pick<Engine, 'kernels' | 'dispose'>>(
  folder: string,
  { kind, device }: Pick<BackendInfo, 'kind' | 'device'>,
  compute: Compute,
  load: (compute: Compute) => Promise<Loaded>,
): Promise<Loaded> {
  if (kind === 'wasm' || compute.kernels?.adapter === device) return load(compute);
  const path = join(folder, `kernels.${device.replace(/\W+/g, '-')}.json`);
  const earlier = await readKernels(path);
  const own = await load({ ...compute, kernels: earlier });
  if (earlier || !own.kernels) return own;

  // A link appears whole, and never replaces another.
  const draft = `${path}.${crypto.randomUUID()}`;
  await writeFile(draft, JSON.stringify(own.kernels));
  await link(draft, path).catch(() => {});
  await rm(draft);
  const agreed = await readKernels(path);
  if (isDeepStrictEqual(agreed, own.kernels)) return own;
  own.dispose();
  if (!agreed)
    throw new UserError(
      `The jobs cannot agree on kernels through ${path}. Remove that file, if it is there; its disk must allow hard links.`,
    );
  return load({ ...compute, kernels: agreed });
}

function readKernels(path: string): Promise<Kernels | undefined> {
  return readFile(path, 'utf8')
    .then((text) => computeSchema.shape.kernels.parse(JSON.parse(text)))
    .catch(() => undefined);
}
