// Lists and archives whose entries are each a whole file of one utterance or recording.
import { type ByteSource, partOf } from '../../base/bytes.ts';
import type { ByteReader } from '../../formats/byte-reader.ts';
import { type HtkListEntry, readHtkList } from '../../formats/htk/list.ts';
import { readScript } from '../../formats/kaldi/script.ts';
import { peekValueKind, wrongKind } from '../../formats/kaldi/value-kind.ts';
import { formatOf } from '../files/format.ts';
import { keysOf, withoutEnding } from '../files/paths.ts';
import { withHead } from '../files/sample.ts';
import type { InputFile } from '../importer.ts';
import { type Opener, readTable, tableKind } from '../kaldi/table.ts';

export interface ListedFile extends Pick<HtkListEntry, 'path' | 'segment'> {
  readonly key: string;
  /** What labels call it. */
  readonly name: string;
  /** Of a recording, from 0, if the list chooses one. */
  readonly channel?: number;
}

export interface FileList {
  readonly entries: readonly ListedFile[];
  /** Whether it is Kaldi's, whose programs take the first channel of a recording. */
  readonly kaldi: boolean;
  open(path: string): Promise<InputFile>;
}

/** An HTK list, a list such as wav.scp, or what wav-copy writes. Nothing if `list` is none of these. */
export async function readFileList(list: InputFile, opener: Opener): Promise<FileList | undefined> {
  const format = formatOf(list);
  const open = (path: string): Promise<InputFile> => opener.openListed(path, list);
  if (format === 'htk-list') return { entries: await htkEntries(list), kaldi: false, open };
  if (format === 'file-list') {
    const entries: ListedFile[] = [];
    for await (const { key, path, channel } of readScript(list))
      entries.push({ key, name: key, path, channel });
    return { entries, kaldi: true, open };
  }
  const isTable = format === 'archive' || format === 'script';
  return isTable && (await tableKind(list, opener)) === 'recording' ? waveTable(list, opener) : undefined;
}

async function htkEntries(list: InputFile): Promise<ListedFile[]> {
  const entries: HtkListEntry[] = [];
  for await (const entry of readHtkList(list)) entries.push(entry);
  const keys = keysOf(entries.map(({ logical }) => withoutEnding(logical)));
  return entries.map(({ logical, path, segment }, i) => ({
    key: keys[i],
    name: withoutEnding(logical),
    path,
    segment,
  }));
}

/** A recording in an archive has no path of its own, so its key serves as one. */
async function waveTable(table: InputFile, opener: Opener): Promise<FileList> {
  const entries: ListedFile[] = [];
  const waves = new Map<string, ByteSource>();
  for await (const { key, value } of readTable(table, opener, locateWave)) {
    entries.push({ key, name: key, path: key });
    if (!waves.has(key)) waves.set(key, value);
  }
  return { entries, kaldi: true, open: (key) => withHead(waves.get(key)!) };
}

function locateWave(reader: ByteReader): ByteSource {
  const kind = peekValueKind(reader);
  if (kind !== 'recording') throw wrongKind(kind, 'a recording');
  const { source, position } = reader;
  reader.skip(4);
  reader.skip(reader.int32() >>> 0);
  return partOf(source, `${source.name}:${position}`, position, reader.position - position);
}
