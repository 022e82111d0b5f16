import CRC32 from 'crc-32';

/** Gzip's and zip's checksum, as a signed word. It starts from 0, and goes on from that of the bytes before. */
export function updateCrc(crc: number, bytes: Uint8Array): number {
  return CRC32.buf(bytes, crc);
}
