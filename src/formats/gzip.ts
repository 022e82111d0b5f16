import type { ByteSource } from '../base/bytes.ts';
import { UserError } from '../base/errors.ts';
import type { FileHost } from '../base/host.ts';
import { readExactly, viewOf } from './byte-reader.ts';
import { updateCrc } from './crc.ts';
import { checkUnpacked } from './unpacking.ts';

const READ_BYTES = 1 << 18;
/** Deflate can make a thousand times as much of its input, so it is fed in small pieces. */
const PUSH_BYTES = 1 << 15;
const TRAILER_BYTES = 8;

export function isGzip(head: Uint8Array): boolean {
  return head[0] === 0x1f && head[1] === 0x8b && head[2] === 8;
}

/** The unpacked bytes of a gzip file, piece by piece. */
export async function* gunzip(
  source: ByteSource,
  host: Pick<FileHost, 'gunzip'> = {},
): AsyncGenerator<Uint8Array, void> {
  let [packed, unpacked] = [0, 0];
  const read: ByteSource['read'] = (offset, length) => {
    packed = Math.max(packed, Math.min(source.size, offset + length));
    return source.read(offset, length);
  };
  for await (const bytes of (host.gunzip ?? gunzipByFflate)({ name: source.name, size: source.size, read })) {
    checkUnpacked(source, packed, (unpacked += bytes.length));
    yield bytes;
  }
}

/** Unlike DecompressionStream, fflate reads gzip files that were joined end to end. It leaves their checksums to us. */
async function* gunzipByFflate(source: ByteSource): AsyncGenerator<Uint8Array, void> {
  let crc = 0;
  for await (const event of inflate(source)) {
    if (typeof event === 'number') {
      if (event < TRAILER_BYTES) throw damagedGzip(source);
      const trailer = await readExactly(source, event - TRAILER_BYTES, TRAILER_BYTES);
      if (viewOf(trailer).getInt32(0, true) !== crc) throw damagedGzip(source);
      crc = 0;
      continue;
    }
    crc = updateCrc(crc, event);
    yield event;
  }
}

/** Gives unpacked bytes, and after those of each member the offset at which it ends. */
async function* inflate(source: ByteSource): AsyncGenerator<Uint8Array | number, void> {
  const { Gunzip } = await import('fflate');
  const events: (Uint8Array | number)[] = [];
  const stream = new Gunzip((bytes) => events.push(bytes));
  stream.onmember = (offset) => events.push(offset);
  for (let offset = 0; offset < source.size; offset += READ_BYTES) {
    const block = await source.read(offset, READ_BYTES);
    for (let at = 0; at < block.length; at += PUSH_BYTES) {
      try {
        stream.push(block.subarray(at, at + PUSH_BYTES), offset + at + PUSH_BYTES >= source.size);
      } catch {
        throw damagedGzip(source);
      }
      yield* events.splice(0);
    }
  }
  yield source.size;
}

export function damagedGzip(source: ByteSource): UserError {
  return new UserError(`${source.name} is a truncated or damaged gzip file. Copy or make it again.`);
}
