// Walks the frames of an MP3 file. The decoder would pass over damage in silence, and all later times would shift.
import type { ByteSource } from '../../../base/bytes.ts';
import { viewOf } from '../../byte-reader.ts';
import { asciiAt } from '../../magic.ts';
import { damagedAudio } from '../recording.ts';
import { decodePackets, mp3Codec, type Packets } from './codecs.ts';
import type { Compressed } from './container.ts';

const READ_BYTES = 1 << 16;
const MAX_FRAME_BYTES = 1441;
const RATES = [44_100, 48_000, 32_000];
/** By the version's code: MPEG 2.5, none, 2 and 1. */
const RATE_DIVISORS = [4, NaN, 2, 1];
/** In kbit/s. A free bit rate gives frames no length, and is not read. */
const MPEG1_BIT_RATES = [NaN, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320];
const MPEG2_BIT_RATES = [NaN, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160];
/** The most delay and padding that a LAME tag can give. */
const MAX_GAP = 2 * 4095;
const TRAILER = /^(TAG|APETAGEX|LYRICSBEGIN|ID3|\0{4})/;

interface Frame {
  readonly sampleRate: number;
  readonly channels: number;
  readonly samples: number;
  readonly bytes: number;
}

export async function openMp3(source: ByteSource): Promise<Compressed> {
  const head = await source.read(0, READ_BYTES);
  // Some taggers pad beyond the length that they give.
  const start = head.findIndex((byte) => byte !== 0);
  const first = frameAt(head, start);
  if (!first) throw damagedAudio(source, 'it does not start with an MP3 frame');
  const codec = mp3Codec(first.sampleRate, first.channels);
  const least = framesPromised(head.subarray(start, start + first.bytes)) * first.samples - MAX_GAP;
  return { ...codec, decode: () => decodePackets(source, codec, framesOf(source, start), least) };
}

/** What a Xing or Info tag in the first frame says, or 0. */
function framesPromised(frame: Uint8Array): number {
  const at = asciiAt(frame, 0, 42).search(/Xing|Info/);
  return at >= 0 && frame[at + 7] & 1 ? viewOf(frame).getUint32(at + 8) : 0;
}

async function* framesOf(source: ByteSource, offset: number): AsyncGenerator<Packets, void> {
  while (offset < source.size) {
    const bytes = await source.read(offset, READ_BYTES);
    let end = 0;
    for (let frame; (frame = frameAt(bytes, end)) && end + frame.bytes <= bytes.length;) end += frame.bytes;
    if (end === 0) return checkTrailer(source, offset, bytes);
    yield { packets: [bytes.subarray(0, end)] };
    offset += end;
  }
}

/** Only tags and padding may follow the last frame, and no more frames after those. */
async function checkTrailer(source: ByteSource, offset: number, bytes: Uint8Array): Promise<void> {
  const startsRun = (_: number, at: number, all: Uint8Array): boolean => {
    for (let count = 0; count < 3; count++) at += frameAt(all, at)?.bytes ?? NaN;
    return !Number.isNaN(at);
  };
  const last = await source.read(Math.max(offset, source.size - 8 * MAX_FRAME_BYTES), READ_BYTES);
  if (!TRAILER.test(asciiAt(bytes, 0, 11)) || bytes.some(startsRun) || last.some(startsRun))
    throw damagedAudio(source, `its MP3 frames break off ${source.size - offset} bytes before its end`);
}

function frameAt(bytes: Uint8Array, at: number): Frame | undefined {
  if (bytes[at] !== 0xff || (bytes[at + 1] & 0xe6) !== 0xe2) return undefined;
  const [version, codes] = [(bytes[at + 1] >> 3) & 3, bytes[at + 2]];
  const sampleRate = RATES[(codes >> 2) & 3] / RATE_DIVISORS[version];
  const [samples, bitRates] = version === 3 ? [1152, MPEG1_BIT_RATES] : [576, MPEG2_BIT_RATES];
  const length = Math.floor((125 * samples * bitRates[codes >> 4]) / sampleRate) + ((codes >> 1) & 1);
  return length
    ? { sampleRate, channels: bytes[at + 3] >> 6 === 3 ? 1 : 2, samples, bytes: length }
    : undefined;
}
