// Every read of a `File` is a trip to the browser's process, however few its bytes, and shuffled
// utterances need a read each. So a file that is read again and again is kept in memory, if it fits.
import type { ByteSource } from '../../base/bytes.ts';
import { UserError } from '../../base/errors.ts';
import { yieldIfBusy } from './turn.ts';

const MEMORY_BYTES = 128 << 20;
/** A trip takes 0.4 ms, and so does copying this much. */
const TRIP_BYTES = 1 << 17;

export class FileReads {
  #free = MEMORY_BYTES;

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
      return whole?.subarray(offset, offset + length) ?? readBlob(name, file.slice(offset, offset + length));
    };
    return { name, size: file.size, read };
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
  throw new UserError(`${name} has changed or moved since it was added. Remove it, and add it again.`);
}
