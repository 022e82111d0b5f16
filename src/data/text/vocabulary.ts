// The words that a recogniser knows, and how they are spelt in its tokens.
import type { Classes } from '../types.ts';

/** CTC's blank, and the token between two words. */
export const [BLANK, BOUNDARY] = [0, 1];
export const SPECIAL_TOKENS: readonly string[] = ['<blank>', '<space>'];

export interface Vocabulary {
  readonly units: 'letters' | 'phones';
  readonly words: readonly string[];
  /** How often each word came up in training. */
  readonly counts: readonly number[];
  /** With phones, those of each word, with spaces between the phones. The first is the one that is trained on. */
  readonly pronunciations?: readonly (readonly string[])[];
}

/** Gives the ways in which any word is spelt in token numbers: none, if it needs a token or a pronunciation that is lacking. */
export function spellerOf(vocabulary: Vocabulary, { names = [] }: Classes): (word: string) => number[][] {
  const { words, pronunciations } = vocabulary;
  const numbers = new Map(names.map((name, number) => [name, number]));
  const lexicon = pronunciations && new Map(words.map((word, i) => [word, pronunciations[i]]));
  return (word) =>
    unitsOf(word, lexicon)
      .map((units) => units.map((unit) => numbers.get(unit) ?? BLANK))
      .filter((tokens) => !tokens.includes(BLANK));
}

/** A word's letters, or each of its pronunciations. */
export function unitsOf(word: string, lexicon?: ReadonlyMap<string, readonly string[]>): string[][] {
  return lexicon ? (lexicon.get(word) ?? []).map((phones) => phones.split(' ')) : [[...word]];
}
