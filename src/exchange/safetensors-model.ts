// Models as safetensors files: a tensor for each parameter, and the description in the metadata.
import type { ByteSink, ByteSource } from '../base/bytes.ts';
import { UserError } from '../base/errors.ts';
import { listSafetensors, readMatrices, writeSafetensors } from '../formats/safetensors/safetensors.ts';
import { assembleModel, CLASS_COUNTS, describeModel, type Model } from '../train/model.ts';

const DESCRIPTION = 'nerv_studio';

export function writeSafetensorsModel(
  sink: ByteSink,
  model: Model,
  onProgress?: (share: number) => void,
): Promise<void> {
  const matrices = new Map(model.parameters);
  const data = model.classCounts;
  if (data) matrices.set(CLASS_COUNTS, { rows: 1, cols: data.length, data });
  return writeSafetensors(
    sink,
    matrices,
    { [DESCRIPTION]: JSON.stringify(describeModel(model)) },
    onProgress,
  );
}

export async function readSafetensorsModel(source: ByteSource): Promise<Model> {
  const header = await listSafetensors(source);
  const description = parseDescription(header.metadata[DESCRIPTION], source.name);
  return assembleModel(description, await readMatrices(source, header), source.name);
}

function parseDescription(text: string | undefined, origin: string): unknown {
  if (text === undefined) {
    throw new UserError(
      `${origin} holds tensors, but describes no network. Keep the metadata "${DESCRIPTION}" when you save it, ` +
        "or name the tensors as a project's parameters and list the file in its start.files.",
    );
  }
  try {
    return JSON.parse(text);
  } catch {
    throw new UserError(`${origin}: the description of the network is damaged. Export the model again.`);
  }
}
