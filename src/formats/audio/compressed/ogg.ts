// Opus, Vorbis or FLAC in Ogg's pages. Their checksums and numbers show damage that a decoder would play through.
import type { ByteSource } from '../../../base/bytes.ts';
import { UserError } from '../../../base/errors.ts';
import { viewOf } from '../../byte-reader.ts';
import { asciiAt } from '../../magic.ts';
import { damagedAudio, unreadableAudio } from '../recording.ts';
import { crcOf, crcTable } from './checksums.ts';
import { type Codec, decodePackets, flacCodec, opusCodec, type Packets, vorbisCodec } from './codecs.ts';
import type { Compressed } from './container.ts';

const HEADER_BYTES = 27;
const MAX_PAGE_BYTES = HEADER_BYTES + 255 + 255 * 255;
const READ_BYTES = 1 << 18;
const [FIRST, LAST] = [2, 4];
const CRC32 = crcTable(0x04c11db7, 32);

export async function openOgg(source: ByteSource): Promise<Compressed> {
  const headers: Uint8Array[] = [];
  const kind = (): string => asciiAt(headers[0], 0, 8);
  for await (const { packets } of pagesOf(source))
    if (headers.push(...packets) > 0 && (!kind().startsWith('\x01vorbis') || headers.length >= 3)) break;
  const withCodec = (codec: Codec, isSound: (packet: Uint8Array, number: number) => boolean): Compressed => ({
    ...codec,
    decode: () => decodePackets(source, codec, soundIn(source, isSound)),
  });
  if (kind() === 'OpusHead') return withCodec(opusCodec(headers[0]), (_, number) => number >= 2);
  if (kind().startsWith('\x7fFLAC'))
    return withCodec(flacCodec(headers[0].subarray(17)), ([first]) => first === 0xff);
  if (!kind().startsWith('\x01vorbis')) throw unreadableAudio(source, 'Ogg other than Opus, Vorbis or FLAC');
  return withCodec(vorbisCodec(headers[0], headers[2]), (_, number) => number >= 3);
}

async function* soundIn(
  source: ByteSource,
  isSound: (packet: Uint8Array, number: number) => boolean,
): AsyncGenerator<Packets, void> {
  let number = 0;
  for await (const page of pagesOf(source)) {
    const packets = page.packets.filter((packet) => isSound(packet, number++) && packet.length > 0);
    if (packets.length > 0) yield { ...page, packets };
  }
}

/** The packets that end on each page. Some recorders mark no page as the last, so that is not asked for. */
async function* pagesOf(source: ByteSource): AsyncGenerator<Packets, void> {
  let bytes: Uint8Array = new Uint8Array(0);
  let pieces: Uint8Array[] = [];
  for (let offset = 0, expected = 0, ended = false; offset < source.size; expected++) {
    if (bytes.length < Math.min(MAX_PAGE_BYTES, source.size - offset))
      bytes = await source.read(offset, READ_BYTES);
    // Taggers leave things after the last page.
    if (ended && asciiAt(bytes, 0, 4) !== 'OggS') return;
    const sizes = bytes.subarray(HEADER_BYTES, HEADER_BYTES + bytes[HEADER_BYTES - 1]);
    let at = HEADER_BYTES + sizes.length;
    const page = bytes.subarray(
      0,
      sizes.reduce((total, size) => total + size, at),
    );
    if (!isWhole(page)) throw damagedAudio(source, `the Ogg page at byte ${offset} is not whole`);
    if (offset > 0 && page[5] & FIRST)
      throw new UserError(`${source.name} holds several Ogg streams. Save its sound as one.`);
    const view = viewOf(page);
    // A stream that was saved from its middle goes on from its headers to any number.
    const [number, granule] = [view.getUint32(18, true), Number(view.getBigInt64(6, true))];
    if (number !== expected && expected > 2)
      throw damagedAudio(source, `a page is missing at byte ${offset}`);
    const packets: Uint8Array[] = [];
    for (const size of sizes) {
      pieces.push(page.subarray(at, (at += size)));
      if (size === 255) continue;
      packets.push(joined(pieces));
      pieces = [];
    }
    [ended, expected] = [Boolean(page[5] & LAST), number];
    yield { packets, end: ended && granule > 0 ? granule : undefined };
    [offset, bytes] = [offset + page.length, bytes.subarray(page.length)];
  }
}

/** The checksum is of the page with zeros in its own place. */
function isWhole(page: Uint8Array): boolean {
  if (page.length < HEADER_BYTES) return false;
  const parts = [page.subarray(0, 22), new Uint8Array(4), page.subarray(26)];
  return parts.reduce((crc, part) => crcOf(CRC32, part, crc), 0) === viewOf(page).getInt32(22, true);
}

function joined(pieces: readonly Uint8Array[]): Uint8Array {
  if (pieces.length === 1) return pieces[0];
  const packet = new Uint8Array(pieces.reduce((total, { length }) => total + length, 0));
  pieces.reduce((at, piece) => (packet.set(piece, at), at + piece.length), 0);
  return packet;
}
