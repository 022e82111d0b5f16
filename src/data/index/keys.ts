import { withRoom } from '../../base/room.ts';
import { MAX_CHARACTER_BYTES, writeUtf8 } from '../../formats/utf8.ts';

const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

/**
 * Numbers strings from 0 in the order that they come. They are kept as bytes: a `Map` would take several times
 * the memory, and each of its keys would keep alive the block of text that it was cut from.
 */
export class Keys {
  size = 0;
  #bytes = new Uint8Array(0);
  #starts = new Int32Array(1);
  /** An open hash table of key numbers plus one. */
  #slots = new Int32Array(16);

  /** The key's number, or −1. */
  find(key: string): number {
    return this.#slots[this.#slotOf(this.#starts[this.size], this.#stage(key))] - 1;
  }

  /** The key's number, which is new if the key is. */
  add(key: string): number {
    const end = this.#stage(key);
    const slot = this.#slotOf(this.#starts[this.size], end);
    if (this.#slots[slot]) return this.#slots[slot] - 1;
    this.#slots[slot] = ++this.size;
    this.#starts = withRoom(this.#starts, this.size + 1);
    this.#starts[this.size] = end;
    if (2 * this.size > this.#slots.length) this.#rehash();
    return this.size - 1;
  }

  *all(): Generator<string, void> {
    for (let number = 0; number < this.size; number++) yield this.get(number);
  }

  get(number: number): string {
    return decoder.decode(this.#bytes.subarray(this.#starts[number], this.#starts[number + 1]));
  }

  /** Writes a key after the last one, without adding it, and gives its end. */
  #stage(key: string): number {
    const start = this.#starts[this.size];
    this.#bytes = withRoom(this.#bytes, start + MAX_CHARACTER_BYTES * key.length);
    return writeUtf8(this.#bytes, start, key);
  }

  /** The slot that holds the key with these bytes, or the free one where it would go. */
  #slotOf(start: number, end: number): number {
    let hash = 0x811c9dc5;
    for (let i = start; i < end; i++) hash = Math.imul(hash ^ this.#bytes[i], 0x01000193);
    const mask = this.#slots.length - 1;
    let slot = (hash ^ (hash >>> 15)) & mask;
    while (this.#slots[slot] && !this.#equals(this.#slots[slot] - 1, start, end)) slot = (slot + 1) & mask;
    return slot;
  }

  #equals(number: number, start: number, end: number): boolean {
    let at = this.#starts[number];
    if (this.#starts[number + 1] - at !== end - start) return false;
    while (start < end) if (this.#bytes[at++] !== this.#bytes[start++]) return false;
    return true;
  }

  #rehash(): void {
    this.#slots = new Int32Array(2 * this.#slots.length);
    for (let n = 0; n < this.size; n++)
      this.#slots[this.#slotOf(this.#starts[n], this.#starts[n + 1])] = n + 1;
  }
}
