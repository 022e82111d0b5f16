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

/** The network has learnt much of how common each word is. On AN4's dev set, counts do best at half an n-gram model's weight. */
const COUNT_WEIGHT = 0.5;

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
      if (word === UNKNOWN_WORD) return COUNT_WEIGHT * Math.log(novel);
      return (
        COUNT_WEIGHT * Math.log(counts[word] > 0 ? ((1 - novel) * counts[word]) / total : novel / unseen)
      );
    },
  };
}
