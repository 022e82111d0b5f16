import fc from 'fast-check';
import { expect, test } from 'vitest';
import { anHour, LEAST_THRESHOLD, tradeOffOf, upperBound } from '../../src/ui/results/keywords/trade-off.ts';

const score = fc.nat(20).map((twentieths) => twentieths / 20);
const clip = fc.record({
  label: fc.nat(2),
  keyword: fc.integer({ min: 1, max: 2 }),
  score,
  seconds: fc.nat(3),
});
const recording = fc.record({ seconds: fc.nat(100), scores: fc.array(score) });

test('a word is missed unless it is the one detected, and any detection in other sound is a false alarm', () => {
  const property = fc.property(fc.array(clip), fc.array(recording), score, (clips, recordings, threshold) => {
    const { at, words, seconds, curve } = tradeOffOf(clips, recordings);
    const expected = { threshold, missed: 0, falseAlarms: 0, words: 0, seconds: 0 };
    for (const own of clips) {
      const detected = own.score >= threshold ? own.keyword : 0;
      if (own.label === 0) expected.seconds += own.seconds;
      else expected.words++;
      if (detected !== own.label) expected[own.label === 0 ? 'falseAlarms' : 'missed']++;
    }
    for (const own of recordings) {
      expected.seconds += own.seconds;
      expected.falseAlarms += own.scores.filter((value) => value >= threshold).length;
    }
    expect({ ...at(threshold), words, seconds }).toEqual(expected);
    expect(curve[0].threshold).toBeGreaterThanOrEqual(LEAST_THRESHOLD);
    expect(curve.filter((point, i) => point.threshold <= curve[i - 1]?.threshold)).toEqual([]);
  });
  fc.assert(property, { seed: 1 });
});

test('the bound on a rate is within 1 % of the exact Poisson bound', () => {
  for (const [count, exact] of [
    [0, 2.996],
    [1, 4.744],
    [5, 10.513],
    [100, 118.08],
  ])
    expect(Math.abs(upperBound(count) / exact - 1)).toBeLessThan(0.01);
  expect(anHour(2, 60)).toBe(120);
});
