// An n-gram model, matched with a recogniser's words.
import { UserError } from '../base/errors.ts';
import { firstFew } from '../base/units.ts';
import type { TextOptions } from '../data/text/options.ts';
import { spellerOf } from '../data/text/vocabulary.ts';
import { wordsOf } from '../data/text/words.ts';
import { type Grammar, SENTENCE, UNKNOWN_WORD } from './grammar.ts';
import type { Recogniser } from './lexicon.ts';
import type { Ngrams } from './ngrams.ts';

const [START, END, UNKNOWN] = ['<s>', '</s>', '<unk>'];
/** A model may give <unk> no chance at all, which would close an open vocabulary. */
const RAREST = Math.log(1e-7);

export interface NgramGrammar extends Grammar {
  /** The recogniser's words that the n-grams lack. They share the probability of `<unk>`, or without it are never said. */
  readonly lacking: readonly string[];
  readonly hasUnknown: boolean;
  /** The n-grams' words that the recogniser cannot spell. */
  readonly unspellable: readonly string[];
}

export function grammarOf(
  ngrams: Ngrams,
  { vocabulary, classes }: Recogniser,
  text: TextOptions,
): NgramGrammar {
  const [start, end, unknown] = [START, END, UNKNOWN].map((mark) =>
    ngrams.words.findIndex((word) => word.toLowerCase() === mark),
  );
  const spell = spellerOf(vocabulary, classes);
  const known = new Set(vocabulary.words);
  const byLowerCase = new Map(vocabulary.words.map((word) => [word.toLowerCase(), word]));
  // Two of its words, such as "US" and "us", may become one name. They stay apart, as homophones do.
  const words: string[] = [];
  const ids: number[] = [];
  const unspellable: string[] = [];
  ngrams.words.forEach((word, id) => {
    if (id === start || id === end || id === unknown) return;
    const [own, ...more] = wordsOf(word, text);
    const names = own === undefined || more.length > 0 ? [] : [own, own.toLowerCase(), own.toUpperCase()];
    const name = known.has(names[0])
      ? own
      : (byLowerCase.get(names[1]) ?? names.find((each) => spell(each).length > 0));
    if (name === undefined) return void unspellable.push(word);
    words.push(name);
    ids.push(id);
  });
  if (words.length === 0) {
    throw new UserError(
      `The model can spell none of the words of ${ngrams.name}${unspellable.length > 0 ? ` (${firstFew(unspellable, 3)})` : ''}. ` +
        'Give a language model of its own language and alphabet.',
    );
  }
  const matched = new Set(words);
  const lacking = vocabulary.words.filter((word) => !matched.has(word));
  // With no <unk>, a word that is spelt out freely is as rare as the rarest.
  const rarest = ids.reduce((least, id) => Math.min(least, Math.max(RAREST, ngrams.score([], id))), 0);
  return {
    words: unknown < 0 ? words : words.concat(lacking),
    order: ngrams.order,
    lacking,
    hasUnknown: unknown >= 0,
    unspellable,
    score(history, word) {
      const before = history.map((each) => (each === SENTENCE ? start : (ids[each] ?? unknown)));
      if (word === SENTENCE) return end < 0 ? 0 : ngrams.score(before, end);
      if (word === UNKNOWN_WORD)
        return unknown < 0 ? rarest : Math.max(RAREST, ngrams.score(before, unknown));
      return word < ids.length
        ? ngrams.score(before, ids[word])
        : ngrams.score(before, unknown) - Math.log(lacking.length);
    },
  };
}
