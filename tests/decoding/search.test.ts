import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { rowsOf } from '../../src/base/matrix.ts';
import { BeamSearch } from '../../src/decoding/beam-search.ts';
import { SENTENCE, UNKNOWN_WORD } from '../../src/decoding/grammar.ts';
import { GreedyDecoder } from '../../src/decoding/greedy.ts';
import { Lexicon } from '../../src/decoding/lexicon.ts';
import { grammarOf } from '../../src/decoding/ngram-grammar.ts';
import { LOWER, namesOf, ngramsIn, PERIOD, randomArpa, recogniser, spoken } from './support.ts';

const DIGITS = recogniser('efghinorstuvwx', ['one', 'two', 'three', 'six', 'seven', 'eight', 'eighteen']);

function decode(decoder, scores) {
  decoder.push(scores);
  return decoder.finish();
}

const search = (model, text, settings = {}, grammar?) =>
  decode(new BeamSearch(new Lexicon(model, grammar), PERIOD, settings), spoken(text, model));

const greedy = (model) => new GreedyDecoder((tokens) => new Lexicon(model).nameOf(tokens), PERIOD);

/** Sums over every path, and gives each sentence's score. */
function bruteForce(
  { rows, cols, data },
  letters,
  grammar,
  { openVocabulary, lmWeight, wordPenalty, letterPenalty },
) {
  const sums = new Map();
  for (let code = 0; code < cols ** rows; code++) {
    const path = Array.from({ length: rows }, (_, t) => Math.floor(code / cols ** t) % cols);
    const text = path.map((token, t) => (token === path[t - 1] ? '' : ['', ' ', ...letters][token])).join('');
    const sentence = text.trim().replace(/ +/g, ' ');
    const score = path.reduce((total, token, t) => total + data[t * cols + token], 0);
    sums.set(sentence, (sums.get(sentence) ?? 0) + Math.exp(score));
  }
  const scoreOf = (sentence) => {
    const history = [SENTENCE];
    let score = Math.log(sums.get(sentence));
    for (const name of sentence.match(/\S+/g) ?? []) {
      const word = grammar.words.includes(name) ? grammar.words.indexOf(name) : UNKNOWN_WORD;
      if (word === UNKNOWN_WORD) score -= openVocabulary ? letterPenalty * name.length : Infinity;
      score += lmWeight * grammar.score(history, word) - wordPenalty;
      history.push(word);
    }
    return score + lmWeight * grammar.score(history, SENTENCE);
  };
  return new Map([...sums.keys()].map((sentence) => [sentence, scoreOf(sentence)]));
}

const randomScores = (cols, least, most) =>
  fc
    .integer({ min: least, max: most })
    .chain((rows) =>
      fc
        .array(fc.integer({ min: 0, max: 600 }), { minLength: rows * cols, maxLength: rows * cols })
        .map((values) => ({ rows, cols, data: Float32Array.from(values, (value) => value / 100) })),
    );

describe('the beam search', () => {
  test('finds the sentence that a sum over all paths finds', () =>
    fc.assert(
      fc.asyncProperty(
        randomScores(4, 0, 6),
        fc.subarray(['a', 'b', 'aa', 'ab', 'ba', 'abb', 'bab'], { minLength: 1 }),
        fc.record({
          openVocabulary: fc.boolean(),
          lmWeight: fc.constantFrom(0.1, 0.5, 1),
          wordPenalty: fc.constantFrom(-1, 0, 1),
          letterPenalty: fc.constantFrom(0, 1),
        }),
        fc.integer({ min: 0, max: 3 }),
        async (scores, words, settings, order) => {
          const model = recogniser(
            'ab',
            words,
            words.map((_, i) => 1 + i),
          );
          const grammar =
            order > 0 ? grammarOf(await ngramsIn(randomArpa(words, order, 1)), model, LOWER) : undefined;
          const lexicon = new Lexicon(model, grammar);
          const found = decode(
            new BeamSearch(lexicon, PERIOD, { ...settings, beam: 1e4, width: 1e3, wordsCompared: 3 }),
            scores,
          );
          const all = bruteForce(scores, 'ab', lexicon.grammar, settings);
          expect(all.get(namesOf(found))).toBeCloseTo(Math.max(...all.values()), 5);
        },
      ),
      { seed: 1, numRuns: 200 },
    ));

  test('gives the same words and times however the rows are cut', () => {
    const lexicon = new Lexicon(DIGITS);
    const property = (scores, piece, openVocabulary) => {
      for (const make of [() => new BeamSearch(lexicon, PERIOD, { openVocabulary }), () => greedy(DIGITS)]) {
        const decoder = make();
        for (let t = 0; t < scores.rows; t += piece) {
          decoder.push(rowsOf(scores, t, Math.min(piece, scores.rows - t)));
          decoder.words();
        }
        expect(decoder.finish()).toEqual(decode(make(), scores));
      }
    };
    fc.assert(fc.property(randomScores(16, 0, 40), fc.integer({ min: 1, max: 9 }), fc.boolean(), property), {
      seed: 2,
      numRuns: 20,
    });
  });

  test('times each word by its first and last token', () => {
    const expected = [
      { name: 'three', start: 2 * PERIOD, end: 10 * PERIOD },
      { name: 'six', start: 13 * PERIOD, end: 17 * PERIOD },
    ];
    expect(search(DIGITS, '--tthre-ee- -s-ix---')).toEqual(expected);
    expect(decode(greedy(DIGITS), spoken('--tthre-ee- -s-ix---', DIGITS))).toEqual(expected);
  });

  test('mends a spelling, unless the vocabulary is open', () => {
    expect(namesOf(search(DIGITS, 'se-vn- four'))).toMatch(/^seven\b(?!.*four)/);
    expect(namesOf(search(DIGITS, 'seven four', { openVocabulary: true }))).toBe('seven four');
  });

  test('gives words when the utterance ends in the middle of one', () => {
    expect(namesOf(search(DIGITS, 'two six sev', { beam: 1 }))).toBe('two six');
    const decoder = new BeamSearch(new Lexicon(DIGITS), PERIOD);
    decoder.push(spoken('two sev', DIGITS));
    expect(namesOf(decoder.words())).toBe('two seven');
  });

  test('parts words at a long pause that has no boundary', () => {
    const text = `eight${'-'.repeat(40)}one`;
    expect(namesOf(search(DIGITS, text, { openVocabulary: true }))).toBe('eight one');
    expect(namesOf(decode(greedy(DIGITS), spoken(text, DIGITS)))).toBe('eight one');
  });

  test('recovers after a word that it lacks, however sure the network is', () => {
    const scores = spoken(`eigh-fur- ${'two- six- '.repeat(20)}`, DIGITS, 200);
    expect(namesOf(decode(new BeamSearch(new Lexicon(DIGITS), PERIOD), scores))).toMatch(/( two six){19}$/);
  });

  test('keeps ten minutes of words', () => {
    const words = search(DIGITS, 'o-n-e- s-e-v-e-n--- '.repeat(1000));
    expect(namesOf(words)).toBe('one seven '.repeat(1000).trim());
    expect(words.at(-1).start).toBeCloseTo((999 * 20 + 7) * PERIOD);
  });
});

describe('homophones', () => {
  const model = {
    classes: { count: 5, names: ['<blank>', '<space>', 't', 'u', 'g'] },
    vocabulary: {
      units: 'phones',
      words: ['goo', 'to', 'two'],
      counts: [5, 2, 3],
      pronunciations: [['g u', 'g'], ['t u'], ['t u']],
    },
  } as const;
  const arpa = `\\data\\\nngram 1=5\nngram 2=2\n\\1-grams:\n-1 <s>\n-1 </s>\n-1 GOO\n-2 TO\n-1.5 TWO\n\\2-grams:\n-0.1 GOO TO\n-0.1 <s> TWO\n\\end\\`;

  test('are told apart by their counts, or by a language model', async () => {
    const grammar = grammarOf(await ngramsIn(arpa), model, LOWER);
    expect(namesOf(search(model, 'tu gu tu g'))).toBe('two goo two goo');
    expect(namesOf(search(model, 'tu gu tu g', {}, grammar))).toBe('two goo to goo');
    expect(namesOf(decode(greedy(model), spoken('tu ut', model)))).toBe('two u+t');
  });

  test('may start a new sentence after a long pause', async () => {
    const grammar = grammarOf(await ngramsIn(arpa.replace('-0.1 GOO TO', '-1.3 GOO TO')), model, LOWER);
    expect(namesOf(search(model, 'gu tu', {}, grammar))).toBe('goo to');
    expect(namesOf(search(model, `gu${'-'.repeat(40)}tu`, {}, grammar))).toBe('goo two');
  });
});
