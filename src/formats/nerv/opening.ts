// How a chunk opens. Telling a chunk file by it needs no Lua parser, so the page's first load has none.
import { asciiAt } from '../magic.ts';
import { LENGTH_DIGITS, LENGTH_LINE_BYTES } from './chunk.ts';

export const LENGTH = new RegExp(String.raw`^\[(\d{${LENGTH_DIGITS}})\]`);
export const BYTE_ORDER_MARK = [0xef, 0xbb, 0xbf];

/** Whether a file that begins with these bytes (20 are enough) is a chunk file. */
export function isChunkFile(head: Uint8Array): boolean {
  return LENGTH.test(
    charactersOf(head.subarray(markLength(head), BYTE_ORDER_MARK.length + LENGTH_LINE_BYTES)),
  );
}

export function markLength(head: Uint8Array): number {
  return BYTE_ORDER_MARK.every((byte, i) => head[i] === byte) ? BYTE_ORDER_MARK.length : 0;
}

/** One character for each byte, so that positions in the text are offsets. */
export function charactersOf(bytes: Uint8Array): string {
  return asciiAt(bytes, 0, bytes.length);
}
