import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { blocksOf, type ByteSource } from '../base/bytes.ts';
import { damagedGzip } from '../formats/gzip.ts';

const BLOCK_BYTES = 1 << 18;

/** Four times as quick as the JavaScript that browsers get, and on another thread. */
export async function* gunzipByZlib(source: ByteSource): AsyncGenerator<Uint8Array, void> {
  const stream = createGunzip({ chunkSize: BLOCK_BYTES });
  try {
    // A failure of the pipeline also ends the reading of its last stream.
    yield* pipeline(blocksOf(source, BLOCK_BYTES), stream, () => {});
  } catch (error) {
    throw isZlibError(error) ? damagedGzip(source) : error;
  }
  // zlib stops without a word at zeros after a member, whatever comes after them.
  if (stream.bytesWritten < source.size) throw damagedGzip(source);
}

function isZlibError(error: unknown): boolean {
  return String((error as NodeJS.ErrnoException).code).startsWith('Z_');
}
