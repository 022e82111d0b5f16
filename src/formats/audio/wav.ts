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

export function isWav(head: Uint8Array): boolean {
  return ['RIFF', 'RIFX', 'RF64'].includes(asciiAt(head, 0, 4)) && asciiAt(head, 8, 4) === 'WAVE';
}

export async function readWavHeader(source: ByteSource, head: Uint8Array): Promise<Recording> {
  const littleEndian = asciiAt(head, 0, 4) !== 'RIFX';
  let format: Omit<SampleLayout, 'offset'> | undefined;
  let longSize: number | undefined;
  for (let at = 12, chunks = 0; at + 8 <= source.size && chunks < MAX_CHUNKS; chunks++) {
    const inHead = at + LONGEST_FORMAT_CHUNK <= head.length;
    const chunk = inHead ? head.subarray(at) : await source.read(at, HEAD_BYTES);
    const view = viewOf(chunk);
    const id = asciiAt(chunk, 0, 4);
    const size = view.getUint32(4, littleEndian);
    if (id === 'fmt ' && chunk.length >= 24) format = readFormat(source, view, littleEndian);
    if (id === 'ds64' && chunk.length >= 24) longSize = Number(view.getBigUint64(16, true));
    if (id === 'data') {
      if (!format) throw damagedAudio(source, 'no format chunk comes before the samples');
      const bytes = longSize ?? (isPlaceholder(size, source.size) ? undefined : size);
      return checkedRecording(source, { ...format, offset: at + 8 }, bytes);
    }
    at += 8 + size + (size % 2);
  }
  throw damagedAudio(source, 'there is no chunk of samples');
}

/** A program that writes to a pipe cannot know the length, and puts 0 or a number near 2³¹ or 2³². */
function isPlaceholder(size: number, fileSize: number): boolean {
  const nearLimit = Math.min(Math.abs(size - 2 ** 31), 2 ** 32 - size) <= 0x2000;
  return size === 0 || (nearLimit && size > fileSize);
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
