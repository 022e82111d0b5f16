// What chunk files and safetensors files have in common: matrices by id, and perhaps a description of their network.
import type { ByteSource } from '../base/bytes.ts';
import { UserError } from '../base/errors.ts';
import type { Matrix } from '../base/matrix.ts';
import { readChunks } from '../formats/nerv/read.ts';
import { listSafetensors, readMatrices } from '../formats/safetensors/safetensors.ts';
import type { Parameters } from '../network/initialise.ts';

/** A chunk file, unless its format says otherwise. */
type RepositoryFile = ByteSource & { readonly format?: string };

/** What messages call several files. */
export function namesOf(sources: readonly ByteSource[]): string {
  return sources.map(({ name }) => name).join(' and ');
}

export async function readRepository(files: readonly RepositoryFile[]): Promise<Parameters> {
  const parameters = new Map<string, Matrix>();
  const owners = new Map<string, string>();
  for (const file of files) {
    for await (const [id, matrix] of matricesOf(file)) {
      if (owners.has(id))
        throw new UserError(`${owners.get(id)} and ${file.name} both hold "${id}". Name only one of them.`);
      owners.set(id, file.name);
      parameters.set(id, matrix);
    }
  }
  return parameters;
}

export function storedDescription(json: string, origin: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    throw new UserError(
      `${origin}: the description of the network is cut short or damaged. Export the model again.`,
    );
  }
}

async function* matricesOf(file: RepositoryFile): AsyncGenerator<[string, Matrix], void> {
  if (file.format === 'safetensors') yield* await readMatrices(file, await listSafetensors(file));
  else for await (const { id, matrix } of readChunks(file)) yield [id, matrix];
}
