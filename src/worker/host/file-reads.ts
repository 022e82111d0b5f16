// Every read of a `File` is a trip to the browser's process, however few its bytes. So a file that is read again
// and again, as shuffled utterances are, is kept in memory if it fits, and one that is read through is read ahead.
import type { ByteSource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import { yieldIfBusy } from './turn.ts';

const MEMORY_BYTES = 128 << 20;
/** A trip takes 0.4 ms, and so does copying this much. */
const TRIP_BYTES = 1 << 17;
/** Reads of this size take half the time of those of a megabyte. */
const MOST_AHEAD_BYTES = 8 << 20;

export class FileReads {
  #free = MEMORY_BYTES;
  /** One for all the files, of which thousands may be open. */
  #last?: { readonly file: File; readonly start: number; readonly bytes: Uint8Array };

  async open(name: string, given: File | FileSystemFileHandle): Promise<ByteSource> {
    const file = given instanceof File ? given : await given.getFile().catch(() => unreadable(name));
    let whole: Uint8Array | undefined;
    let spent = 0;
    const read: ByteSource['read'] = async (offset, length) => {
      await yieldIfBusy();
      spent += TRIP_BYTES;
      if (!whole && spent >= file.size && file.size <= this.#free) {
        whole = readBlob(name, file);
        this.#free -= file.size;
      }
      return whole?.subarray(offset, offset + length) ?? this.#readAhead(name, file, offset, length);
    };
    return { name, size: file.size, read };
  }

  /** While each read goes on from the last, each trip brings twice as much. */
  #readAhead(name: string, file: File, offset: number, length: number): Uint8Array {
    const last = this.#last?.file === file && offset >= this.#last.start ? this.#last : undefined;
    const [at, held] = last ? [offset - last.start, last.bytes.length] : [Infinity, 0];
    if (at + length <= held) return last!.bytes.subarray(at, at + length);
    const ahead = at <= held ? Math.min(2 * held, MOST_AHEAD_BYTES) : 0;
    const bytes = readBlob(name, file.slice(offset, offset + Math.max(length, ahead)));
    this.#last = length <= MOST_AHEAD_BYTES ? { file, start: offset, bytes } : undefined;
    return bytes.subarray(0, length);
  }
}

/** For a file that is read on its own. */
export function sourceOf(file: File): Promise<ByteSource> {
  return new FileReads().open(file.name, file);
}

/** Synchronous: wasm training gives the event loop too few turns to serve hundreds of reads a second. */
function readBlob(name: string, blob: Blob): Uint8Array {
  try {
    return new Uint8Array(new FileReaderSync().readAsArrayBuffer(blob));
  } catch {
    return unreadable(name);
  }
}

function unreadable(name: string): never {
  throw new UserError(`${name} has changed or moved since it was added. Press “Check again”.`);
}
