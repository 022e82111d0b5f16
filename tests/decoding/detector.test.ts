import fc from 'fast-check';
import { expect, test } from 'vitest';
import { rowsOf, zeros } from '../../src/base/matrix.ts';
import { Random } from '../../src/base/random.ts';
import { Detector } from '../../src/decoding/detector.ts';

const CLASSES = ['_unknown_', 'yes', 'no'];
const PERIOD = 0.02;

/** Rows with a hum in the first of two bands. `sounds` are in the second; `peaks` are `[seconds, class, height]`. */
function scene(seconds, sounds, peaks) {
  const rows = zeros(Math.round(seconds / PERIOD), 5);
  for (let t = 0; t < rows.rows; t++) {
    const heightOf = (k) =>
      Math.max(
        -8,
        ...peaks.map(([at, own, top]) => (own === k ? top - 150 * Math.abs(at - t * PERIOD) : -8)),
      );
    const sounding = sounds.some(
      ([start, end]) => t >= Math.round(start / PERIOD) && t < Math.round(end / PERIOD),
    );
    rows.data.set([0, heightOf(1), heightOf(2), 5, sounding ? 0 : -8], 5 * t);
  }
  return rows;
}

const detected = (rows, threshold = 0.5) => new Detector(CLASSES, PERIOD, threshold).push(rows, true);
const spans = (rows) =>
  detected(rows).map(
    ({ label, start, duration }) => `${label} ${start.toFixed(2)} ${(start + duration).toFixed(2)}`,
  );

test('a word covers its sound, across a stop and under a louder hum, and has the score of a clip', () => {
  const rows = scene(
    3,
    [
      [1, 1.2],
      [1.28, 1.7],
    ],
    [
      [1.14, 1, 3],
      [1.18, 2, 1],
    ],
  );
  expect(spans(rows)).toEqual(['yes 1.00 1.70']);
  expect(detected(rows)[0].score).toBeCloseTo(Math.exp(3) / (1 + Math.exp(3) + Math.exp(1)), 5);
});

test('words in quick succession are each found, up to the ends of the sound', () => {
  const rows = scene(
    1,
    [
      [0, 0.3],
      [0.32, 0.62],
      [0.64, 1],
    ],
    [
      [0.14, 1, 8],
      [0.46, 1, 6],
      [0.8, 2, 7],
    ],
  );
  expect(spans(rows)).toEqual(['yes 0.00 0.30', 'yes 0.32 0.62', 'no 0.64 1.00']);
});

test('a low peak is part of a phrase, unless a pause parts them', () => {
  const peaks = [
    [1.1, 1, 9],
    [1.6, 2, 3],
  ];
  expect(spans(scene(3, [[1, 1.7]], peaks))).toEqual(['yes 1.00 1.70']);
  expect(
    spans(
      scene(
        3,
        [
          [1, 1.3],
          [1.5, 1.7],
        ],
        peaks,
      ),
    ),
  ).toEqual(['yes 1.00 1.30', 'no 1.50 1.70']);
});

test('a plateau is one word, wherever its highest point lies', () => {
  const rows = scene(3, [[1, 1.5]], []);
  for (let t = 47; t < 79; t++) rows.data[5 * t + 1] = { 48: 4.4, 77: 5 }[t] ?? 4;
  expect(spans(rows)).toEqual(['yes 1.00 1.50']);
});

test('a word is given once its pause has been heard', () => {
  const rows = scene(3, [[1, 1.4]], [[1.2, 1, 8]]);
  const detector = new Detector(CLASSES, PERIOD, 0.5);
  expect(detector.push(rowsOf(rows, 0, 80), false)).toEqual([]);
  expect(detector.push(rowsOf(rows, 80, 7), false)).toEqual(detected(rows));
});

test('neither the pieces nor the threshold change a detection', () => {
  const property = fc.property(
    fc.nat(),
    fc.array(fc.nat(500), { maxLength: 300, size: 'max' }),
    fc.double({ min: 0, max: 0.9, noNaN: true }),
    (seed, cuts, threshold) => {
      const rows = zeros(500, 5);
      new Random(seed, 'rows').fillUniform(rows.data, -1, 1);
      rows.data.forEach((value, i) => (rows.data[i] = Math.round(8 * value ** 9)));
      const all = detected(rows, 0);
      expect(all.length).toBeGreaterThan(3);
      const detector = new Detector(CLASSES, PERIOD, threshold);
      const ends = [...cuts.sort((a, b) => a - b), 500];
      const found = ends.flatMap((end, i) =>
        detector.push(rowsOf(rows, ends[i - 1] ?? 0, end - (ends[i - 1] ?? 0)), i === cuts.length),
      );
      expect(found).toEqual(all.filter(({ score }) => score >= threshold));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 40 });
});
