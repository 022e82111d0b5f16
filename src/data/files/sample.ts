import { type ByteSource, memorySource } from '../../base/bytes.ts';
import type { FileHost } from '../../base/host.ts';
import { isZip, listZip, unzip } from '../../formats/bundles/zip.ts';
import { gunzip, isGzip } from '../../formats/gzip.ts';
import { guessHtkHeader } from '../../formats/htk/features.ts';
import { decoderFor, utf8Blocks } from '../../formats/text.ts';
import { checkUnpacked } from '../../formats/unpacking.ts';
import type { InputFile } from '../importer.ts';
import { endingOf } from './paths.ts';

const HEAD_BYTES = 4096;
/** Holds the first entry of any usual archive. */
const SAMPLE_BYTES = 1 << 20;

/** Makes a source of some or all of the blocks. */
type Store = (blocks: AsyncIterable<Uint8Array>) => Promise<ByteSource>;

/** A file as its readers see it: gzip is unpacked, an .npz of one array is that array, and text is UTF-8. */
export async function unpacked(
  source: ByteSource,
  store: Store,
  host?: Pick<FileHost, 'gunzip'>,
): Promise<InputFile> {
  let file = await withHead(source);
  if (isGzip(file.head)) file = await withHead(await store(gunzip(file, host)));
  const arrays = isZip(file.head) && endingOf(file.name) === '.npz' ? await listZip(file) : [];
  if (arrays.length === 1) {
    checkUnpacked(file, file.size, arrays[0].size);
    return withHead(await store(unzip(file, arrays[0])));
  }
  // An HTK file starts with its number of frames, which can have the bytes of a byte-order mark.
  if (decoderFor(file.head).encoding === 'utf-8' || guessHtkHeader(file.head, file.size)?.bytes === file.size)
    return file;
  return withHead(await store(utf8Blocks(file)));
}

/** A file to be recognised. Only its start is unpacked: gzipped lattices can run to gigabytes. */
export function sampleOf(source: ByteSource, length = SAMPLE_BYTES): Promise<InputFile> {
  return unpacked(source, async (blocks) => {
    const bytes = new Uint8Array(length);
    let filled = 0;
    for await (const block of blocks) {
      bytes.set(block.subarray(0, length - filled), filled);
      filled = Math.min(length, filled + block.length);
      if (filled === length) break;
    }
    return memorySource(source.name, bytes.subarray(0, filled));
  });
}

export async function withHead(source: ByteSource): Promise<InputFile> {
  const { name, size } = source;
  const head = await source.read(0, HEAD_BYTES);
  const read: ByteSource['read'] = (offset, length) =>
    Math.min(size, offset + length) <= head.length
      ? Promise.resolve(head.subarray(offset, offset + length))
      : source.read(offset, length);
  return { name, size, head, source, read };
}
