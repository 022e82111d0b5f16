import { sampleEvenly } from '../../base/lists.ts';
import { archiveKind } from '../../formats/kaldi/archive.ts';
import type { TranscriptEntry } from '../../formats/transcripts/entry.ts';
import type { DataFile } from '../config.ts';
import type { InputFile } from '../importer.ts';
import { type FileList, readFileList } from '../importers/file-lists.ts';
import { type Format, formatOf } from './format.ts';
import type { InputFiles } from './input-files.ts';

const SAMPLED = { files: 50, transcripts: 500 };

/** The files that a row of a project leads to. */
export interface RowFiles {
  readonly row: DataFile;
  /** Of the first. */
  readonly format: Format;
  /** If the row is a list of files, as that writes them. */
  readonly paths: readonly string[];
  /** Whose list it is, if it is one. */
  readonly list?: FileList['kind'];
  /** Of a manifest: what it calls its recordings, and the first few of its transcripts. */
  readonly names?: readonly string[];
  readonly sample?: readonly TranscriptEntry[];
  open(path: string): Promise<InputFile>;
}

export async function rowFilesOf(row: DataFile, inputs: InputFiles): Promise<RowFiles> {
  const folder = await inputs.folders.at(row);
  const paths = folder?.paths ?? (await inputs.expand(row.path));
  const sample = folder ? undefined : await inputs.sample(paths[0]);
  const format = folder?.format ?? formatOf(sample!);
  // Only a list is opened whole: a gzipped archive of features would be unpacked for nothing.
  const mayList =
    sample &&
    row.role === 'features' &&
    (format !== 'archive' || (await archiveKind(sample)) === 'recording');
  const list = mayList ? await readFileList(await inputs.open(paths[0]), inputs) : undefined;
  if (!list) return { row, format, paths, open: (path) => inputs.open(path) };
  const listed = list.entries.map(({ path }) => path);
  const files = { row, paths: listed, list: list.kind, open: list.open };
  if (list.kind !== 'manifest') return { ...files, format: formatOf(await list.open(listed[0])) };
  const transcripts = list.entries.slice(0, SAMPLED.transcripts).flatMap((entry) => entry.transcripts ?? []);
  return { ...files, format: 'recording', names: list.entries.map(({ name }) => name), sample: transcripts };
}

/** Enough of a row's transcripts to tell what they are like. Their readers stay out of the page's first load. */
export async function sampleTranscripts({
  format,
  paths,
  open,
}: Omit<RowFiles, 'row'>): Promise<TranscriptEntry[]> {
  if (format !== 'sidecar')
    return (await import('../../formats/transcripts/read.ts')).readTranscripts(
      await open(paths[0]),
      SAMPLED.transcripts,
    );
  const { readSidecar } = await import('../importers/transcripts.ts');
  const sample: TranscriptEntry[] = [];
  for (const name of sampleEvenly(paths, SAMPLED.files))
    sample.push({ name, text: await readSidecar(await open(name)) });
  return sample;
}
