// Transcripts as labels: lists and tables of them, a file for each recording, and the intervals of TextGrids.
import { UserError } from '../../base/errors.ts';
import { groupBy } from '../../base/lists.ts';
import { allLines } from '../../formats/lines.ts';
import { readTextGrid } from '../../formats/textgrid.ts';
import { readTranscripts } from '../../formats/transcripts/read.ts';
import type { TranscriptEntry } from '../../formats/transcripts/entry.ts';
import { stemOf, withoutEnding } from '../files/paths.ts';
import type { RowFiles } from '../files/row-files.ts';
import type { InputFile, Intake } from '../importer.ts';
import { foldName } from './columns.ts';
import type { OpenMember } from './folder.ts';
import { addTimed, noteUnmatched, type Origin, originIndexOf } from './origins.ts';
import { pairerWith } from './pairing.ts';
import { labelsOfTier } from './timed-labels.ts';

/** A recording of up to this many seconds, with an interval for each word, is one utterance. */
const LONGEST_WHOLE = 30;
const SAMPLED = 50;

/** Where the front end reads no text, each text is a class. */
export async function addTranscript(
  intake: Intake,
  key: string,
  { text, speaker }: TranscriptEntry,
): Promise<void> {
  if (speaker) intake.addSpeaker(key, foldName(speaker));
  if (text === undefined) return;
  if (intake.frontEnd.text) await intake.addLabels(key, { kind: 'transcript', text });
  else if (text) await intake.addLabels(key, { kind: 'utterance', label: text.replace(/\s+/g, ' ') });
}

/** Lists and tables, each for any number of recordings. */
export async function importTranscripts(
  paths: readonly string[],
  open: OpenMember,
  intake: Intake,
): Promise<void> {
  const lists: TranscriptEntry[][] = [];
  for (const [done, path] of paths.entries()) lists.push(await readTranscripts(await open(path, done)));
  const byName = groupBy(lists.flat(), ({ name }) => name);
  const origins = originIndexOf(intake);
  const served = origins.pair(byName.keys());
  for (const [name, transcripts] of byName) {
    // "pause" ends both pause and dictate/pause, but is the whole path of only one from the corpus's folder.
    const origin = origins.byName.get(origins.folder + withoutEnding(name)) ?? served.get(name);
    if (origin && (await addCuts(intake, origin))) continue;
    // Segments and ready-made features go by the utterances' own keys.
    if (transcripts.every(({ key }) => key && intake.has(key)))
      for (const transcript of transcripts) await addTranscript(intake, transcript.key!, transcript);
    else if (!origin) await noteUnmatched(intake, [name]);
    else if (transcripts[0].start !== undefined && origin.parts[0].start !== undefined)
      await addTimed(
        intake,
        origin,
        transcripts.map(({ start = 0, end = Infinity, text = '' }) => ({ start, end, name: text })),
      );
    else for (const transcript of transcripts) await addWhole(intake, origin, transcript);
  }
}

/** A file for each recording. */
export async function importSidecars(
  paths: readonly string[],
  open: OpenMember,
  intake: Intake,
): Promise<void> {
  const served = originIndexOf(intake).pair(paths);
  for (const [done, path] of paths.entries()) {
    const origin = served.get(path);
    if (!origin) await noteUnmatched(intake, [path]);
    else await addWhole(intake, origin, { name: path, text: await readSidecar(await open(path, done)) });
  }
}

export async function readSidecar(file: InputFile): Promise<string> {
  const text = (await allLines(file)).map((line) => line.text).join(' ');
  if (text.includes('\uFFFD')) throw new UserError(`${file.name} is not UTF-8 text. Save it as UTF-8.`);
  // Some put the recording's name first, as in Kaldi's `text`.
  const stem = stemOf(file.name);
  return /\d/.test(stem) && /\D/.test(stem) && text.startsWith(`${stem} `)
    ? text.slice(stem.length + 1)
    : text;
}

async function addWhole(intake: Intake, { name, parts }: Origin, transcript: TranscriptEntry): Promise<void> {
  if (parts.length === 1) return addTranscript(intake, parts[0].key, transcript);
  for (const { key } of parts)
    intake.skip(key, `the text is for all of ${name}. Give one for each of its parts`);
}

/** Gives whether the recording was cut up by its transcripts, which are then added. */
export async function addCuts(intake: Intake, { parts }: Origin): Promise<boolean> {
  for (const { key, transcript } of parts) if (transcript) await addTranscript(intake, key, transcript);
  return parts[0].transcript !== undefined;
}

/** By a recording's name: what reads the transcripts that cut it into utterances. */
export type Cuts = Map<string, () => Promise<TranscriptEntry[] | undefined>>;

/** For those of the named recordings that their labels cut into utterances. */
export async function cutsByLabels(intake: Intake, names: readonly string[]): Promise<Cuts> {
  const cuts: Cuts = new Map();
  for (const { pair, read } of await intake.once(cuttingLabels))
    for (const [label, name] of pair(names)) cuts.set(name, () => read(label));
  return cuts;
}

interface CuttingLabels {
  readonly pair: ReturnType<typeof pairerWith>;
  read(label: string): Promise<TranscriptEntry[] | undefined>;
}

async function cuttingLabels(intake: Intake): Promise<CuttingLabels[]> {
  const { text, tier } = intake.frontEnd;
  const rows: CuttingLabels[] = [];
  for (const { format, paths, open } of await intake.labelRows()) {
    if (format === 'textgrid' && text)
      rows.push({ pair: pairerWith(paths), read: async (path) => intervalsOf(await open(path), tier) });
    else if (await hasTimes({ format, paths, open })) {
      const byName = groupBy(await readTranscripts(await open(paths[0])), ({ name }) => name);
      rows.push({ pair: pairerWith([...byName.keys()]), read: async (name) => byName.get(name) });
    }
  }
  return rows;
}

async function hasTimes({ format, paths, open }: Omit<RowFiles, 'row'>): Promise<boolean> {
  if ((format !== 'transcripts' && format !== 'manifest') || paths.length > 1) return false;
  return (await readTranscripts(await open(paths[0]), SAMPLED)).some(({ start }) => start !== undefined);
}

async function intervalsOf(file: InputFile, tier?: string): Promise<TranscriptEntry[] | undefined> {
  const labels = labelsOfTier(await readTextGrid(file), tier);
  if (!labels?.some(({ name, end }) => end > LONGEST_WHOLE || /\s/.test(name))) return undefined;
  return labels.map(({ start, end, name }) => ({ name: file.name, start, end, text: name }));
}
