import { describe, expect, test } from 'vitest';
import { UNKNOWN_WORD } from '../../src/decoding/grammar.ts';
import { grammarOf } from '../../src/decoding/ngram-grammar.ts';
import { LOWER, ngramsIn, recogniser } from './support.ts';

const ARPA = `Beginning of data mark: \\data\\
\\1-grams:
end of data mark: \\end\\

\\data\\
ngram 1=6
ngram  2 = 1
ngram 3=1

\\1-grams:
-3\t<UNK>
-inf\t<s>\t-0.5
-1\t</s>
-0.6 CAB -0.25
-0.7 Bad -0.125
-2 zoo

\\2-grams:
-0.2 <s> CAB -0.0625

\\3-grams:
-0.1 CAB Bad CAB

\\end\\
`;

describe('an ARPA model', () => {
  test.each([
    ['<s> CAB', -0.2],
    ['<s> Bad', -0.5 - 0.7],
    ['<s> CAB zoo', -0.0625 - 0.25 - 2],
    ['zoo CAB Bad CAB', -0.1],
    // Pruning has left this one only as a context.
    ['CAB Bad', -0.25 - 0.7],
    ['other CAB Bad zoo', -0.125 - 2],
  ])('scores the last word of "%s"', async (text, expected) => {
    const ngrams = await ngramsIn(ARPA.replaceAll('\n', '\r\n'));
    const ids = text.split(' ').map((word) => ngrams.words.indexOf(word));
    expect(ngrams.score(ids.slice(0, -1), ids.at(-1)!) / Math.LN10).toBeCloseTo(expected, 6);
  });

  test.each([
    ['\n\\end\\', '', 'is cut short'],
    ['-2 zoo\n', '', 'fewer 1-grams than the 6'],
    ['-2 zoo\n', '-2 zoo\n-2 yak\n', 'more 1-grams than the 6'],
    ['-2 zoo', '-2,5 zoo', 'line 16: expected a log probability, a word'],
    ['<s> CAB', '<s> yak', 'line 19: expected words that are among the 1-grams, unlike "yak"'],
    ['ngram 3=1', 'ngram 3=90000000', 'limit of 30,000,000'],
    ['\n\\data\\', '', 'is not an ARPA language model'],
  ])('is refused with %j changed to %j', async (from, to, message) => {
    await expect(ngramsIn(ARPA.replace(from, to))).rejects.toThrow(message);
  });

  test('brings the words that can be spelt, in the case of the recogniser', async () => {
    const grammar = grammarOf(await ngramsIn(ARPA), recogniser('abcd', ['cab', 'dab', 'add']), LOWER);
    expect(grammar).toMatchObject({ words: ['cab', 'bad', 'dab', 'add'], unspellable: ['zoo'] });
    expect(Math.exp(grammar.score([], 2))).toBeCloseTo(0.0005, 8);
    expect(Math.exp(grammar.score([], UNKNOWN_WORD))).toBeCloseTo(0.001, 8);
    const kept = grammarOf(await ngramsIn(ARPA), recogniser('Cabd', ['Cab']), { ...LOWER, case: 'keep' });
    expect(kept.words).toEqual(['Cab', 'bad']);
  });

  test('with no <unk> leaves out the words that it lacks', async () => {
    const closed = await ngramsIn(ARPA.replace('<UNK>', 'yak'));
    expect(grammarOf(closed, recogniser('abcd', ['cab', 'dab']), LOWER).words).toEqual(['cab', 'bad']);
    expect(() => grammarOf(closed, recogniser('xy', ['xy']), LOWER)).toThrow('can spell none of the words');
  });
});
