import { type ByteSource, memorySource } from '../../base/bytes.ts';
import { gunzip, isGzip } from '../../formats/gzip.ts';
import type { InputFile } from '../importer.ts';

const HEAD_BYTES = 4096;
/** Holds the first entry of any usual archive. */
const SAMPLE_BYTES = 1 << 20;

export async function withHead(source: ByteSource): Promise<InputFile> {
  const { name, size } = source;
  const head = await source.read(0, HEAD_BYTES);
  const read: ByteSource['read'] = (offset, length) =>
    Math.min(size, offset + length) <= head.length
      ? Promise.resolve(head.subarray(offset, offset + length))
      : source.read(offset, length);
  return { name, size, head, source, read };
}

/** A file to be recognised. Of a gzipped one only the start is unpacked: lattices can run to gigabytes. */
export async function sampleOf(source: ByteSource, length = SAMPLE_BYTES): Promise<InputFile> {
  const file = await withHead(source);
  if (!isGzip(file.head)) return file;
  const bytes = new Uint8Array(length);
  let filled = 0;
  for await (const block of gunzip(source)) {
    bytes.set(block.subarray(0, length - filled), filled);
    filled = Math.min(length, filled + block.length);
    if (filled === length) break;
  }
  return withHead(memorySource(source.name, bytes.subarray(0, filled)));
}
