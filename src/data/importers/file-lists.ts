// Lists and archives whose entries are each a whole file of one utterance or recording.
import { type ByteSource, partOf } from '../../base/bytes.ts';
import { unlessUserError, UserError } from '../../base/errors.ts';
import { groupsOf } from '../../base/lists.ts';
import type { ByteReader } from '../../formats/byte-reader.ts';
import { type HtkListEntry, readHtkList } from '../../formats/htk/list.ts';
import { readScript } from '../../formats/kaldi/script.ts';
import { peekValueKind, wrongKind } from '../../formats/kaldi/value-kind.ts';
import type { TranscriptEntry } from '../../formats/transcripts/entry.ts';
import { formatOf } from '../files/format.ts';
import { folderOf, keysOf, withoutEnding } from '../files/paths.ts';
import { withHead } from '../files/sample.ts';
import type { InputFile } from '../importer.ts';
import { type Opener, readTable, tableKind } from '../kaldi/table.ts';

export interface ListedFile extends Pick<HtkListEntry, 'path' | 'segment'> {
  readonly key: string;
  /** What labels call it. */
  readonly name: string;
  /** Of a recording, from 0, if the list chooses one. */
  readonly channel?: number;
  /** What a manifest says of the recording, or of its parts. */
  readonly transcripts?: readonly TranscriptEntry[];
}

export interface FileList {
  readonly entries: readonly ListedFile[];
  /** Kaldi's programs take the first channel of a recording. */
  readonly kind: 'kaldi' | 'htk' | 'manifest';
  open(path: string): Promise<InputFile>;
}

/** An HTK list, a manifest, a list such as wav.scp, or what wav-copy writes. Nothing if `list` is none of these. */
export async function readFileList(list: InputFile, opener: Opener): Promise<FileList | undefined> {
  const format = formatOf(list);
  const open = (path: string): Promise<InputFile> => opener.openListed(path, list);
  if (format === 'htk-list') return { entries: await htkEntries(list), kind: 'htk', open };
  if (format === 'manifest') return manifestOf(list, open);
  if (format === 'file-list') {
    const entries: ListedFile[] = [];
    for await (const { key, path, channel } of readScript(list))
      entries.push({ key, name: key, path, channel });
    return { entries, kind: 'kaldi', open };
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

async function manifestOf(list: InputFile, openListed: FileList['open']): Promise<FileList> {
  const { readTranscripts } = await import('../../formats/transcripts/read.ts');
  const all = await readTranscripts(list);
  const entries = groupsOf(all, ({ name, text, key }) => (text === undefined && key) || name).map(
    (transcripts): ListedFile => {
      const [{ name: path, text, key, channel }] = transcripts;
      // One of lhotse's recordings, which its supervisions name.
      if (text === undefined && key) return { key, name: key, path, channel };
      const name = withoutEnding(
        /^([a-z]:)?[\\/]/i.test(path) ? path : folderOf(list.name) + path,
      ).replaceAll('\\', '/');
      return { key: name, name, path, transcripts };
    },
  );
  if (entries.length === 0)
    throw new UserError(`${list.name} names no recordings. Make it again, or remove it.`);
  // Common Voice gives a clip's name without its folder.
  const first = entries[0].path;
  const inClips =
    !/[\\/]/.test(first) &&
    (await openListed(`clips/${first}`).catch(unlessUserError))?.name ===
      `${folderOf(list.name)}clips/${first}`;
  return { entries, kind: 'manifest', open: (path) => openListed(inClips ? `clips/${path}` : path) };
}

/** A recording in an archive has no path of its own, so its key serves as one. */
async function waveTable(table: InputFile, opener: Opener): Promise<FileList> {
  const entries: ListedFile[] = [];
  const waves = new Map<string, ByteSource>();
  for await (const { key, value } of readTable(table, opener, locateWave)) {
    entries.push({ key, name: key, path: key });
    if (!waves.has(key)) waves.set(key, value);
  }
  return { entries, kind: 'kaldi', open: (key) => withHead(waves.get(key)!) };
}

function locateWave(reader: ByteReader): ByteSource {
  const kind = peekValueKind(reader);
  if (kind !== 'recording') throw wrongKind(kind, 'a recording');
  const { source, position } = reader;
  reader.skip(4);
  reader.skip(reader.int32() >>> 0);
  return partOf(source, `${source.name}:${position}`, position, reader.position - position);
}
