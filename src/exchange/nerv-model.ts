// Models as .nerv files. NERV reads the matrices. We also read the description, which is spread over their `info`.
import { z } from 'zod';
import type { ByteSink, ByteSource } from '../base/bytes.ts';
import { rowOf, zeros } from '../base/matrix.ts';
import type { Chunk, ChunkType } from '../formats/nerv/chunk.ts';
import { type ChunkHeader, listChunks } from '../formats/nerv/list.ts';
import { MAX_METADATA_BYTES, metadataLength } from '../formats/nerv/metadata.ts';
import { writeChunks } from '../formats/nerv/write.ts';
import { assembleModel, CLASS_COUNTS, describeModel, shapeOf, type Model } from '../inference/model.ts';
import { resolveNetwork, type Parameter } from '../network/analyse.ts';
import { features } from '../network/layers/features.ts';
import { namesOf, readRepository, storedDescription } from './repository.ts';

/** NERV decays a parameter or not according to its type. */
const TYPES: Record<Parameter['role'], ChunkType> = {
  weights: 'nerv.LinearTransParam',
  bias: 'nerv.BiasParam',
  constant: 'nerv.MatrixParam',
  state: 'nerv.BiasParam',
};

const pieceSchema = z.object({ piece: z.int(), text: z.string() });
const spareSchema = z.object({ spare: z.int(), text: z.string() });

/** NERV garbles a backslash when it saves `info`, and keeps a tab. JSON has no tab of its own, so one stands in. */
const BACKSLASH = '\t';

interface ModelChunks {
  /** With the description. */
  readonly trained: Chunk[];
  /** The global transform's parameters, and the class counts. */
  readonly transform: Chunk[];
  /** NERV saves only what it trains. Kept with the transform, these copies make the description whole again. */
  readonly spare: Chunk[];
}

export function chunksOf(model: Model): ModelChunks {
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
  const described = spread(JSON.stringify(describeModel(model)).replaceAll('\\', BACKSLASH), trained);
  const saved = new Set(
    network.flatMap(({ parameters }) => parameters.flatMap(({ id, rate }) => (rate > 0 ? id : []))),
  );
  const spare = described.flatMap(({ id, info }) => {
    const { piece, text } = pieceSchema.safeParse(info).data ?? {};
    return text === undefined || saved.has(id) ? [] : filler(`spare_${piece}`, { spare: piece, text });
  });
  return { trained: described, transform, spare };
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

/**
 * The JSON of the description, as far as its pieces go without a gap. It is empty for NERV's own chunks, which say
 * nothing of their network. `beside` are the chunks among which spare pieces are looked for.
 */
export function descriptionIn(headers: readonly ChunkHeader[], beside = headers): string {
  const own = headers.flatMap(({ info }) => pieceSchema.safeParse(info).data ?? []);
  const spares = own.length > 0 ? beside.flatMap(({ info }) => spareSchema.safeParse(info).data ?? []) : [];
  const texts = new Map([
    ...spares.map(({ spare, text }) => [spare, text] as const),
    ...own.map(({ piece, text }) => [piece, text] as const),
  ]);
  let json = '';
  for (let piece = 0; texts.has(piece); piece++) json += texts.get(piece);
  return json.replaceAll(BACKSLASH, '\\');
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
    const bare = chunks[piece] ?? filler(`description_${piece}`, {});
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

function filler(id: string, info: Record<string, number | string | undefined>): Chunk & { info: object } {
  return { id, type: TYPES.constant, info, matrix: zeros(1, 1) };
}
