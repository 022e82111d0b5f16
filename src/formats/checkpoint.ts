// A checkpoint's container: a signature, a JSON header, blocks of float32 values, and a CRC-32 of it all.
// The header and each block follow their length in bytes. Numbers are little-endian.
import type { ByteSink, ByteSource } from '../base/bytes.ts';
import { UserError } from '../base/errors.ts';
import { bytesOf, readExactly, viewOf } from './byte-reader.ts';
import { updateCrc } from './crc.ts';

const SIGNATURE = new TextEncoder().encode('NERV STUDIO CHECKPOINT\n');
const WORD = 4;
const BLOCK_BYTES = 1 << 22;

/** Only one block need be in memory at a time. */
export async function writeCheckpoint(
  sink: ByteSink,
  header: object,
  blocks: Iterable<Float32Array> | AsyncIterable<Float32Array>,
): Promise<void> {
  let crc = 0;
  const write = (bytes: Uint8Array): Promise<void> => {
    crc = updateCrc(crc, bytes);
    return sink.write(bytes);
  };
  const writeCounted = async (bytes: Uint8Array): Promise<void> => {
    await write(wordOf(bytes.length));
    await write(bytes);
  };
  await write(SIGNATURE);
  await writeCounted(new TextEncoder().encode(JSON.stringify(header)));
  for await (const block of blocks) await writeCounted(bytesOf(block));
  await sink.write(wordOf(crc));
}

/** Whether these first bytes are a checkpoint's, however few they are. */
export function startsAsCheckpoint(head: Uint8Array): boolean {
  return head.subarray(0, SIGNATURE.length).every((byte, i) => byte === SIGNATURE[i]);
}

export interface CheckpointFile {
  readonly header: unknown;
  blocks(): AsyncGenerator<Float32Array, void>;
}

/** Checks the whole file first. Undefined if it is damaged. */
export async function openCheckpoint(source: ByteSource): Promise<CheckpointFile | undefined> {
  const end = source.size - WORD;
  if (end < SIGNATURE.length + WORD) return undefined;
  let crc = 0;
  for (let at = 0; at < end; at += BLOCK_BYTES) {
    crc = updateCrc(crc, await readExactly(source, at, Math.min(BLOCK_BYTES, end - at)));
  }
  if (crc >>> 0 !== (await wordAt(source, end))) return undefined;

  const counted = async (at: number): Promise<Uint8Array> => {
    const length = await wordAt(source, at);
    if (at + WORD + length > end) throw new UserError(`${source.name} is not a checkpoint. Remove it.`);
    return readExactly(source, at + WORD, length);
  };
  const header = await counted(SIGNATURE.length);
  return {
    header: JSON.parse(new TextDecoder().decode(header)),
    async *blocks() {
      for (let at = SIGNATURE.length + WORD + header.length; at < end;) {
        const bytes = await counted(at);
        at += WORD + bytes.length;
        // Bytes that are part of a larger buffer need not be aligned, and are not ours to give away.
        const isWhole = bytes.length === bytes.buffer.byteLength;
        yield new Float32Array((isWhole ? bytes : new Uint8Array(bytes)).buffer);
      }
    },
  };
}

function wordOf(value: number): Uint8Array {
  return bytesOf(Uint32Array.of(value));
}

async function wordAt(source: ByteSource, at: number): Promise<number> {
  return viewOf(await readExactly(source, at, WORD)).getUint32(0, true);
}
