import { type ByteSink, type ByteSource, memorySource } from '../../base/bytes.ts';
import type { FileHost, ScratchFile } from '../../base/host.ts';
import { withRoom } from '../../base/room.ts';

/** Labels and small corpora fit in this, and then cost no reads while training. */
const MEMORY_BYTES = 48 << 20;
const WRITE_BYTES = 1 << 20;

/** Temporary storage: memory up to a budget that its spools share, and scratch files beyond it. */
export class Scratch {
  #host: FileHost;
  #files: ScratchFile[] = [];
  #free = MEMORY_BYTES;

  constructor(host: FileHost) {
    this.#host = host;
  }

  /** Takes memory from the budget if there is enough. A negative amount gives it back. */
  reserve(bytes: number): boolean {
    if (bytes > this.#free) return false;
    this.#free -= bytes;
    return true;
  }

  async createFile(): Promise<ScratchFile> {
    const file = await this.#host.scratch();
    this.#files.push(file);
    return file;
  }

  /** Keeps the blocks, to be read anywhere. */
  async store(name: string, blocks: AsyncIterable<Uint8Array>): Promise<ByteSource> {
    const spool = new Spool(this);
    for await (const bytes of blocks) await spool.write(bytes);
    return spool.finish(name);
  }

  async close(): Promise<void> {
    await Promise.all(this.#files.splice(0).map((file) => file.remove()));
  }
}

/** Bytes that are written once, in order, and then read anywhere. */
export class Spool implements ByteSink {
  size = 0;
  #scratch: Scratch;
  #file?: ScratchFile;
  #buffer = new Uint8Array(0);
  #buffered = 0;

  constructor(scratch: Scratch) {
    this.#scratch = scratch;
  }

  /** One call must settle before the next is made. */
  async write(bytes: Uint8Array): Promise<void> {
    if (!this.#file && !this.#scratch.reserve(bytes.length)) {
      this.#file = await this.#scratch.createFile();
      await this.#flush(this.#file);
      this.#buffer = new Uint8Array(0);
      this.#scratch.reserve(-this.size);
    }
    this.#buffer = withRoom(this.#buffer, this.#buffered + bytes.length);
    this.#buffer.set(bytes, this.#buffered);
    this.#buffered += bytes.length;
    this.size += bytes.length;
    if (this.#file && this.#buffered >= WRITE_BYTES) await this.#flush(this.#file);
  }

  async finish(name: string): Promise<ByteSource> {
    if (this.#file) await this.#flush(this.#file);
    const bytes = this.#buffer.slice(0, this.#buffered);
    this.#buffer = new Uint8Array(0);
    return this.#file ? this.#file.finish(name) : memorySource(name, bytes);
  }

  async #flush(file: ScratchFile): Promise<void> {
    await file.write(this.#buffer.subarray(0, this.#buffered));
    this.#buffered = 0;
  }
}
