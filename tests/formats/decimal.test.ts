import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { MAX_FLOAT_BYTES, MAX_NUMBER_BYTES, readFloats, writeFloats } from '../../src/formats/decimal.ts';

const seeded = { seed: 1, numRuns: 2000 };
const fromBits = (...words) => new Float32Array(Uint32Array.from(words).buffer);
const anyBits = fc.noBias(fc.integer({ min: 0, max: 2 ** 32 - 1 }));

function write(values) {
  const out = new Uint8Array(values.length * MAX_FLOAT_BYTES);
  return new TextDecoder().decode(out.subarray(0, writeFloats(out, 0, Float32Array.from(values))));
}

function read(text, room = 1) {
  const bytes = new TextEncoder().encode(text);
  const out = new Float32Array(room);
  const { count, next } = readFloats(bytes, 0, bytes.length, out);
  return { values: [...out.subarray(0, count)], rest: text.slice(next) };
}

describe('writing', () => {
  // What glibc prints for %.9g.
  test.each([
    '0',
    '-0',
    '1',
    '-7',
    '0.5',
    '100',
    '0.100000001',
    '-0.333333343',
    '1234.56775',
    '16777216',
    '100000000',
    '999999936',
    '1e+09',
    '0.00100000005',
    '0.000100000005',
    '9.99999975e-05',
    '6.10351562e-05',
    '1e-23',
    '1.40129846e-45',
    '-1.17549435e-38',
    '3.40282347e+38',
  ])('%s', (text) => expect(write([Number(text)])).toBe(`${text} `));

  test('values that are not finite', () => {
    expect(write(fromBits(0x7f800000, 0xff800000, 0x7fc00000, 0xffc00001))).toBe('inf -inf nan nan ');
  });

  test('refuses a buffer that may be too small', () => {
    expect(() => writeFloats(new Uint8Array(MAX_FLOAT_BYTES), 1, new Float32Array(1))).toThrow(RangeError);
  });

  test('any bit pattern comes back, through our reader and through Number', () => {
    const property = fc.property(fc.array(anyBits, { maxLength: 50, size: 'max' }), (words) => {
      const values = [...fromBits(...words)];
      expect(read(write(values), values.length).values).toEqual(values);
      const finite = values.filter(Number.isFinite);
      expect(finite.map((value) => Math.fround(Number(write([value]))))).toEqual(finite);
    });
    fc.assert(property, seeded);
  });

  test('the neighbours of every power of two and of ten come back', () => {
    const centres = Array.from({ length: 277 }, (_, i) => [2 ** (i - 149), 10 ** ((i % 84) - 45)]).flat();
    const words = [...new Uint32Array(Float32Array.from(centres).buffer)];
    const values = [...fromBits(...words.flatMap((word) => [word - 1, word, word + 1]))];
    expect(read(write(values), values.length).values).toEqual(values);
  });
});

describe('reading', () => {
  test.each([
    ['+1', 1],
    ['.5', 0.5],
    ['-5.', -5],
    ['-0.00000000', -0],
    ['2.5E+2', 250],
    ['1e0003', 1000],
    ['007', 7],
    ['1e-45', 2 ** -149],
    ['7e-46', 0],
    ['-1e-999999999999', -0],
    ['0e999999999999', 0],
    ['1e39', Infinity],
    ['0x1p-2', 0.25],
    ['-0X.8', -0.5],
    ['0xA.8P1', 21],
    ['0x1.000001p0', 1],
    ['0x1.00000100000000000001p0', 1 + 2 ** -23],
    ['INF', Infinity],
    ['-Infinity', -Infinity],
    ['-nan', NaN],
    ['NaN(ind)', NaN],
    ['340282356779733661637539395458142568447', (2 - 2 ** -23) * 2 ** 127],
    ['340282356779733661637539395458142568448', Infinity],
  ])('%s', (text, value) => expect(read(text)).toEqual({ values: [value], rest: '' }));

  test.each([
    '-',
    '.',
    '-.',
    'e5',
    '1e',
    '1e+',
    '1,5',
    '1.2.3',
    '--1',
    '+-1',
    '0x',
    '1f',
    'infinit',
    '3]',
    '１',
  ])('stops at %s', (word) => expect(read(`1\t${word} 2`, 3)).toEqual({ values: [1], rest: `${word} 2` }));

  test('stops at a word over the limit', () => {
    expect(read('1'.padStart(MAX_NUMBER_BYTES, '0')).values).toEqual([1]);
    expect(read('1'.padStart(MAX_NUMBER_BYTES + 1, '0')).values).toEqual([]);
  });

  test('stops when the output is full', () => {
    expect(read(' 1\r\n2\v\f3', 2)).toEqual({ values: [1, 2], rest: '3' });
  });

  test('looks only inside its range', () => {
    const out = new Float32Array(2);
    expect(readFloats(new TextEncoder().encode('-12.5e17'), 2, 7, out)).toEqual({ count: 1, next: 7 });
    expect(out[0]).toBe(25);
  });

  test('rounds ties to even, and a hair either side of a tie to that side', () => {
    const property = fc.property(fc.noBias(fc.integer({ min: 0, max: 0x7f7ffffe })), (word) => {
      const [below, above] = fromBits(word, word + 1);
      const tie = BigInt((below + above) * 2 ** 149) * 5n ** 150n * 10n;
      const text = [tie - 1n, tie, tie + 1n].map((digits) => `${digits}e-151`).join(' ');
      expect(read(text, 3).values).toEqual([below, word % 2 ? above : below, above]);
    });
    fc.assert(property, seeded);
  });

  test('rounds once where a double would round twice', () => {
    expect(read('16777217.0000000001 7.038531e-26', 2).values).toEqual([16777218, ...fromBits(0x15ae43fd)]);
  });
});
