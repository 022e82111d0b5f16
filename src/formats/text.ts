// Where the bytes of a user's file become text: UTF-8, or whatever its byte-order mark says.
// Bytes that are not valid become U+FFFD, which the class table refuses in a label.
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { blocksOf, type ByteSource } from '../base/bytes.ts';

const BLOCK_BYTES = 1 << 17;

/** For the file that starts with `head`. */
export function decoderFor(head: Uint8Array): TextDecoder {
  return new TextDecoder(getBOMEncoding(head) ?? 'utf-8');
}

/** A whole file, or its start. */
export function decodeText(bytes: Uint8Array): string {
  return decoderFor(bytes).decode(bytes);
}

/** A file of any size, piece by piece. */
export async function* textBlocks(source: ByteSource): AsyncGenerator<string, void> {
  let decoder: TextDecoder | undefined;
  let left = source.size;
  for await (const bytes of blocksOf(source, BLOCK_BYTES))
    yield (decoder ??= decoderFor(bytes)).decode(bytes, { stream: (left -= bytes.length) > 0 });
}

/** The same text as UTF-8, for the parsers that read numbers straight from bytes. */
export async function* utf8Blocks(source: ByteSource): AsyncGenerator<Uint8Array, void> {
  const encoder = new TextEncoder();
  for await (const text of textBlocks(source)) yield encoder.encode(text);
}
