import { archiveKind } from '../../formats/kaldi/archive.ts';
import type { DataFile } from '../config.ts';
import type { InputFile } from '../importer.ts';
import { readFileList } from '../importers/file-lists.ts';
import { type Format, formatOf } from './format.ts';
import type { InputFiles } from './input-files.ts';

/** The files that a row of a project leads to. */
export interface Reach {
  readonly row: DataFile;
  /** Of the first. */
  readonly format: Format;
  /** If the row is a list of files, as that writes them. */
  readonly paths: readonly string[];
  /** Whose list it is, if it is one. */
  readonly list?: 'kaldi' | 'htk';
  open(path: string): Promise<InputFile>;
}

export async function reachOf(row: DataFile, inputs: InputFiles): Promise<Reach> {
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
  return {
    row,
    format: formatOf(await list.open(listed[0])),
    paths: listed,
    list: list.kaldi ? 'kaldi' : 'htk',
    open: list.open,
  };
}
