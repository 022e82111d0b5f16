import type { ByteSource } from '../base/bytes.ts';
import { UserError } from '../base/errors.ts';

const MIN_WINDOW = 4096;
const MAX_WINDOW = 1 << 20;
/** Reading across a gap this small is cheaper than another call. */
export const SMALL_GAP = 1 << 16;
/** The most that one `parse` may hold in memory. */
const MAX_VALUE_BYTES = 1 << 29;

/** Unwinds a parser that has run off the window. It is made once, since a stack trace costs microseconds. */
const OFF_WINDOW = new Error('A ByteReader was read outside parse()');

/**
 * A window on a source, so that parsers can be plain synchronous functions:
 * `parse` runs one, and runs it again on a larger window if it needs more bytes.
 */
export class ByteReader {
  bytes: Uint8Array = new Uint8Array(0);
  view = viewOf(this.bytes);
  /** The place in `bytes`. It may lie beyond them after a skip. */
  at = 0;
  readonly source: ByteSource;
  #base = 0;
  #window = MIN_WINDOW;
  #wantedEnd = 0;

  constructor(source: ByteSource) {
    this.source = source;
  }

  get position(): number {
    return this.#base + this.at;
  }

  set position(position: number) {
    if (position < this.#base) this.#show(position, new Uint8Array(0));
    this.at = position - this.#base;
  }

  /** `read` may be run several times, so it must have no effect but on this reader. */
  async parse<T>(read: (reader: ByteReader) => T): Promise<T> {
    const start = this.position;
    for (;;) {
      try {
        return read(this);
      } catch (error) {
        if (error !== OFF_WINDOW) throw error;
      }
      await this.#load(start);
    }
  }

  /** Refuses, before anything is allocated for them, `length` bytes that the file does not have. */
  claim(length: number): void {
    const left = Math.max(0, this.source.size - this.position);
    if (length > left) {
      throw new UserError(
        `the file ends early (bytes needed here: ${length}, left: ${left}). It is truncated or damaged: copy or make it again.`,
      );
    }
  }

  /** Makes sure that `bytes` holds `length` more. */
  need(length: number): void {
    if (this.at + length <= this.bytes.length) return;
    this.claim(length);
    this.#wantedEnd = this.position + length;
    throw OFF_WINDOW;
  }

  skip(length: number): void {
    this.claim(length);
    this.at += length;
  }

  /** The next `length` bytes, as a view. */
  take(length: number): Uint8Array {
    this.need(length);
    return this.bytes.subarray(this.at, (this.at += length));
  }

  /** The byte that lies `ahead`, or −1 past the end of the file. */
  peek(ahead = 0): number {
    if (this.position + ahead >= this.source.size) return -1;
    this.need(ahead + 1);
    return this.bytes[this.at + ahead];
  }

  int32(): number {
    this.need(4);
    return this.view.getInt32((this.at += 4) - 4, true);
  }

  float32(): number {
    this.need(4);
    return this.view.getFloat32((this.at += 4) - 4, true);
  }

  float64(): number {
    this.need(8);
    return this.view.getFloat64((this.at += 8) - 8, true);
  }

  /** The bytes before the next `byte`, which is passed over; nothing if the file has no more of them. */
  takeUntil(byte: number): Uint8Array | undefined {
    const end = this.bytes.indexOf(byte, this.at);
    if (end >= 0) return this.take(end + 1 - this.at).subarray(0, -1);
    this.peek(Math.max(0, this.bytes.length - this.at));
    return undefined;
  }

  async #load(start: number): Promise<void> {
    const wanted = this.#wantedEnd - start;
    if (wanted > MAX_VALUE_BYTES)
      throw new UserError('one value is larger than the limit of 512 MB. Split it.');
    // Windows grow while reading goes straight on, and start small after a jump.
    const straight = start - (this.#base + this.bytes.length) < SMALL_GAP;
    this.#window = straight ? Math.min(MAX_WINDOW, 2 * this.#window) : MIN_WINDOW;
    const length = Math.min(Math.max(this.#window, 2 * wanted), MAX_VALUE_BYTES, this.source.size - start);
    this.#show(start, await readExactly(this.source, start, length));
  }

  #show(base: number, bytes: Uint8Array): void {
    this.#base = base;
    this.at = 0;
    this.bytes = bytes;
    this.view = viewOf(bytes);
  }
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

export function bytesOf(values: ArrayBufferView): Uint8Array {
  return new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
}

export function bitsOf({ buffer, byteOffset, length }: Float32Array): Int32Array {
  return new Int32Array(buffer, byteOffset, length);
}

/** Reads a range that lay inside the source when it was opened. */
export async function readExactly(source: ByteSource, offset: number, length: number): Promise<Uint8Array> {
  const bytes = await source.read(offset, length);
  if (bytes.length < length)
    throw new UserError(`${source.name} has shrunk since it was opened. Start again.`);
  return bytes;
}

/** Puts the place before the message of a `UserError`. Any other error is given back as it is. */
export function placed(error: unknown, place: string): unknown {
  return error instanceof UserError ? new UserError(`${place}: ${error.message}`) : error;
}
