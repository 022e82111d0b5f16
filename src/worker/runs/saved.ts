// Runs in IndexedDB, which the page and the worker both reach.
import { delMany, get, getMany, keys, set, setMany } from 'idb-keyval';
import { z } from 'zod';
import type { Matrix } from '../../base/matrix.ts';
import { parseVersioned } from '../../base/schema.ts';
import {
  demandsOf,
  describeModel,
  type Description,
  type Model,
  parseDescription,
  shapeOf,
} from '../../inference/model.ts';
import { parseProject } from '../../train/project.ts';
import { removeCheckpoints, removeCheckpointsOf } from './checkpoints.ts';
import type { RunRecord } from './record.ts';

const VERSION = 1;
const PARTS = ['run', 'model', 'best'] as const;
type Part = (typeof PARTS)[number];

export interface RunModels {
  /** As the run ended, or as it was last saved. */
  readonly model?: Model;
  /** Of its `passedBest` epoch. */
  readonly best?: Model;
}

/** Chrome can refuse a value over 127 MiB, which is 33 million parameters. A blob does not count towards that. */
type PackedModel = Omit<Model, 'parameters'> & { readonly parameters: [string, number, number, Blob][] };

const envelope = z.object({ version: z.literal(VERSION), value: z.unknown() });
const keyOf = (part: Part, id: string): string => `nerv-studio/${part}/${id}`;

/** In one transaction, so that the curves are always those of the models. What is not given stays as it is. */
export function saveRun(record: RunRecord, models: RunModels = {}): Promise<void> {
  const parts = {
    run: { ...record, unsaved: undefined },
    model: models.model && packed(models.model),
    best: models.best && packed(models.best),
  };
  return setMany(
    PARTS.filter((part) => parts[part]).map((part) => [
      keyOf(part, record.id),
      { version: VERSION, value: parts[part] },
    ]),
  );
}

/** For a change to a stored run's model that leaves its weights as they are. */
export function saveModel(id: string, model: Model): Promise<void> {
  return set(keyOf('model', id), { version: VERSION, value: packed(model) });
}

/** A project's runs, oldest first. Throws if one is from a newer release. */
export async function loadRecords(projectId: string): Promise<RunRecord[]> {
  const stored = await getMany(await keysUnder('run', projectId));
  const records = await Promise.all(stored.map((entry) => upToDate(open<RunRecord>(entry))));
  return records.sort((a, b) => a.startedAt - b.startedAt);
}

/** An older run gets today's settings, and what only its model used to say. */
async function upToDate(stored: RunRecord): Promise<RunRecord> {
  const record = { ...stored, project: parseProject(stored.project, `The stored run “${stored.name}”`) };
  const entry: unknown = record.shape ? undefined : await get(keyOf('model', record.id));
  return entry === undefined ? record : describedBy(open<PackedModel>(entry), record);
}

/** With its model's widths, and if that was imported, with what it asks of the data. */
export function describedBy(model: Description, record: RunRecord): RunRecord {
  const { project, outcome } = record;
  const start = { ...project.start, ...(outcome === 'imported' && { demands: demandsOf(model) }) };
  return { ...record, shape: shapeOf(model), project: { ...project, start } };
}

export async function loadModel(id: string, part: keyof RunModels = 'model'): Promise<Model | undefined> {
  const stored: unknown = await get(keyOf(part, id));
  return stored === undefined ? undefined : unpacked(open<PackedModel>(stored));
}

export async function deleteRun(id: string): Promise<void> {
  await removeCheckpoints(id);
  await delMany(PARTS.map((part) => keyOf(part, id)));
}

export async function deleteRunsOf(projectId: string): Promise<void> {
  await removeCheckpointsOf(projectId);
  await delMany((await Promise.all(PARTS.map((part) => keysUnder(part, projectId)))).flat());
}

export async function countRuns(projectId: string): Promise<number> {
  return (await keysUnder('run', projectId)).length;
}

function packed({ parameters, ...rest }: Model): PackedModel {
  return {
    ...rest,
    parameters: Array.from(parameters, ([id, { rows, cols, data }]) => [
      id,
      rows,
      cols,
      new Blob([data.slice()]),
    ]),
  };
}

async function unpacked({ parameters: blobs, ...rest }: PackedModel): Promise<Model> {
  const parameters = new Map<string, Matrix>();
  for (const [id, rows, cols, blob] of blobs)
    parameters.set(id, { rows, cols, data: new Float32Array(await blob.arrayBuffer()) });
  // Like one from a file, an older model gets the settings of the front end that have come since.
  return { ...rest, ...parseDescription(describeModel(rest), 'A stored model'), parameters };
}

async function keysUnder(part: Part, projectId: string): Promise<string[]> {
  return (await keys<string>()).filter((key) => key.startsWith(keyOf(part, `${projectId}/`)));
}

function open<T>(stored: unknown): T {
  return parseVersioned(envelope, VERSION, stored, 'A stored run').value as T;
}
