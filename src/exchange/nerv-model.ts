// Models as .nerv files. NERV reads the matrices. We also read the description, which is spread over their `info`.
import { z } from 'zod';
import type { ByteSink, ByteSource } from '../base/bytes.ts';
import { UserError } from '../base/errors.ts';
import { zeros } from '../base/matrix.ts';
import type { Chunk, ChunkType } from '../formats/nerv/chunk.ts';
import { MAX_METADATA_BYTES, metadataLength } from '../formats/nerv/metadata.ts';
import { readChunks } from '../formats/nerv/read.ts';
import { writeChunks } from '../formats/nerv/write.ts';
import { resolveNetwork, type Parameter } from '../network/analyse.ts';
import { features } from '../network/layers/features.ts';
import { assembleModel, CLASS_COUNTS, describeModel, shapeOf, type Model } from '../train/model.ts';

/** NERV decays a parameter or not according to its type. */
const TYPES: Record<Parameter['role'], ChunkType> = {
  weights: 'nerv.LinearTransParam',
  bias: 'nerv.BiasParam',
  constant: 'nerv.MatrixParam',
};

const pieceSchema = z.object({ piece: z.int(), text: z.string() });

/** The trained parameters, with the description, and the global transform's, with the class counts. */
export function chunksOf(model: Model): { trained: Chunk[]; transform: Chunk[] } {
  const network = resolveNetwork(model.graph, shapeOf(model));
  const input = network.find(({ layer }) => layer.type === 'features');
  const spliceOrder = input && features.options.parse(input.layer.options).order;
  const chunks = network.flatMap(({ layer, parameters }) => {
    const next = network.find((other) => other.definition.activation && other.layer.inputs[0] === layer.id);
    const info = { layer: layer.id, activation: next?.layer.type, spliceOrder };
    return parameters.map(({ id, role }) => ({
      id,
      type: TYPES[role],
      info,
      matrix: model.parameters.get(id)!,
    }));
  });
  const distinct = [...new Map(chunks.map((chunk) => [chunk.id, chunk])).values()];
  const trained = distinct.filter(({ type }) => type !== TYPES.constant);
  const transform: Chunk[] = distinct.filter(({ type }) => type === TYPES.constant);
  const { classCounts: data } = model;
  if (data)
    transform.push({ id: CLASS_COUNTS, type: TYPES.constant, matrix: { rows: 1, cols: data.length, data } });
  return { trained: spread(JSON.stringify(describeModel(model)), trained), transform };
}

/** Writes the whole model as one file. */
export async function writeModel(
  sink: ByteSink,
  model: Model,
  onProgress?: (share: number) => void,
): Promise<void> {
  const { trained, transform } = chunksOf(model);
  const chunks = [...transform, ...trained];
  const values = chunks.reduce((sum, { matrix }) => sum + matrix.data.length, 0);
  await writeChunks(sink, chunks, (written) => onProgress?.(written / values));
}

/** Whether chunks are ours. NERV's own say nothing of their network. */
export function isDescribed(chunks: readonly Pick<Chunk, 'info'>[]): boolean {
  return chunks.some(({ info }) => pieceSchema.safeParse(info).success);
}

/** Reopens a model from the file or files that hold its chunks. */
export async function readModel(sources: readonly ByteSource[]): Promise<Model> {
  const origin = sources.map(({ name }) => name).join(' and ');
  const chunks = new Map<string, Chunk>();
  for (const source of sources) {
    for await (const chunk of readChunks(source)) {
      if (chunks.has(chunk.id))
        throw new UserError(`${origin} both hold "${chunk.id}". Name only one of them.`);
      chunks.set(chunk.id, chunk);
    }
  }
  const matrices = new Map([...chunks].map(([id, { matrix }]) => [id, matrix]));
  return assembleModel(gather([...chunks.values()], origin), matrices, origin);
}

/** NERV refuses a long metadata line, so each chunk takes what fits. What is left goes in 1×1 chunks of its own. */
function spread(description: string, chunks: readonly (Chunk & { info: object })[]): Chunk[] {
  const characters = Array.from(description);
  const result: Chunk[] = [...chunks];
  for (let piece = 0, start = 0; start < characters.length; piece++) {
    const filler = { id: `description_${piece}`, type: TYPES.constant, info: {}, matrix: zeros(1, 1) };
    const bare = chunks[piece] ?? filler;
    const holding = (length: number): Chunk => {
      const text = characters.slice(start, start + length).join('');
      return { ...bare, info: { ...bare.info, piece, text } };
    };
    let length = MAX_METADATA_BYTES;
    while (metadataLength(holding(length)) > MAX_METADATA_BYTES) length = Math.floor(length * 0.9);
    result[piece] = holding(length);
    start += length;
  }
  return result;
}

function gather(chunks: readonly Chunk[], origin: string): unknown {
  const pieces = chunks
    .flatMap(({ info }) => pieceSchema.safeParse(info).data ?? [])
    .sort((a, b) => a.piece - b.piece);

  try {
    return JSON.parse(pieces.map(({ text }) => text).join(''));
  } catch {
    throw new UserError(
      `${origin}: the description of the network is cut short or damaged. Export the model again.`,
    );
  }
}
