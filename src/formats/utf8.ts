const encoder = new TextEncoder();

/** The room that `writeUtf8` needs for each character. */
export const MAX_CHARACTER_BYTES = 3;

/** Gives the position after the text. A call of the encoder costs as much as copying a hundred ASCII characters. */
export function writeUtf8(out: Uint8Array, start: number, text: string): number {
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    if (code > 0x7f) return start + encoder.encodeInto(text, out.subarray(start)).written;
    out[start + i] = code;
  }
  return start + text.length;
}
