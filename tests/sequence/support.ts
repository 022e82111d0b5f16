import fc from 'fast-check';
import { memorySource } from '../../src/base/bytes.ts';
import { readArchive } from '../../src/formats/kaldi/archive.ts';
import { ArchiveWriter } from '../../src/formats/kaldi/archive-writer.ts';
import { readDiscriminativeExample, writeDiscriminativeExample } from '../../src/formats/kaldi/degs.ts';
import { emptyLattice, END } from '../../src/formats/kaldi/lattice-types.ts';

export const SEEDED = { seed: 7, numRuns: 60 };
/** The fixtures' transition model: two phones of two pdfs, each with a self-loop and an exit. */
export const MODEL = {
  pdfs: Int32Array.of(0, 0, 0, 1, 1, 2, 2, 3, 3),
  phones: Int32Array.of(0, 1, 1, 1, 1, 2, 2, 2, 2),
};

export async function valuesOf(bytes, parse) {
  const values = [];
  for await (const { value } of readArchive(memorySource('archive', Buffer.from(bytes)), parse))
    values.push(value);
  return values;
}

export const degsOf = (bytes) => valuesOf(bytes, readDiscriminativeExample);

export async function degsBytes(examples, binary = true) {
  const parts = [];
  const archive = new ArchiveWriter({ write: async (bytes) => void parts.push(bytes.slice()) }, binary);
  for (const [key, example] of examples.entries())
    await archive.write(String(key), (out) => writeDiscriminativeExample(out, example));
  await archive.flush();
  return Buffer.concat(parts);
}

/** From arcs `{ from, to, ids, cost, word }`, where a final weight has no `to`. */
export function latticeOf(arcs, start = 0) {
  const states = 1 + Math.max(...arcs.flatMap(({ from, to = 0 }) => [from, to]));
  const sorted = arcs.toSorted((a, b) => a.from - b.from || +(a.to === undefined) - +(b.to === undefined));
  const lattice = emptyLattice(start, states, arcs.length, arcs.flatMap(({ ids }) => ids).length);
  sorted.forEach(({ from, to = END, ids, cost = 0, word = 0 }, arc) => {
    lattice.firstArc.fill(arc + 1, from + 1);
    [lattice.to[arc], lattice.word[arc], lattice.costs[2 * arc]] = [to, word, cost];
    lattice.ids.set(ids, lattice.firstId[arc]);
    lattice.firstId[arc + 1] = lattice.firstId[arc] + ids.length;
  });
  return lattice;
}

/** A sound lattice whose states are numbered at random, with arcs of no frames and final weights of many. */
export const utterances = fc.gen().map((draw) => {
  const below = (bound) => draw(fc.nat, bound - 1);
  const idsFor = (length) => Array.from({ length }, () => 1 + below(8));
  const times = [0];
  for (let more = below(6); more > 0; more--) times.push(times.at(-1) + below(3));
  const frames = times.at(-1) + 1 + below(3);
  const numbers = draw(fc.shuffledSubarray, [...times.keys()], { minLength: times.length });
  const arc = (from, to?) => ({
    from: numbers[from],
    to: numbers[to],
    word: to === undefined ? 0 : 1 + below(9),
    cost: below(24) / 8,
    ids: idsFor((times[to] ?? frames) - times[from]),
  });
  const arcs = times.flatMap((_, from) => {
    const left = times.length - 1 - from;
    if (left === 0) return arc(from);
    return [arc(from, from + 1), arc(from, from + 1 + below(left)), ...(below(3) ? [] : [arc(from)])];
  });
  return {
    arcs,
    start: numbers[0],
    lattice: latticeOf(arcs, numbers[0]),
    alignment: Int32Array.from(idsFor(frames)),
  };
});

/** Its features are 0 and 1, which compression keeps. */
export function exampleOf({ lattice, alignment }, changes = {}) {
  const rows = alignment.length + 3;
  const frames = { rows, cols: 2, data: Float32Array.from({ length: 2 * rows }, (_, i) => (i % 3) % 2) };
  return {
    weight: 1,
    alignment,
    lattice,
    frames,
    leftContext: 2,
    constants: new Float32Array(0),
    ...changes,
  };
}

/** An example of `rows` rows, context included, with two paths. */
export function plainExample(rows, changes?) {
  const ids = (id) => Array(rows - 3).fill(id);
  const lattice = latticeOf([
    { from: 0, to: 1, ids: ids(3), word: 1 },
    { from: 0, ids: ids(5) },
    { from: 1, ids: [] },
  ]);
  return exampleOf({ lattice, alignment: Int32Array.from(ids(3)) }, changes);
}
