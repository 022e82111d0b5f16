// A project as one zip file, with all but its corpus:
//   studio.json                   the format's version, the number of runs, and what the page knows of the data's files
//   project.json                  as the command line reads it
//   clips/LABEL/clipN.wav         what was recorded in the page
//   runs/N/run.json               settings and curves
//   runs/N/model.safetensors      and best.safetensors, if an earlier epoch did better
import { z } from 'zod';
import { type ByteSink, type ByteSource, memorySource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import { parse, parseVersioned } from '../../base/schema.ts';
import { formatBytes } from '../../base/units.ts';
import { readSafetensorsModel, writeSafetensorsModel } from '../../exchange/safetensors-model.ts';
import { isZip, listZip, unzipInMemory, type ZipMember } from '../../formats/bundles/zip.ts';
import { type AddMember, writeZip } from '../../formats/bundles/zip-writer.ts';
import { decodeText } from '../../formats/text.ts';
import type { Model } from '../../inference/model.ts';
import { parseProject, type Project } from '../../train/project.ts';
import type { RunRecord } from '../runs/record.ts';
import { recordSchema } from '../runs/record-schema.ts';
import type { RunModels } from '../runs/saved.ts';
import { addClips, type Clip, clipPath, MAX_CLIPS } from './clips.ts';

const VERSION = 1;
const MAX_RUNS = 2000;
/** Unpacked. A plain zip ends at about 4 GB. */
const MAX_BYTES = { all: 3.9e9, safetensors: 2e9, json: 250e6 };
const MODELS = ['model', 'best'] as const;
const MANIFEST = 'studio.json';
const CLIPS = 'clips/';

const labelSchema = z.string().min(1);
const manifestSchema = z.object({
  version: z.literal(VERSION),
  runs: z.int().min(0).max(MAX_RUNS),
  current: z.int().optional(),
  intake: z.unknown().optional(),
  job: z.unknown().optional(),
  words: z.array(labelSchema).max(MAX_CLIPS).optional(),
  clips: z
    .array(z.object({ id: z.int().min(1), label: labelSchema }))
    .max(MAX_CLIPS)
    .optional(),
});

export interface ProjectContents {
  readonly project: Project;
  /** These two are the page's to write and to check. */
  readonly intake?: unknown;
  readonly job?: unknown;
  readonly words?: readonly string[];
  readonly clips?: readonly Clip[];
  /** The id of the current run. */
  readonly current?: string;
}

/** Only one model is in memory at a time. */
export async function writeProjectFile(
  sink: ByteSink,
  { project, current, clips, ...ofPage }: ProjectContents,
  records: readonly RunRecord[],
  modelOf: (runId: string, part: keyof RunModels) => Promise<Model | undefined>,
): Promise<void> {
  if (records.length > MAX_RUNS) throw tooLarge(project.name, `more than ${MAX_RUNS} runs`);
  const manifest = {
    version: VERSION,
    runs: records.length,
    current: records.findIndex(({ id }) => id === current) + 1,
    ...ofPage,
    clips: clips?.map(({ id, label }) => ({ id, label })),
  };
  let total = 0;
  await writeZip(sink, async (addMember) => {
    // What could not be opened again is not written.
    const add: AddMember = (path, write) => {
      let size = 0;
      const within = (member: ByteSink, bytes: Uint8Array): Promise<void> => {
        checkSize(project.name, path, (size += bytes.length), (total += bytes.length));
        return member.write(bytes);
      };
      return addMember(path, (member) => write({ write: (bytes) => within(member, bytes) }));
    };
    await add(MANIFEST, jsonWriter(manifest, 2));
    await add('project.json', jsonWriter(project, 2));
    await addClips(add, clips ?? [], CLIPS);
    for (const [i, { id, ...record }] of records.entries()) {
      await add(`runs/${i + 1}/run.json`, jsonWriter(record));
      for (const part of MODELS) {
        const model = await modelOf(id, part);
        if (model) await add(`runs/${i + 1}/${part}.safetensors`, (to) => writeSafetensorsModel(to, model));
      }
    }
  });
}

export async function isProjectFile(source: ByteSource): Promise<boolean> {
  return (await membersOf(source)).has('project.json');
}

/** Hands each run to `keep`, under an id that begins with `projectId`. */
export async function readProjectFile(
  source: ByteSource,
  projectId: string,
  keep: (record: RunRecord, models: RunModels) => Promise<void>,
): Promise<ProjectContents> {
  const members = await membersOf(source);
  if (!members.has(MANIFEST))
    throw new UserError(`${source.name} is not a project file. To add data or a model, drop it on the page.`);
  let total = 0;
  for (const { path, size } of members.values()) checkSize(source.name, path, size, (total += size));
  const open = async (path: string): Promise<ByteSource> => {
    const member = members.get(path);
    if (!member) throw new UserError(`${source.name} lacks ${path}. Download the project file again.`);
    return memorySource(`${source.name}/${path}`, await unzipInMemory(source, member));
  };
  const manifest = parseVersioned(manifestSchema, VERSION, await jsonOf(await open(MANIFEST)), source.name);
  const project = parseProject(await jsonOf(await open('project.json')), `${source.name}/project.json`);
  let current: string | undefined;
  for (let n = 1; n <= manifest.runs; n++) {
    const file = await open(`runs/${n}/run.json`);
    const stored = parse(recordSchema, await jsonOf(file), file.name);
    const models: { -readonly [Part in keyof RunModels]: Model } = {};
    for (const part of MODELS) {
      const path = `runs/${n}/${part}.safetensors`;
      if (members.has(path)) models[part] = await readSafetensorsModel(await open(path));
    }
    const id = `${projectId}/${n}`;
    await keep({ ...stored, id, project: parseProject(stored.project, file.name) } as RunRecord, models);
    if (n === manifest.current) current = id;
  }
  const clips: Clip[] = [];
  for (const clip of manifest.clips ?? []) {
    const file = await open(CLIPS + clipPath(clip));
    clips.push({ ...clip, sound: new Blob([(await file.read(0, file.size)).slice()]) });
  }
  const { intake, job, words } = manifest;
  return { project, intake, job, words, clips: manifest.clips && clips, current };
}

/** By their paths from the manifest's folder: a project that was unpacked and packed again gains a folder. */
async function membersOf(source: ByteSource): Promise<Map<string, ZipMember>> {
  const members = isZip(await source.read(0, 4)) ? await listZip(source) : [];
  const manifest = members.find(({ path }) => path === MANIFEST || path.endsWith(`/${MANIFEST}`));
  if (!manifest) return new Map();
  const folder = manifest.path.slice(0, -MANIFEST.length);
  const inside = members.filter(({ path }) => path.startsWith(folder));
  return new Map(inside.map((member) => [member.path.slice(folder.length), member]));
}

function checkSize(name: string, path: string, size: number, total: number): void {
  const most = path.endsWith('.json') ? MAX_BYTES.json : MAX_BYTES.safetensors;
  if (size > most) throw tooLarge(name, `more than ${formatBytes(most)} in ${path}`);
  if (total > MAX_BYTES.all) throw tooLarge(name, `more than ${formatBytes(MAX_BYTES.all)} in all`);
}

function tooLarge(name: string, what: string): UserError {
  return new UserError(`${name} is too large for a project file: it has ${what}. Delete some of its runs.`);
}

function jsonWriter(value: unknown, indent?: number): (sink: ByteSink) => Promise<void> {
  return (sink) => sink.write(new TextEncoder().encode(JSON.stringify(value, null, indent)));
}

async function jsonOf(file: ByteSource): Promise<unknown> {
  const text = decodeText(await file.read(0, file.size));
  try {
    return JSON.parse(text);
  } catch {
    throw new UserError(`${file.name} is not JSON. Download the project file again.`);
  }
}
