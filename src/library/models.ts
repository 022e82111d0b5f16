import { formatFor } from '../exchange/export.ts';
import { importModel } from '../exchange/models.ts';
import type { Model } from '../inference/model.ts';
import { withNodeHost } from '../node/host.ts';
import { writeOutput } from '../node/output.ts';
import { modelPaths } from '../node/run-files.ts';

/** Those that were read from another toolkit's files, which do not say how their features are made. */
export const foreignModels = new WeakSet<Model>();

/** Opens a run's folder, or a .nerv, .safetensors, TNet, nnet1 or nnet2 file with any feature transform. */
export async function readModel(
  path: string,
  options: { readonly featureTransform?: string } = {},
): Promise<Model> {
  const { model, foreign } = await withNodeHost(1, (host) => importModel(modelPaths(path, options), host));
  if (foreign) foreignModels.add(model);
  return model;
}

/** The path's ending gives the format. The result says what that format cannot hold of this model. */
export async function writeModel(path: string, model: Model): Promise<string[]> {
  const format = formatFor(path);
  await writeOutput(path, (sink) => format.write(sink, model));
  return format.notes?.(model) ?? [];
}
