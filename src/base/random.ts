/**
 * A random stream fixed by a seed, a purpose and any counters, such as the epoch and the fill.
 * No stream depends on how much of another was used, so a run can be re-entered anywhere.
 */
export class Random {
  #key: number;
  #counter = 0;

  constructor(seed: number, purpose: string, ...counters: number[]) {
    this.#key = mix(seed);
    for (let i = 0; i < purpose.length; i++) this.#absorb(purpose.charCodeAt(i));
    for (const counter of counters) this.#absorb(counter);
  }

  /** Passes over this many draws. */
  skip(draws: number): this {
    this.#counter += draws;
    return this;
  }

  /** Uniform on [0, 1), with 32 bits. */
  uniform(): number {
    return mix(mix(this.#counter++) ^ this.#key) / 2 ** 32;
  }

  /** Uniform, and within `reach` of `middle`. */
  around(middle: number, reach: number): number {
    return middle + reach * (2 * this.uniform() - 1);
  }

  fillUniform(values: Float32Array, low: number, high: number): void {
    for (let i = 0; i < values.length; i++) values[i] = low + (high - low) * this.uniform();
  }

  /** A whole number from 0 to `bound` − 1. */
  below(bound: number): number {
    return Math.floor(this.uniform() * bound);
  }

  /** The numbers 0 to `length` − 1 in random order. */
  permutation(length: number): Int32Array {
    const order = new Int32Array(length);
    for (let i = 0; i < length; i++) {
      const j = this.below(i + 1);
      order[i] = order[j];
      order[j] = i;
    }
    return order;
  }

  #absorb(word: number): void {
    this.#key = mix(this.#key + 0x9e3779b9 + mix(word));
  }
}

/** MurmurHash3's finaliser: a one-to-one map of 32-bit words in which every bit moves every other. */
export function mix(word: number): number {
  let x = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  x = Math.imul(x ^ (x >>> 13), 0xc2b2ae35);
  return (x ^ (x >>> 16)) >>> 0;
}
