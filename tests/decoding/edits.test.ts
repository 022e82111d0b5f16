import fc from 'fast-check';
import { expect, test } from 'vitest';
import { countErrors, editDistance, editsOf } from '../../src/decoding/edits.ts';

test.each([
  ['kitten', 'sitting', 'S===S=I'],
  ['abc', '', 'DDD'],
  ['', 'ab', 'II'],
  ['ab', 'ba', 'D=I'],
])('%j becomes %j by %s', (reference, hypothesis, edits) =>
  expect(editsOf(reference, hypothesis)).toBe(edits),
);

test('the edits are as few as the distance, and lead from the reference to the hypothesis', () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'b', 'c'), maxLength: 12 });
  const property = (reference, hypothesis) => {
    const edits = editsOf(reference, hypothesis);
    const { substitutions, deletions, insertions } = countErrors(edits);
    expect(substitutions + deletions + insertions).toBe(editDistance(hypothesis, reference));
    const [from, to] = [edits.replaceAll('I', ''), edits.replaceAll('D', '')];
    expect([from.length, to.length]).toEqual([reference.length, hypothesis.length]);
    expect([...reference].filter((_, i) => from[i] === '=')).toEqual(
      [...hypothesis].filter((_, i) => to[i] === '='),
    );
  };
  fc.assert(fc.property(text, text, property), { seed: 1 });
});
