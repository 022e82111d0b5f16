import type { ByteSource } from '../../base/bytes.ts';
import { viewOf } from '../byte-reader.ts';
import { asciiAt } from '../magic.ts';
import {
  checkedRecording,
  damagedAudio,
  isEncoding,
  type Recording,
  type SampleLayout,
  unreadableAudio,
} from './recording.ts';

const MAX_CHUNKS = 1000;
/** Holds the chunks before the samples in nearly every file, so that one read is enough. */
const HEAD_BYTES = 512;
const LONGEST_FORMAT_CHUNK = 48;
const EXTENSIBLE = 0xfffe;
const USUAL_CHUNK = /^(data|fmt |fact|LIST|JUNK|PEAK|bext|iXML|cue |id3 )/i;

export function isWav(head: Uint8Array): boolean {
  return ['RIFF', 'RIFX', 'RF64', 'BW64'].includes(asciiAt(head, 0, 4)) && asciiAt(head, 8, 4) === 'WAVE';
}

export async function readWavHeader(source: ByteSource, head: Uint8Array): Promise<Recording> {
  const littleEndian = asciiAt(head, 0, 4) !== 'RIFX';
  let format: Omit<SampleLayout, 'offset'> | undefined;
  let longSize = 0;
  let data: { readonly offset: number; readonly bytes?: number } | undefined;
  const from = async (at: number): Promise<Uint8Array> =>
    at + LONGEST_FORMAT_CHUNK <= head.length ? head.subarray(at) : source.read(at, HEAD_BYTES);
  for (let at = 12, chunks = 0; at + 8 <= source.size && chunks < MAX_CHUNKS; chunks++) {
    const chunk = await from(at);
    const view = viewOf(chunk);
    const id = asciiAt(chunk, 0, 4);
    const size = view.getUint32(4, littleEndian);
    if (id === 'fmt ' && chunk.length >= 24) format = readFormat(source, view, littleEndian);
    if (id === 'ds64' && chunk.length >= 24) longSize = Number(view.getBigInt64(16, true));
    if (id === 'data') {
      const isEmpty = size === 0 && USUAL_CHUNK.test(asciiAt(chunk, 8, 4));
      const known = isEmpty || !isUnknown(size, at + 8, source.size, viewOf(head).getUint32(4, littleEndian));
      data = { offset: at + 8, bytes: longSize > 0 ? longSize : known ? size : undefined };
    }
    if (format && data) return checkedRecording(source, { ...format, offset: data.offset }, data.bytes);
    at += 8 + size;
    // A byte should follow a chunk of odd length, but some writers leave it out.
    if (size % 2 && at < source.size && !USUAL_CHUNK.test(asciiAt(await from(at), 0, 4))) at++;
  }
  throw damagedAudio(source, `there is no chunk ${data ? 'that gives the format' : 'of samples'}`);
}

/** Whether the size of the samples at `offset` is not their length, so that they run to the end of the file. */
function isUnknown(size: number, offset: number, fileSize: number, riffSize: number): boolean {
  // A program that writes to a pipe puts 0, or a number near 2³¹ or 2³².
  const isPlaceholder = size === 0 || Math.min(Math.abs(size - 2 ** 31), 2 ** 32 - size) <= 0x10000;
  // Others put the size of the file. Where the two sizes agree with each other, it is the file that was cut.
  const countsHeader = (size === fileSize || size === fileSize - 8) && riffSize + 8 < offset + size;
  const hasWrapped = fileSize - offset >= 2 ** 32;
  return isPlaceholder || countsHeader || hasWrapped;
}

function readFormat(
  source: ByteSource,
  chunk: DataView,
  littleEndian: boolean,
): Omit<SampleLayout, 'offset'> {
  let tag = chunk.getUint16(8, littleEndian);
  if (tag === EXTENSIBLE && chunk.byteLength >= 34) tag = chunk.getUint16(32, littleEndian);
  const channels = chunk.getUint16(10, littleEndian);
  // Samples of 12 or 20 bits lie at the top of whole bytes.
  const bits = 8 * Math.ceil(chunk.getUint16(22, littleEndian) / 8);
  const names: Record<number, string> = { 1: `${bits}-bit`, 3: `${bits}-bit float`, 6: 'A-law', 7: 'µ-law' };
  const encoding = names[tag] ?? `WAV coding ${tag} (compressed)`;
  if (!isEncoding(encoding)) throw unreadableAudio(source, encoding);
  if (chunk.getUint16(20, littleEndian) !== (channels * bits) / 8) {
    throw damagedAudio(source, `the header's block size does not fit ${channels} channels of ${bits} bits`);
  }
  return { sampleRate: chunk.getUint32(12, littleEndian), channels, encoding, littleEndian };
}
