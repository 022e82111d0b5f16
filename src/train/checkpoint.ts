// What a checkpoint holds, and how it is kept.
import { z } from 'zod';
import type { ByteSink, ByteSource } from '../base/bytes.ts';
import { UserError } from '../base/errors.ts';
import { type Migration, parseVersioned } from '../base/schema.ts';
import type { Vocabulary } from '../data/text/vocabulary.ts';
import type { Dataset } from '../data/types.ts';
import type { Engine } from '../engine/engine.ts';
import { openCheckpoint, writeCheckpoint } from '../formats/checkpoint.ts';
import { classesSchema, vocabularySchema } from '../inference/model.ts';
import type { Parameters } from '../network/initialise.ts';
import { positionSchema, type Position } from './position.ts';
import { parseProject, type Project } from './project.ts';

const CHECKPOINT_VERSION = 2;
/** The fingerprint of format 1 cannot be made into today's, and is judged as it is. */
const MIGRATIONS: readonly Migration[] = [(header) => header];

/** A host's place for one run's checkpoints. */
export interface CheckpointStore {
  /** Adds one, whole or not at all, and keeps the one before it. */
  write(produce: (sink: ByteSink) => Promise<void>): Promise<void>;
  /** Newest first. */
  list(): Promise<ByteSource[]>;
}

const headerSchema = z.object({
  version: z.literal(CHECKPOINT_VERSION),
  project: z.unknown(),
  classes: classesSchema,
  classCounts: z.array(z.number()),
  /** The vocabulary of the model that the run began from. */
  inherited: vocabularySchema.optional(),
  fingerprint: z.union([z.record(z.string(), z.number()), z.int()]),
  position: positionSchema,
  /** The matrices that follow: the last weights that the schedule accepted. */
  accepted: z.array(z.object({ id: z.string(), rows: z.int(), cols: z.int() })),
  /** Then the tensors on the device that differ from those, or from zero. */
  tensors: z.array(z.string()),
  /** Then, if so, the average of the weights so far, shaped as the accepted ones are. */
  hasAverage: z.boolean().default(false),
});

export interface Checkpoint extends Omit<z.infer<typeof headerSchema>, 'project'> {
  readonly project: Project;
  /** Whether a newer one was damaged, and passed over. */
  readonly isFallback: boolean;
  blocks(): AsyncGenerator<Float32Array, void>;
}

export interface RunState {
  readonly project: Project;
  readonly dataset: Dataset;
  readonly classCounts: Float32Array;
  readonly inherited?: Vocabulary;
  readonly engine: Engine;
  readonly position: Position;
  readonly accepted: Parameters;
  readonly average?: Parameters;
}

/** No step may be under way. */
export function saveCheckpoint(store: CheckpointStore, state: RunState): Promise<void> {
  const { project, dataset, engine, position, accepted, average } = state;
  const tensors = [
    ...(position.pass.steps > 0 ? accepted.keys() : []),
    ...(position.age > 0 ? engine.stateNames : []),
  ];
  const header = {
    version: CHECKPOINT_VERSION,
    project,
    classes: dataset.classes,
    classCounts: [...state.classCounts],
    inherited: state.inherited,
    fingerprint: dataset.fingerprint,
    position,
    accepted: [...accepted].map(([id, { rows, cols }]) => ({ id, rows, cols })),
    tensors,
    hasAverage: average !== undefined,
  };
  async function* blocks(): AsyncGenerator<Float32Array> {
    for (const { data } of accepted.values()) yield data;
    for (const name of tensors) yield await engine.readNamed(name);
    if (average) for (const id of accepted.keys()) yield average.get(id)!.data;
  }
  return store.write((sink) => writeCheckpoint(sink, header, blocks()));
}

/** The newest that is whole, or nothing if the store is empty. */
export async function newestCheckpoint(store: CheckpointStore): Promise<Checkpoint | undefined> {
  const sources = await store.list();
  for (const [i, source] of sources.entries()) {
    const file = await openCheckpoint(source);
    if (!file) continue;
    const header = parseVersioned(headerSchema, CHECKPOINT_VERSION, file.header, source.name, MIGRATIONS);
    return {
      ...header,
      project: parseProject(header.project, source.name),
      isFallback: i > 0,
      blocks: file.blocks,
    };
  }
  if (sources.length === 0) return undefined;
  const names = sources.map(({ name }) => name).join(' and ');
  throw new UserError(`No checkpoint is whole (${names}). Restore one from a copy, or start the run again.`);
}

/** Puts the checkpoint's tensors on a fresh engine, and gives the weights that the host keeps. */
export async function restoreTensors(
  checkpoint: Checkpoint,
  engine: Engine,
): Promise<Pick<RunState, 'accepted' | 'average'>> {
  const blocks = checkpoint.blocks();
  const next = async (): Promise<Float32Array> => (await blocks.next()).value!;
  const nextWeights = async (): Promise<Parameters> => {
    const weights = new Map();
    for (const { id, rows, cols } of checkpoint.accepted) weights.set(id, { rows, cols, data: await next() });
    return weights;
  };
  const accepted = await nextWeights();
  engine.setParameters(accepted);
  for (const name of checkpoint.tensors) engine.writeNamed(name, await next());
  return { accepted, average: checkpoint.hasAverage ? await nextWeights() : undefined };
}
