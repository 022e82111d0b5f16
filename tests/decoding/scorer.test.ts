import fc from 'fast-check';
import { expect, test } from 'vitest';
import { range, sum } from '../../src/base/lists.ts';
import { zeros } from '../../src/base/matrix.ts';
import { Random } from '../../src/base/random.ts';
import { MOST_GAUSSIANS } from '../../src/decoding/align/mixtures.ts';
import { Scorer } from '../../src/decoding/align/scorer.ts';

const FRAMES = 3;

function randomMixture(random, size, width) {
  return range(size).map(() => ({
    mean: Float64Array.from(range(width), () => random.around(0, 3)),
    precision: Float64Array.from(range(width), () => Math.exp(random.around(0, 2))),
    constant: random.around(-20, 10),
  }));
}

const scoresUnder = (mixture, frame) =>
  mixture.map(
    ({ mean, precision, constant }) =>
      constant - sum(frame.map((x, c) => (x - mean[c]) ** 2 * precision[c])) / 2,
  );

test('frames score as the densities say, under mixtures of any size and under pdfs that were never seen', async () => {
  const sizes = fc.array(fc.integer({ min: 0, max: MOST_GAUSSIANS }), { minLength: 1, maxLength: 40 });
  await fc.assert(
    fc.asyncProperty(fc.nat(), fc.integer({ min: 1, max: 39 }), sizes, async (seed, width, counts) => {
      const random = new Random(seed, 'mixtures');
      const [byPdf, general] = [[], randomMixture(random, 1, width)];
      counts.forEach((size, pdf) => size > 0 && (byPdf[pdf] = randomMixture(random, size, width)));
      const scorer = await Scorer.create({ byPdf, general });
      const features = zeros(FRAMES, width);
      random.fillUniform(features.data, -4, 4);
      const pdfs = Int32Array.from(range(FRAMES), () => random.below(counts.length));
      const nearest = scorer.nearest(features, pdfs);
      for (const t of range(FRAMES)) {
        const frame = [...features.data.subarray(t * width, (t + 1) * width)];
        const scores = scoresUnder(byPdf[pdfs[t]] ?? general, frame);
        const best = Math.max(...scoresUnder(byPdf.flat(), frame));
        expect(scorer.score(pdfs[t], features, t) / Math.max(...scores)).toBeCloseTo(1, 5);
        expect(scores[nearest[t]] / Math.max(...scores)).toBeCloseTo(1, 5);
        if (byPdf.length > 0) expect(scorer.bestScore(features, t) / best).toBeCloseTo(1, 5);
      }
    }),
    { seed: 1 },
  );
});
