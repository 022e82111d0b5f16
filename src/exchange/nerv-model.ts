// Models as .nerv files. NERV reads the matrices. We also read the description, which is spread over their `info`.
import { z } from 'zod';
import type { ByteSink, ByteSource } from '../base/bytes.ts';
import { rowOf, zeros } from '../base/matrix.ts';
import type { Chunk, ChunkType } from '../formats/nerv/chunk.ts';
import { type ChunkHeader, listChunks } from '../formats/nerv/list.ts';
import { MAX_METADATA_BYTES, metadataLength } from '../formats/nerv/metadata.ts';
import { writeChunks } from '../formats/nerv/write.ts';
import { resolveNetwork, type Parameter } from '../network/analyse.ts';
import { features } from '../network/layers/features.ts';
import { assembleModel, CLASS_COUNTS, describeModel, shapeOf, type Model } from '../inference/model.ts';
import { namesOf, readRepository, storedDescription } from './repository.ts';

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
  if (model.classCounts)
    transform.push({ id: CLASS_COUNTS, type: TYPES.constant, matrix: rowOf(model.classCounts) });
  return { trained: spread(JSON.stringify(describeModel(model)), trained), transform };
}

/** Writes the whole model as one file. */
export async function writeModel(
  sink: ByteSink,
  model: Model,
  onProgress?: (share: number) => void,
): Promise<void> {
  const { trained, transform } = chunksOf(model);
  return writeChunks(sink, [...transform, ...trained], onProgress);
}

export async function listAllChunks(sources: readonly ByteSource[]): Promise<ChunkHeader[]> {
  return (await Promise.all(sources.map(listChunks))).flat();
}

/** The JSON of the description. It is empty for NERV's own chunks, which say nothing of their network. */
export function descriptionIn(headers: readonly ChunkHeader[]): string {
  const pieces = headers.flatMap(({ info }) => pieceSchema.safeParse(info).data ?? []);
  return pieces
    .sort((a, b) => a.piece - b.piece)
    .map(({ text }) => text)
    .join('');
}

/** Reopens a model from the file or files that hold its chunks. */
export async function readModel(sources: readonly ByteSource[]): Promise<Model> {
  const origin = namesOf(sources);
  const description = storedDescription(descriptionIn(await listAllChunks(sources)), origin);
  return assembleModel(description, await readRepository(sources), origin);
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
