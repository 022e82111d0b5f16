// Hashes that tell whether data is the same. They guard against accidents, not against an adversary.
import { mix } from './random.ts';

const WORD = 2 ** 32;

/** A 53-bit hash of the values' bits, which goes on from an earlier one. It takes about a nanosecond a value. */
export function digest(values: Float32Array | Int32Array | Float64Array, before = 0): number {
  const words = new Int32Array(values.buffer, values.byteOffset, values.byteLength / 4);
  let a = (before % WORD) ^ 0x243f6a88;
  let b = (Math.floor(before / WORD) + Math.imul(words.length, 0x9e3779b1)) | 0;
  // Each step maps the two halves of the state one to one, so a single changed word always changes them.
  for (let i = 0; i < words.length; i += 2) {
    const x = Math.imul(a ^ words[i], 0x85ebca6b);
    const y = Math.imul(b ^ (i + 1 < words.length ? words[i + 1] : 0), 0xc2b2ae35);
    a = ((x ^ (x >>> 15)) + y) | 0;
    b = y ^ (y >>> 13) ^ ((a << 11) | (a >>> 21));
  }
  const low = mix(a ^ mix(b));
  return (mix(b + low) >>> 11) * WORD + low;
}

export function digestOfText(text: string, before = 0): number {
  return digest(Int32Array.from(new TextEncoder().encode(text)), before);
}
