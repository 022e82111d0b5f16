// Models as safetensors files: a tensor for each parameter, and the description in the metadata.
import type { ByteSink, ByteSource } from '../base/bytes.ts';
import { unlessUserError, UserError } from '../base/errors.ts';
import { listSafetensors, readMatrices, writeSafetensors } from '../formats/safetensors/safetensors.ts';
import { compileModel } from '../inference/compile.ts';
import { COMPILED, compiledText, DESCRIPTION } from '../inference/compiled-file.ts';
import { assembleModel, describeModel, type Model, startingValues } from '../inference/model.ts';
import { storedDescription } from './repository.ts';

/** A model that takes sound also gets its compiled form, which the runtime opens. */
export function writeSafetensorsModel(
  sink: ByteSink,
  model: Model,
  onProgress?: (share: number) => void,
): Promise<void> {
  const metadata: Record<string, string> = { [DESCRIPTION]: JSON.stringify(describeModel(model)) };
  try {
    metadata[COMPILED] = compiledText(compileModel(model));
  } catch (error) {
    unlessUserError(error);
  }
  return writeSafetensors(sink, startingValues(model), metadata, onProgress);
}

export async function readSafetensorsModel(source: ByteSource): Promise<Model> {
  const header = await listSafetensors(source);
  const json = header.metadata[DESCRIPTION];
  if (json === undefined) {
    throw new UserError(
      `${source.name} holds tensors, but describes no network. Keep the metadata "${DESCRIPTION}" when you save it, ` +
        "or name the tensors as a project's parameters and list the file in its start.files.",
    );
  }
  return assembleModel(storedDescription(json, source.name), await readMatrices(source, header), source.name);
}
