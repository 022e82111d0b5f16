// What the labels ask a network to learn. It is told from a few of them, before a preset is chosen.
import { unlessUserError, UserError } from '../../base/errors.ts';
import type { FileHost } from '../../base/host.ts';
import { sampleEvenly } from '../../base/lists.ts';
import { readTextGrid } from '../../formats/textgrid.ts';
import { areRuns, areSentences, type TranscriptEntry } from '../../formats/transcripts/entry.ts';
import { type DataConfig, type FrontEnd, setsOf } from '../config.ts';
import { InputFiles } from '../files/input-files.ts';
import { type RowFiles, sampleTranscripts } from '../files/row-files.ts';
import { labelsAreSentences, placeOf } from '../importers/columns.ts';
import type { Task } from './plan.ts';
import { type OpenTable, Planner } from './planner.ts';

const SAMPLED_FILES = 10;
/** Phrases that each come this often may be classes. */
const USES_OF_A_CLASS = 5;

/** Reads no audio, and only the start of the labels. */
export async function taskOf(data: DataConfig, frontEnd: FrontEnd, host: FileHost): Promise<Task> {
  if (frontEnd.text) return 'transcripts';
  const inputs = new InputFiles(host, data.files);
  try {
    const planner = new Planner(data, frontEnd, inputs);
    await planner.survey(setsOf(data));
    return await plannedTask(planner);
  } catch (error) {
    // Opening the data reports what is wrong with it.
    return unlessUserError(error) ?? 'frames';
  } finally {
    await inputs.close();
  }
}

export async function plannedTask(planner: Planner): Promise<Task> {
  if (planner.frontEnd.text) return 'transcripts';
  const [labels] = planner.labels;
  const texts = textsOf(
    planner.transcripts[0]?.sample ?? (labels && (await plainWords(labels, planner.inputs))),
  );
  if (areSentences(texts) && !areRuns(texts)) return 'transcripts';
  const table = planner.tables.find(({ files }) => files === labels);
  if (table && labelsAreSentences(table.table.layout, table.columns)) return 'transcripts';
  if (labels?.format === 'textgrid') return (await hasSentences(labels)) ? 'transcripts' : 'frames';
  const isOneEach =
    !labels ||
    (texts.length > 0 && !areSentences(texts)) ||
    (table ? labelsWholeFiles(table) : labels.format === 'pairs');
  return isOneEach && planner.leading[0]?.format === 'recording' ? 'keywords' : 'frames';
}

/** Sentences are no classes, so a network for frames can learn nothing from them. */
export function refuseSentences({ frontEnd, transcripts: [first] }: Planner): void {
  const texts = textsOf(first?.sample);
  if (frontEnd.text || !areSentences(texts) || USES_OF_A_CLASS * new Set(texts).size <= texts.length) return;
  throw new UserError(
    `The labels are transcripts (${first.files.row.path}), and this network needs a label for each frame or recording. ` +
      'Train the preset "recogniser" on them. Its "align" then gives the labels with times that other presets take.',
  );
}

/** Whether every tier of some TextGrids mostly has several words in an interval. */
export async function hasSentences({ paths, open }: Pick<RowFiles, 'paths' | 'open'>): Promise<boolean> {
  const counts = new Map<string, number>();
  for (const path of sampleEvenly(paths, SAMPLED_FILES)) {
    for (const { name, labels } of await readTextGrid(await open(path)))
      for (const label of labels)
        counts.set(name, (counts.get(name) ?? 0) + (/\s/.test(label.name) ? 1 : -1));
  }
  return counts.size > 0 && [...counts.values()].every((count) => count > 0);
}

function textsOf(transcripts: readonly TranscriptEntry[] = []): string[] {
  return transcripts.flatMap(({ text }) => text || []);
}

/** Of a Kaldi table in text, unless it has numbers. */
async function plainWords(labels: RowFiles, inputs: InputFiles): Promise<TranscriptEntry[] | undefined> {
  if (labels.format !== 'archive' && labels.format !== 'text') return undefined;
  // Only the start is unpacked: it may be gigabytes of alignments.
  const sample = await sampleTranscripts({ ...labels, open: (path) => inputs.sample(path) }).catch(
    unlessUserError,
  );
  return sample?.some(({ text }) => /^[^[<]*\p{L}/u.test(text ?? '')) ? sample : undefined;
}

function labelsWholeFiles({ table, columns }: OpenTable): boolean {
  const [key, { rows }] = [placeOf(columns, 'key'), table.layout];
  return (
    placeOf(columns, 'start') === undefined && new Set(rows.map((row) => row[key ?? -1])).size === rows.length
  );
}
