import fc from 'fast-check';
import { expect, it } from 'vitest';
import { carve } from '../../src/base/slab.ts';

it('carves arrays that start as zeros and never overlap, within a slab or beyond one', () => {
  const request = fc.tuple(fc.constantFrom(Uint8Array, Int32Array, Float64Array), fc.nat(9000));
  const property = fc.property(fc.array(request, { minLength: 30, maxLength: 60 }), (requests) => {
    const arrays = requests.map(([type, length], n) => {
      const array = carve<Uint8Array | Int32Array | Float64Array>(type, length);
      expect([array.length, array.some((value) => value !== 0)]).toEqual([length, false]);
      return array.fill(n + 1);
    });
    expect(arrays.every((array, n) => array.every((value) => value === n + 1))).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 5 });
});
