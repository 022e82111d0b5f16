import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { orderLattice } from '../../src/data/sequence/lattice-order.ts';
import { readTableLattice } from '../../src/formats/kaldi/lattice.ts';
import { damagedCopies, expectClean } from '../support/damage.ts';
import {
  degsBytes,
  degsOf,
  exampleOf,
  latticeOf,
  plainExample,
  SEEDED,
  utterances,
  valuesOf,
} from './support.ts';

const TEXT = 'a \n0\t1\t7\t1.5,2,3_4\n0\t2\t0\n1\t0.25,0,5\n2\t0,0,1_1_2\n\nb \n0\t0,0,6\n\n';
const latticesOf = (text) => valuesOf(text, readTableLattice);

describe.each([true, false])('discriminative examples, binary: %s', (binary) => {
  it('come back as they were written', () =>
    fc.assert(
      fc.asyncProperty(fc.array(utterances, { maxLength: 3 }), async (list) => {
        const examples = list.map((one) =>
          exampleOf(one, { weight: 0.5, constants: Float32Array.of(0.1, -2) }),
        );
        const read = await degsOf(await degsBytes(examples, binary));
        const withoutValues = (example) => ({ ...example, frames: example.frames.rows });
        expect(read.map(withoutValues)).toEqual(examples.map(withoutValues));
      }),
      SEEDED,
    ));

  it('are read or refused cleanly, however they are damaged', async () => {
    const bytes = await degsBytes([plainExample(6), plainExample(5)], binary);
    const read = async (copy) => {
      for (const { lattice, alignment } of await degsOf(copy)) orderLattice(lattice, alignment.length);
    };
    await fc.assert(
      fc.asyncProperty(damagedCopies(bytes), (copy) => read(copy).catch(expectClean)),
      { ...SEEDED, numRuns: 1000 },
    );
  });
});

describe('text lattices', () => {
  it('have the same meaning with other line ends, blanks and a byte order mark', async () => {
    const clean = await latticesOf(TEXT);
    expect([...clean[0].to]).toEqual([1, 2, -1, -1]);
    expect([...clean[0].ids]).toEqual([3, 4, 5, 1, 1, 2]);
    expect([...clean[0].costs]).toEqual([1.5, 2, 0, 0, 0.25, 0, 0, 0]);
    const variants = [
      TEXT.replaceAll('\n', '\r\n'),
      TEXT.replaceAll('\t', '  '),
      `\ufeff\n${TEXT}\n`,
      TEXT.slice(0, -1),
    ];
    for (const text of variants) expect(await latticesOf(text)).toEqual(clean);
  });

  it('spend no memory on large state numbers', async () => {
    const [lattice] = await latticesOf('a \n5\t2000000000\t1\t0,0,1\n2000000000\n\n');
    expect([lattice.start, ...lattice.firstArc, ...lattice.to]).toEqual([0, 0, 1, 2, 1, -1]);
  });

  it.each([
    ['a \n0\t1\t1\n1\t2\n\n', /entry "a".*line 2 of its lattice.*neither an arc nor a final state/],
    ['a \n0\t1\t1\t1,5,2,0,3\n\n', /line 1 of its lattice/],
    ['a \n0\t1\t1\n1\n1\n\n', /state 1 of its lattice has two final weights/],
    ['a \n0\t1\t1\t0,0,1_2', /ends early/],
    ['a 1 2 3\n', /a list of integers.*where a lattice should be/],
  ])('refuse %j', (text, message) => expect(latticesOf(text)).rejects.toThrow(message));
});

describe('the order of a lattice', () => {
  it('passes over dead ends', () => {
    const lattice = latticeOf([
      { from: 0, to: 1, ids: [1, 1, 1] },
      { from: 0, to: 2, ids: [1] },
      { from: 2, ids: [1] },
    ]);
    expect(orderLattice(lattice, 2)).toEqual({
      states: Int32Array.of(0, 2),
      times: Int32Array.of(0, -1, 1),
      frames: 2,
    });
  });

  it('does not depend on the depth of the stack', async () => {
    const lines = Array.from({ length: 50_000 }, (_, state) => `${state} ${state + 1} 0 0,0,1\n`);
    const [lattice] = await latticesOf(`a \n${lines.join('')}50000\n\n`);
    expect(orderLattice(lattice)).toMatchObject({ frames: 50_000 });
  });
});
