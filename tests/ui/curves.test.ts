import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { range } from '../../src/base/lists.ts';
import { thin } from '../../src/ui/curves/thin.ts';

describe('thinning a curve', () => {
  it('keeps a short one whole, without its gaps', () => {
    expect(thin([1, 2, 3, 4], [5, null, 7, 6], [0, 4])).toEqual([
      [1, 3, 4],
      [5, 7, 6],
    ]);
    expect(thin([1, 2], [null, null], [0, 2])).toEqual([[], []]);
  });

  it('keeps the nearest point on either side of the span, so that lines reach its edges', () => {
    expect(thin(range(10), range(10), [3.5, 5.5])[0]).toEqual([3, 4, 5, 6]);
    expect(thin(range(10), range(10), [3.2, 3.8])[0]).toEqual([3, 4]);
  });

  it('gives a bounded number of true points, in order, with the extremes and the last', () => {
    const curve = fc.array(fc.double({ min: 0, max: 9, noNaN: true }), {
      minLength: 1,
      maxLength: 5000,
      size: 'max',
    });
    fc.assert(
      fc.property(curve, (values) => {
        const [positions, kept] = thin(range(values.length), values, [0, values.length]);
        expect(positions.length).toBeLessThan(1210);
        expect(positions).toEqual([...new Set(positions)].sort((a, b) => a - b));
        expect(kept).toEqual(positions.map((row) => values[row]));
        expect([Math.min(...kept), Math.max(...kept), kept.at(-1)]).toEqual([
          Math.min(...values),
          Math.max(...values),
          values.at(-1),
        ]);
      }),
      { seed: 1, numRuns: 30 },
    );
  });

  it('smooths with no pull towards zero, and the same whatever is in view', () => {
    const values = [4, 1, 1, 1];
    expect(thin(range(4), values, [0, 3], 0.5)[1]).toEqual([4, 2, 2.5 / 1.75, 1.2]);
    expect(thin(range(4), values, [2.5, 3], 0.5)[1]).toEqual([2.5 / 1.75, 1.2]);
  });
});
