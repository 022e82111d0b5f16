import { bytesOf } from '../byte-reader.ts';
import { toInt16 } from './recording.ts';

export const WAV_HEADER_BYTES = 44;

/** One channel of 16 bits, from samples on that scale. Those beyond it are clipped. */
export function encodeWav(samples: Float32Array, sampleRate: number): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(WAV_HEADER_BYTES + 2 * samples.length);
  const view = new DataView(bytes.buffer);
  bytes.set(new TextEncoder().encode('RIFF....WAVEfmt ....................data'));
  view.setUint32(4, bytes.length - 8, true);
  view.setUint32(16, 16, true); // The length of the format.
  view.setUint16(20, 1, true); // Whole numbers.
  view.setUint16(22, 1, true); // Channels.
  view.setUint32(24, sampleRate, true);
  view.setUint32(28, 2 * sampleRate, true); // Bytes a second.
  view.setUint16(32, 2, true); // Bytes a sample.
  view.setUint16(34, 16, true); // Bits a sample.
  view.setUint32(40, 2 * samples.length, true);
  bytes.set(bytesOf(toInt16(samples)), WAV_HEADER_BYTES);
  return bytes;
}
