// A compiled model within a .safetensors file: one more entry of the metadata, beside the model's description.
import { type Op, type Tensor, tensorsOf } from '../backends/ops.ts';
import type { ByteSource } from '../base/bytes.ts';
import { UserError } from '../base/errors.ts';
import { rotaryAngles } from '../base/rotary.ts';
import { listSafetensors, readMatrices } from '../formats/safetensors/safetensors.ts';
import { type CompiledModel, DEFAULT_THRESHOLD } from './compiled.ts';

/** The keys in the metadata. */
export const [DESCRIPTION, COMPILED] = ['nerv_studio', 'nerv_runtime'];

/** The ops are stored as they are declared, so a change to one that evaluation uses needs a new version. */
const VERSION = 1;

export function compiledText({ task, frontEnd, classes, program }: CompiledModel): string {
  return JSON.stringify({ version: VERSION, task, frontEnd, classes, program }, (key, value) => {
    if (value === Infinity) return { infinite: true };
    return key === 'angles' ? undefined : value;
  });
}

export async function readCompiled(source: ByteSource): Promise<CompiledModel> {
  const refusal = (fault: string): UserError =>
    new UserError(`${source.name} ${fault}. Use model.safetensors from “Export for the web”.`);
  const head = await source.read(0, 9);
  if (head[7] !== 0 || head[8] !== '{'.charCodeAt(0)) throw refusal('is not a .safetensors file');
  const header = await listSafetensors(source);
  if (!header.metadata[COMPILED]) throw refusal('holds no model that takes sound');
  const parameters = await readMatrices(source, header);
  try {
    const { version, ...stored } = JSON.parse(header.metadata[COMPILED], reviver());
    if (version !== VERSION) throw refusal('was made for another version of the runtime');
    const { threshold = DEFAULT_THRESHOLD, vocabulary } = JSON.parse(header.metadata[DESCRIPTION]);
    const ops: Op[] = stored.program.ops;
    for (const tensor of tensorsOf({ ops })) {
      if (tensor.kind !== 'fixed' || ops.some(({ out }) => out === tensor)) continue;
      const given = parameters.get(tensor.name);
      if (given?.rows !== tensor.rows || given.cols !== tensor.cols)
        throw refusal(`lacks the ${tensor.rows} × ${tensor.cols} values of "${tensor.name}"`);
    }
    return { ...stored, threshold, vocabulary, parameters };
  } catch (error) {
    throw error instanceof UserError ? error : refusal('has damaged metadata');
  }
}

/** Tensors are known by identity, so equal ones become one again. */
function reviver(): Parameters<typeof JSON.parse>[1] {
  const tensors = new Map<string, Tensor>();
  return (_, value) => {
    if (value?.infinite) return Infinity;
    if (value?.kind === 'rotate')
      return { ...value, angles: rotaryAngles(value.source.rows, value.headSize) };
    if (value?.perFrame === undefined) return value;
    const key = JSON.stringify(value);
    return tensors.get(key) ?? tensors.set(key, value).get(key);
  };
}
