// The CRCs of FLAC and Ogg, which unlike zip's start at a byte's highest bit. Each is kept at the top of 32 bits.

export function crcTable(polynomial: number, bits: number): Int32Array {
  return Int32Array.from({ length: 256 }, (_, byte) => {
    let crc = byte << 24;
    for (let bit = 0; bit < 8; bit++) crc = (crc << 1) ^ (crc < 0 ? polynomial << (32 - bits) : 0);
    return crc;
  });
}

export function crcOf(table: Int32Array, bytes: Uint8Array, crc = 0): number {
  for (let i = 0; i < bytes.length; i++) crc = (crc << 8) ^ table[(crc >>> 24) ^ bytes[i]];
  return crc;
}
