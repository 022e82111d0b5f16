import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { range, sum } from '../../src/base/lists.ts';
import { Random } from '../../src/base/random.ts';
import { anchorsOf, ANY } from '../../src/decoding/align/anchors.ts';
import { cepstraOf } from '../../src/decoding/align/cepstra.ts';
import { edgesOf, estimateAcoustics } from '../../src/decoding/align/edges.ts';
import { bestPath, START, StateGraph } from '../../src/decoding/align/viterbi.ts';
import { recogniser, spoken } from './support.ts';

const LETTERS = 'abcdefgh';
const model = recogniser(LETTERS, []);
const tokensOf = (word) => [...word].map((letter) => 2 + LETTERS.indexOf(letter));
/** `ab|cb` has two spellings, and `?` none. */
const transcriptOf = (text) =>
  (text.match(/\S+/g) ?? []).map((word) => (word === '?' ? [] : word.split('|').map(tokensOf)));

describe('the best path', () => {
  test('is the best of all, within the windows', () => {
    fc.assert(
      fc.property(fc.nat(), fc.integer({ min: 1, max: 6 }), (seed, frames) => {
        const random = new Random(seed, 'graph');
        const graph = new StateGraph();
        const arcs = range(5, 1).map((state) => {
          const entries = range(state).flatMap((from) =>
            random.below(2) ? { state: from, score: -random.uniform() } : [],
          );
          graph.add(state, entries, { first: random.below(2), end: frames - random.below(2) });
          return entries;
        });
        graph.exits = [4, 5].map((state) => ({ state, score: -random.uniform() }));
        const emitted = range(frames).map(() => range(6).map(() => -3 * random.uniform()));
        const scoreIn = (exits, from) => exits.find(({ state }) => state === from)?.score ?? -Infinity;
        const step = (t, from, to) =>
          t < graph.first[to] || t >= graph.end[to]
            ? -Infinity
            : emitted[t][to] + (from === to ? 0 : scoreIn(arcs[to - 1], from));
        const best = (t, from) =>
          t === frames
            ? scoreIn(graph.exits, from)
            : Math.max(
                ...range(5, 1)
                  .filter((to) => to >= from)
                  .map((to) => step(t, from, to) + best(t + 1, to)),
              );
        const path = bestPath(graph, frames, (t, state) => emitted[t][state]);
        if (best(0, 0) === -Infinity) return void expect(path).toBeUndefined();
        const steps = [...path!].map((to, t) => step(t, path![t - 1] ?? 0, to));
        expect(sum(steps) + scoreIn(graph.exits, path!.at(-1))).toBeCloseTo(best(0, 0), 9);
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  test('is found piece by piece in little memory, and ends in time even if nothing fits', () => {
    const random = new Random(1, 'chain');
    const truth = range(300, 1).flatMap((state) => Array(1 + random.below(5)).fill(state));
    const graph = new StateGraph();
    for (const state of range(300))
      graph.exits = [
        { state: graph.add(0, [{ ...START, state }], { first: 0, end: truth.length }), score: 0 },
      ];
    expect([...bestPath(graph, truth.length, (t, state) => (state === truth[t] ? 0 : -1), 500)!]).toEqual(
      truth,
    );
    expect(new Set(bestPath(graph, truth.length, (_, state) => -state, 500)).size).toBe(300);
  });
});

describe('anchors', () => {
  const anchored = (said, text) => anchorsOf(spoken(said, model), 3, transcriptOf(text))!;
  const rowsOf = ({ words }) => words.map(({ spikes }) => spikes.map(({ first }) => first / 3));

  test('lie at the spikes, and cost nothing if the text is right', () => {
    const anchors = anchored('--aa-b -c-c--', 'ab cc');
    expect(rowsOf(anchors)).toEqual([
      [2, 5],
      [8, 10],
    ]);
    expect(anchors.cost).toBe(0);
  });

  test('take the spelling that was said', () => {
    expect(anchored('-acb d', 'ab|acb|c d').words[0].spikes.map(({ token }) => token)).toEqual(
      tokensOf('acb'),
    );
  });

  test('give a word that cannot be spelt what is heard in its place', () => {
    expect(anchored('a ---gh-e--- b', 'a ? b').words[1].spikes).toEqual([{ token: ANY, first: 15, end: 27 }]);
  });

  test('stay in place around speech that the text lacks, and around a wrong word, which costs', () => {
    const lacking = anchored('ab hghg cd', 'ab cd');
    expect(rowsOf(lacking)).toEqual([
      [0, 1],
      [8, 9],
    ]);
    expect(lacking.cost).toBeGreaterThan(1);
    expect(anchored('ab gh cd', 'ab ef cd').words.map(({ cost }) => cost)).toEqual([0, 8, 0]);
  });

  test('need a row for each token', () => {
    expect(anchored('ab', 'ab c')).toBeUndefined();
  });
});

describe('edges', () => {
  const BANDS = 20;

  /** Each letter is a peak in the spectrum, of 4 to 25 frames. Its spike comes `lag` frames after its middle. */
  function utter(random, text, lag) {
    const letters: string[] = [];
    const pause = (frames) => letters.push(...'-'.repeat(frames));
    pause(30);
    const truth = text.split(' ').map((word) => {
      const spans = [...word].map((letter) => ({
        letter,
        first: letters.length,
        end: letters.push(...letter.repeat(4 + random.below(22))),
      }));
      if (random.below(3) === 0) pause(15 + random.below(60));
      return spans;
    });
    pause(30);
    const data = Float32Array.from({ length: BANDS * letters.length }, (_, i) => {
      const letter = LETTERS.indexOf(letters[Math.floor(i / BANDS)]);
      return (
        2 * random.uniform() + (letter < 0 ? 0 : 5 + 5 * Math.exp(-(((i % BANDS) - 2.5 * letter) ** 2) / 4))
      );
    });
    const rows = Array(Math.ceil(letters.length / 3)).fill('-');
    for (const { letter, first, end } of truth.flat())
      rows[Math.floor(((first + end) / 2 + lag) / 3)] = letter;
    return { truth, stored: { rows: letters.length, cols: BANDS, data }, heard: rows.join('') };
  }

  function anchor({ stored, heard }, text) {
    const anchors = anchorsOf(spoken(heard, model), 3, transcriptOf(text))!;
    return {
      ...anchors,
      features: cepstraOf(
        stored,
        true,
        anchors.words.flatMap(({ spikes }) => spikes),
      ),
    };
  }

  /** No letter follows itself, as nothing would mark that edge. */
  function sentence(random, words) {
    let last = 0;
    const letter = () => LETTERS[(last = (last + 1 + random.below(7)) % 8)];
    return range(words)
      .map(() =>
        range(2 + random.below(3))
          .map(letter)
          .join(''),
      )
      .join(' ');
  }

  function errorsOf(truth, { words }) {
    const found = words.flatMap(({ tokens }) => tokens);
    return truth
      .flat()
      .flatMap(({ first, end }, i) => [found[i].first - first, found[i].end - end].map(Math.abs));
  }
  const shareWithin = (errors, frames) => errors.filter((error) => error <= frames).length / errors.length;

  async function errorsWith(lag, utterances, words) {
    const random = new Random(1, 'speech');
    const texts = range(utterances).map(() => sentence(random, words));
    const said = texts.map((text) => utter(random, text, lag));
    const sample = said.map((own, i) => anchor(own, texts[i]));
    const acoustics = await estimateAcoustics(sample, () => {});
    return said.flatMap(({ truth }, i) => errorsOf(truth, edgesOf(sample[i], acoustics)));
  }

  test.each([
    [14, 15, 5],
    [-10, 15, 5],
    [8, 1, 150],
  ])('are true with spikes %i frames late, in %i utterances of %i words', async (lag, utterances, words) => {
    expect(shareWithin(await errorsWith(lag, utterances, words), 2)).toBeGreaterThanOrEqual(0.95);
  });

  test('are within 50 ms even with only three words to learn from', async () => {
    expect(shareWithin(await errorsWith(12, 1, 3), 5)).toBeGreaterThanOrEqual(0.9);
  });

  test('show a wrong transcript that the recogniser has learnt by heart', async () => {
    const random = new Random(2, 'speech');
    const texts = range(20).map(() => sentence(random, 5));
    const said = texts.map((text) => utter(random, text, 0));
    const mistaken = (text) => text.replace(/[a-h]/g, (letter) => LETTERS[(LETTERS.indexOf(letter) + 3) % 8]);
    [texts[7], said[7].heard] = [texts[7], said[7].heard].map(mistaken);
    const sample = said.map((own, i) => anchor(own, texts[i]));
    const acoustics = await estimateAcoustics(sample, () => {});
    const fits = sample.map((own) => edgesOf(own, acoustics).fit);
    expect(sample[7].cost).toBe(0);
    expect(fits[7]).toBeLessThan(Math.min(...fits.toSpliced(7, 1)) / 2);
  });

  test('keep every word in order and inside the utterance, whatever the scores, the sound and the text', async () => {
    const word = fc.constantFrom('a', 'ab', 'ccc', 'd|efgh', 'abcd|b|cd', '?');
    await fc.assert(
      fc.asyncProperty(
        fc.array(word, { maxLength: 5 }),
        fc.stringMatching(/^[-a-h ]{1,30}$/),
        fc.nat(2),
        fc.nat(3),
        async (words, heard, short, seed) => {
          const [rows, text] = [3 * heard.length - short, words.join(' ')];
          fc.pre(anchorsOf(spoken(heard, model), 3, transcriptOf(text)) !== undefined);
          const data = new Float32Array(rows * BANDS);
          new Random(seed, 'noise').fillUniform(data, 0, 5 * seed);
          const anchored = anchor({ stored: { rows, cols: BANDS, data }, heard }, text);
          const edges = edgesOf(anchored, await estimateAcoustics([anchored], () => {}));
          let reached = 0;
          edges.words.forEach(({ tokens }, i) => {
            expect(anchored.words[i].spellings).toContainEqual(tokens.map(({ token }) => token));
            for (const { first, end } of tokens) {
              expect(reached <= first && first < end && end <= rows).toBe(true);
              reached = end;
            }
          });
          expect(edges.words).toHaveLength(words.length);
          expect(edges.fit >= 0 && edges.fit <= 1).toBe(true);
        },
      ),
      { seed: 1, numRuns: 80 },
    );
  });
});
