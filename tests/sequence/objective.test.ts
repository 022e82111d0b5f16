import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { sum } from '../../src/base/lists.ts';
import { TrellisMaker } from '../../src/data/sequence/trellis.ts';
import { criterionSchema } from '../../src/train/criterion.ts';
import { forwardBackward } from '../../src/train/sequence/objective.ts';
import { latticeOf, MODEL, SEEDED, utterances } from './support.ts';

const { pdfs, phones } = MODEL;
const PDFS = 4;
// One maker serves every case, as one serves a whole corpus.
const maker = new TrellisMaker(MODEL);

function pathsFrom(state, arcs) {
  return arcs
    .filter(({ from }) => from === state)
    .flatMap((arc) =>
      arc.to === undefined
        ? arc
        : pathsFrom(arc.to, arcs).map(({ ids, cost }) => ({
            ids: [...arc.ids, ...ids],
            cost: arc.cost + cost,
          })),
    );
}

/** The definitions, path by path. `likelihoods` has a row for each frame. */
function byPaths(
  { arcs, start, alignment },
  likelihoods,
  { kind, acousticScale, boost, silencePhones, oneSilenceClass },
) {
  const silent = (id) => silencePhones.includes(phones[id]);
  const count = (ids, test) => ids.filter((id, t) => test(id, alignment[t])).length;
  const acoustic = (ids) => acousticScale * sum([...ids].map((id, t) => likelihoods[t * PDFS + pdfs[id]]));
  const wrong = (id, wanted) => kind === 'bmmi' && phones[id] !== phones[wanted] && !silent(id);
  const paths = pathsFrom(start, arcs);
  const weights = paths.map(({ ids, cost }) => Math.exp(acoustic(ids) - cost + boost * count(ids, wrong)));
  if (kind.endsWith('mmi')) return acoustic(alignment) - Math.log(sum(weights));
  const units = kind === 'smbr' ? pdfs : phones;
  const right = (id, wanted) =>
    silent(id) && !oneSilenceClass ? false : units[id] === units[wanted] || (silent(id) && silent(wanted));
  return sum(paths.map(({ ids }, i) => weights[i] * count(ids, right))) / sum(weights);
}

function byTrellis({ lattice, alignment }, likelihoods, criterion) {
  const trellis = maker.make(lattice, alignment, 1) as Exclude<ReturnType<typeof maker.make>, string>;
  const places = Array.from(
    trellis.pdfs,
    (pdf, slot) => trellis.firstSlot.findLastIndex((first) => first <= slot) * PDFS + pdf,
  );
  const { objective, gradients } = forwardBackward(
    trellis,
    Float64Array.from(places, (at) => likelihoods[at]),
    criterion,
  );
  const dense = likelihoods.map(() => 0);
  places.forEach((at, slot) => (dense[at] += gradients[slot]));
  return { objective, gradients: dense };
}

describe.each([
  { kind: 'mmi' },
  { kind: 'bmmi', boost: 0.3, silencePhones: [1] },
  { kind: 'smbr', silencePhones: [1] },
  { kind: 'smbr', silencePhones: [2], oneSilenceClass: true },
  { kind: 'mpe' },
])('%j', (settings) => {
  const criterion = criterionSchema.parse({ acousticScale: 0.5, dropFrames: false, ...settings });

  it('has the objective of the paths taken one by one, and its derivative as the gradient', () =>
    fc.assert(
      fc.property(utterances, fc.nat(), (utterance, phase) => {
        const likelihoods = Array.from(
          { length: PDFS * utterance.alignment.length },
          (_, i) => 3 * Math.sin(phase + i * i),
        );
        const { objective, gradients } = byTrellis(utterance, likelihoods, criterion);
        expect(objective).toBeCloseTo(byPaths(utterance, likelihoods, criterion), 10);
        gradients.forEach((gradient, i) => {
          const at = (step) => byPaths(utterance, likelihoods.with(i, likelihoods[i] + step), criterion);
          expect(gradient).toBeCloseTo((at(-1e-5) - at(1e-5)) / 2e-5 / criterion.acousticScale, 7);
        });
      }),
      { ...SEEDED, numRuns: 25 },
    ));
});

it('drops a frame whose reference pdf the lattice lacks, and keeps the objective', () => {
  const lattice = latticeOf([
    { from: 0, to: 1, ids: [1, 3] },
    { from: 0, ids: [5, 3] },
    { from: 1, ids: [] },
  ]);
  const run = (dropFrames) =>
    byTrellis(
      { lattice, alignment: Int32Array.of(2, 7) },
      Array(8).fill(0),
      criterionSchema.parse({ kind: 'mmi', dropFrames }),
    );
  expect(run(false)).toEqual({ objective: -Math.log(2), gradients: [-0.5, 0, 0.5, 0, 0, 1, 0, -1] });
  expect(run(true)).toEqual({ objective: -Math.log(2), gradients: [-0.5, 0, 0.5, 0, 0, 0, 0, 0] });
});
