// The name of a zip member. The format says code page 437 unless a flag is set, but macOS and Info-ZIP write UTF-8 anyway.
import { viewOf } from '../byte-reader.ts';
import { updateCrc } from '../crc.ts';

const UPPER_HALF_437 =
  'ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐' +
  '└┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u00a0';

const decoder = new TextDecoder();

/** `unicodePath` is Info-ZIP's extra field: a version, the checksum of the name that it stands for, and UTF-8. */
export function memberName(stored: Uint8Array, unicodePath?: Uint8Array): string {
  if (unicodePath && unicodePath.length > 5 && viewOf(unicodePath).getInt32(1, true) === updateCrc(0, stored))
    return decoder.decode(unicodePath.subarray(5));
  const name = decoder.decode(stored);
  if (!name.includes('\uFFFD')) return name;
  return Array.from(stored, (byte) => UPPER_HALF_437[byte - 128] ?? String.fromCharCode(byte)).join('');
}
