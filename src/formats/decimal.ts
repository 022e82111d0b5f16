/** Float32 values to ASCII and back, on bytes: a large model is tens of millions of numbers. */
import { parseExactly } from './decimal-exact.ts';

/** The most that `writeFloats` takes for one value, as in `-1.17549435e-38 `. */
export const MAX_FLOAT_BYTES = 16;
/** A longer word is not a number. C's `%f` of the largest double takes 316 bytes. */
export const MAX_NUMBER_BYTES = 512;

const SPACE = 0x20;
const PLUS = 0x2b;
const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;
const LOWER_E = 0x65;
const UPPER_E = 0x45;

/** Nine significant digits tell any two float32 values apart. */
const DIGITS = 9;
const MAX_POWER = 64;
const POWERS = Float64Array.from({ length: 2 * MAX_POWER + 1 }, (_, i) => Number(`1e${i - MAX_POWER}`));

/** C's `isspace`. */
export function isSpace(byte: number): boolean {
  return byte === SPACE || (byte >= 0x09 && byte <= 0x0d);
}

/**
 * Writes each value in the manner of C's `%.9g`, with a space after it, and returns the position reached.
 * `out` needs `MAX_FLOAT_BYTES` of room a value. Reading gives the same bits, except that every NaN is `nan`.
 */
export function writeFloats(out: Uint8Array, start: number, values: Float32Array): number {
  if (start + values.length * MAX_FLOAT_BYTES > out.length) throw new RangeError('No room for the values');
  const words = new Int32Array(values.buffer, values.byteOffset, values.length);
  let at = start;
  for (let i = 0; i < values.length; i++) {
    const size = Math.abs(values[i]);
    if (Number.isNaN(size)) {
      at = writeAscii(out, at, 'nan ');
      continue;
    }
    // The sign of a weight is a coin toss, so a branch on it would be mispredicted half the time.
    out[at] = MINUS;
    at += words[i] >>> 31;
    if (size === 0 || size === Infinity) {
      at = writeAscii(out, at, size === 0 ? '0 ' : 'inf ');
      continue;
    }
    // 1233 / 4096 is log10(2). The guess is right or one too high; only subnormals enter the loop.
    let exponent = ((((words[i] >>> 23) & 0xff) - 126) * 1233) >> 12;
    exponent -= +(size < POWERS[MAX_POWER + exponent]);
    while (size < POWERS[MAX_POWER + exponent]) exponent--;
    // Adding 2^52 rounds to a whole number, ties to even.
    let digits = (size * POWERS[MAX_POWER + DIGITS - 1 - exponent] + 2 ** 52 - 2 ** 52) | 0;
    if (digits === 1e9) {
      digits = 1e8;
      exponent++;
    }
    at = writeDecimal(out, at, digits, exponent);
    out[at++] = SPACE;
  }
  return at;
}

function writeAscii(out: Uint8Array, at: number, text: string): number {
  for (let i = 0; i < text.length; i++) out[at + i] = text.charCodeAt(i);
  return at + text.length;
}

/** Lays out nine `digits`, of which the first stands for 10 to the `exponent`. */
function writeDecimal(out: Uint8Array, start: number, digits: number, exponent: number): number {
  if (exponent >= 0 && exponent < DIGITS) return writePointed(out, start, digits, exponent + 1);
  if (exponent < 0 && exponent >= -4) {
    out[start] = out[start + 2] = out[start + 3] = out[start + 4] = ZERO;
    out[start + 1] = POINT;
    return writeDigits(out, start + 1 - exponent, digits);
  }
  const at = writePointed(out, start, digits, 1);
  out[at] = LOWER_E;
  out[at + 1] = exponent < 0 ? MINUS : PLUS;
  out[at + 2] = ZERO + ((Math.abs(exponent) / 10) | 0);
  out[at + 3] = ZERO + (Math.abs(exponent) % 10);
  return at + 4;
}

/** Puts the point after `whole` digits, unless only zeros would follow it. */
function writePointed(out: Uint8Array, start: number, digits: number, whole: number): number {
  const end = writeDigits(out, start + 1, digits);
  const point = start + whole;
  for (let at = start; at < point; at++) out[at] = out[at + 1];
  out[point] = POINT;
  return end > point + 1 ? end : point;
}

/** Writes all nine digits and returns the position after the last that is not zero. */
function writeDigits(out: Uint8Array, start: number, digits: number): number {
  const high = (digits / 1e6) | 0;
  const upper = (digits / 1e3) | 0;
  writeTriple(out, start, high);
  writeTriple(out, start + 3, upper - high * 1e3);
  writeTriple(out, start + 6, digits - upper * 1e3);
  let end = start + DIGITS;
  while (out[end - 1] === ZERO) end--;
  return end;
}

const TRIPLES = Int32Array.from({ length: 1000 }, (_, n) => {
  const [hundreds, tens, ones] = [Math.floor(n / 100), Math.floor(n / 10) % 10, n % 10];
  return (ZERO + hundreds) | ((ZERO + tens) << 8) | ((ZERO + ones) << 16);
});

function writeTriple(out: Uint8Array, at: number, triple: number): void {
  const packed = TRIPLES[triple];
  out[at] = packed;
  out[at + 1] = packed >> 8;
  out[at + 2] = packed >> 16;
}

export interface FloatsRead {
  readonly count: number;
  /** The start of the first word that was not read, or the end of the range. */
  readonly next: number;
}

/** Far more than the rounding errors of the double arithmetic below, far less than a float32's spacing. */
const MARGIN = 2 ** -44;
const MAX_QUICK_DIGITS = 50;

/**
 * Reads the numbers between `start` and `end` into `out`, until it is full or a word is not a number.
 * Words are separated by white space and spelled in any way that C's `scanf` takes. Each gives the nearest float32.
 */
export function readFloats(bytes: Uint8Array, start: number, end: number, out: Float32Array): FloatsRead {
  let at = start;
  for (let count = 0; ; count++) {
    while (at < end && isSpace(bytes[at])) at++;
    if (at >= end || count === out.length) return { count, next: at };

    const word = at;
    const negative = +(bytes[at] === MINUS);
    at += negative;
    let mantissa = 0;
    let digit = 0;
    for (; at < end && (digit = bytes[at] - ZERO) >>> 0 < 10; at++) mantissa = mantissa * 10 + digit;
    let digits = at - word - negative;
    let power = 0;
    if (at < end && bytes[at] === POINT) {
      const fraction = ++at;
      for (; at < end && (digit = bytes[at] - ZERO) >>> 0 < 10; at++) mantissa = mantissa * 10 + digit;
      digits += at - fraction;
      power = fraction - at;
    }
    if (at + 1 < end && (bytes[at] === LOWER_E || bytes[at] === UPPER_E)) {
      const sign = bytes[at + 1];
      const first = at + (sign === MINUS || sign === PLUS ? 2 : 1);
      const stop = Math.min(end, first + 3);
      let exponent = 0;
      let last = first;
      for (; last < stop && (digit = bytes[last] - ZERO) >>> 0 < 10; last++) exponent = exponent * 10 + digit;
      if (last > first) at = last;
      power += sign === MINUS ? 0 - exponent : exponent;
    }

    const isPlain = digits > 0 && digits <= MAX_QUICK_DIGITS && (at === end || isSpace(bytes[at]));
    if (isPlain && Math.abs(power) <= MAX_POWER) {
      const estimate = (1 - 2 * negative) * mantissa * POWERS[MAX_POWER + power];
      out[count] = estimate;
      if (Math.fround(estimate * (1 - MARGIN)) === Math.fround(estimate * (1 + MARGIN))) continue;
    }

    while (at < end && at - word <= MAX_NUMBER_BYTES && !isSpace(bytes[at])) at++;
    const value = at - word <= MAX_NUMBER_BYTES ? parseExactly(bytes.subarray(word, at)) : undefined;
    if (value === undefined) return { count, next: word };
    out[count] = value;
  }
}
