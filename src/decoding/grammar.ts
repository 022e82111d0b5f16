import { sum } from '../base/lists.ts';
import type { Vocabulary } from '../data/text/vocabulary.ts';

/** In a history, the start of the sentence; as the next word, its end. */
export const SENTENCE = -1;
/** Any word but the grammar's own. */
export const UNKNOWN_WORD = -2;

/** The words that may be said, and how likely each is. A word is its place in `words`. */
export interface Grammar {
  readonly words: readonly string[];
  /** One more than the words of history that it heeds. */
  readonly order: number;
  /** A natural logarithm. The history's latest word is its last. */
  score(history: readonly number[], word: number): number;
}

/** Each word as often as in training. By Good and Turing, new words are as common as those that came once. */
export function unigramOf({ words, counts }: Vocabulary): Grammar {
  const total = sum(counts);
  const novel = Math.min(0.5, (1 + counts.filter((count) => count === 1).length) / (1 + total));
  const unseen = counts.filter((count) => count === 0).length;
  return {
    words,
    order: 1,
    score(_, word) {
      if (word === SENTENCE) return 0;
      if (word === UNKNOWN_WORD) return Math.log(novel);
      return Math.log(counts[word] > 0 ? ((1 - novel) * counts[word]) / total : novel / unseen);
    },
  };
}
