// Finds the frames of a FLAC file. They have no length: each ends where its checksum fits and the next begins.
import type { ByteSource } from '../../../base/bytes.ts';
import { asciiAt } from '../../magic.ts';
import { damagedAudio } from '../recording.ts';
import { crcOf, crcTable } from './checksums.ts';
import { decodePackets, flacCodec, type Packets } from './codecs.ts';
import type { Compressed } from './container.ts';

const INFO_END = 42;
const READ_BYTES = 1 << 18;
/** Silence packs a frame of up to 65,535 samples into a dozen bytes, so a batch is bounded by its frames. */
const BATCH_FRAMES = 32;
/** Eight channels of 65,535 samples of 32 bits. */
const MAX_FRAME_BYTES = 1 << 22;
const MAX_HEADER_BYTES = 16;
const ID3V1_BYTES = 128;
const [CRC8, CRC16] = [crcTable(0x07, 8), crcTable(0x8005, 16)];

export async function openFlac(source: ByteSource): Promise<Compressed> {
  const head = await source.read(0, INFO_END);
  if (head.length < INFO_END) throw damagedAudio(source, 'its FLAC header is not whole');
  const codec = flacCodec(head.subarray(8));
  return { ...codec, decode: () => decodePackets(source, codec, framesOf(source)) };
}

async function* framesOf(source: ByteSource): AsyncGenerator<Packets, void> {
  let offset = await firstFrame(source);
  for (let length = READ_BYTES; offset < source.size;) {
    const bytes = await source.read(offset, length);
    const isLast = offset + length >= source.size;
    const frames = wholeFrames(bytes, isLast);
    for (let first = 0; first < frames.length; first += BATCH_FRAMES)
      yield { packets: frames.slice(first, first + BATCH_FRAMES) };
    for (const frame of frames) offset += frame.length;
    if (isLast && offset === source.size - ID3V1_BYTES && isTag(bytes, bytes.length - ID3V1_BYTES)) return;
    if (frames.length > 0) continue;
    if (isLast || (length *= 2) > MAX_FRAME_BYTES)
      throw damagedAudio(source, `the FLAC frame at byte ${offset} is not whole`);
  }
}

async function firstFrame(source: ByteSource): Promise<number> {
  for (let at = 4; at + 4 <= source.size;) {
    const [kind, high, middle, low] = await source.read(at, 4);
    at += 4 + ((high << 16) | (middle << 8) | low);
    if (kind & 0x80 && at <= source.size) return at;
  }
  throw damagedAudio(source, 'its FLAC header is not whole');
}

function wholeFrames(bytes: Uint8Array, isLast: boolean): Uint8Array[] {
  const frames: Uint8Array[] = [];
  const stop = bytes.length - (isLast ? 0 : MAX_HEADER_BYTES);
  for (let start = 0, end = 0, crc = 0; end < stop;) {
    crc = (crc << 8) ^ CRC16[(crc >>> 24) ^ bytes[end++]];
    if (crc !== 0) continue;
    const isFinal = isLast && (end === stop || (end === stop - ID3V1_BYTES && isTag(bytes, end)));
    if (isFinal || isHeader(bytes, end)) frames.push(bytes.subarray(start, (start = end)));
  }
  return frames;
}

function isTag(bytes: Uint8Array, at: number): boolean {
  return asciiAt(bytes, at, 3) === 'TAG';
}

/** The sync code, the codes of the block size and rate, a number coded as in UTF-8, what those codes defer, and a CRC. */
function isHeader(bytes: Uint8Array, at: number): boolean {
  if (bytes[at] !== 0xff || (bytes[at + 1] & 0xfe) !== 0xf8) return false;
  const [size, rate] = [bytes[at + 2] >> 4, bytes[at + 2] & 15];
  const number = Math.max(1, Math.clz32(~(bytes[at + 4] << 24)));
  const deferred = (size === 6 || size === 7 ? size - 5 : 0) + (rate === 12 ? 1 : rate > 12 ? 2 : 0);
  return crcOf(CRC8, bytes.subarray(at, at + 5 + number + deferred)) === 0;
}
