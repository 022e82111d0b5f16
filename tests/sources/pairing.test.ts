import fc from 'fast-check';
import { expect, test } from 'vitest';
import { pairByTails } from '../../src/data/importers/pairing.ts';

const path = fc
  .array(fc.constantFrom('a', 'b', 'c', 'd'), { minLength: 1, maxLength: 3 })
  .map((parts) => parts.join('/'));
const paths = fc.uniqueArray(path, { maxLength: 8 });

function sharedParts(a, b) {
  const [x, y] = [a, b].map((own) => own.split('/').reverse());
  const differing = x.findIndex((part, i) => part !== y[i]);
  return differing < 0 ? x.length : differing;
}

const isNearest = (one, other, all) =>
  sharedParts(one, other) > 0 &&
  all.every((third) => third === other || sharedParts(one, third) < sharedParts(one, other));

test('a label and an utterance pair when each ends more like the other than like any third', () => {
  const holds = (labels, utterances) => {
    const expected = labels.flatMap((label) =>
      utterances
        .filter((own) => isNearest(label, own, utterances) && isNearest(own, label, labels))
        .map((own) => [`${label}.lab`, own]),
    );
    const found = pairByTails(
      labels.map((label) => `${label}.lab`),
      utterances,
    );
    expect(new Map(found)).toEqual(new Map(expected));
  };
  fc.assert(fc.property(paths, paths, holds), { seed: 1, numRuns: 500 });
});
