import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { NameIndex, pairerWith } from '../../src/data/importers/pairing.ts';
import { Keys } from '../../src/data/index/keys.ts';
import { htkOf, opened } from './support.ts';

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
    const found = new NameIndex(utterances).pair(labels.map((label) => `${label}.lab`));
    expect(new Map(found)).toEqual(new Map(expected));
    expect(new Map(pairerWith(labels.map((label) => `${label}.lab`))(utterances))).toEqual(new Map(expected));
  };
  fc.assert(fc.property(paths, paths, holds), { seed: 1, numRuns: 500 });
});

test('a name that is taken whole is no rival, and is free again for the next file', () => {
  const index = new NameIndex(['a/x', 'b/x']);
  expect(Object.fromEntries(index.pair(['a/x', 'x.lab']))).toEqual({ 'a/x': 'a/x', 'x.lab': 'b/x' });
  expect([...index.pair(['x.lab'])]).toEqual([]);
  expect([...index.pair(['a/x.lab'])]).toEqual([['a/x.lab', 'a/x']]);
});

test.each([
  ['ctm', (key) => `${key} 1 0 0.02 a\n`],
  ['csv', (key) => `file,start,end,label\n${key}.wav,0,0.02,a\n`],
])('a %s file for each utterance takes work in proportion to their number', async (ending, textOf) => {
  const keysIndexed = async (length) => {
    const keys = Array.from(
      { length },
      (_, i) => `u${String(i).replace(/\d/g, (digit) => 'abcdefghij'[digit])}`,
    );
    const contents = keys.flatMap((key, i) => [
      [`d/f/${key}.htk`, htkOf([[i], [i + 1]])],
      [`d/l/${key}.${ending}`, textOf(key)],
    ]);
    const add = vi.spyOn(Keys.prototype, 'add');
    expect((await opened(Object.fromEntries(contents))).train.utterances).toBe(length);
    const { length: calls } = add.mock.calls;
    add.mockRestore();
    return calls;
  };
  expect(await keysIndexed(80)).toBeLessThan(2.1 * (await keysIndexed(40)));
});
