// The words that a search may say, as a tree of their tokens.
import { UserError } from '../base/errors.ts';
import { withRoom } from '../base/room.ts';
import { spellerOf, type Vocabulary } from '../data/text/vocabulary.ts';
import type { Classes } from '../data/types.ts';
import { type Grammar, unigramOf } from './grammar.ts';

export interface Recogniser {
  readonly vocabulary: Vocabulary;
  readonly classes: Classes;
}

export const ROOT = 0;
export const NO_NODE = -1;
/** Between the phones of what is no word. */
export const PHONE_JOINT = '+';

/** For a search with an open vocabulary. */
export function requireLetters({ units }: Vocabulary): void {
  if (units === 'letters') return;
  throw new UserError(
    'A model of phones cannot spell new words, so its vocabulary cannot be open. Train one with no lexicon.',
  );
}

/** It can serve any number of searches. A node stands for the tokens on the way to it. */
export class Lexicon {
  readonly grammar: Grammar;
  /** By node: its last token, and its children as a linked list. */
  tokens = new Int32Array(1);
  firstChild = Int32Array.of(NO_NODE);
  nextSibling = Int32Array.of(NO_NODE);
  /** By node: the likeliest word that starts so, and that word's score with no history. */
  likeliest = new Int32Array(1);
  lookahead = Float32Array.of(-Infinity);
  /** The words that end at a node. */
  readonly words = new Map<number, number[]>();
  readonly #recogniser: Recogniser;
  #size = 1;

  constructor(recogniser: Recogniser, grammar = unigramOf(recogniser.vocabulary)) {
    [this.#recogniser, this.grammar] = [recogniser, grammar];
    const spell = spellerOf(recogniser.vocabulary, recogniser.classes);
    grammar.words.forEach((name, word) => {
      const score = grammar.score([], word);
      for (const spelling of spell(name)) {
        let node = ROOT;
        for (const token of spelling) {
          const child = this.childOf(node, token);
          node = child === NO_NODE ? this.#addChild(node, token) : child;
          if (score > this.lookahead[node]) [this.lookahead[node], this.likeliest[node]] = [score, word];
        }
        const homophones = this.words.get(node) ?? [];
        if (node !== ROOT && !homophones.includes(word)) this.words.set(node, [...homophones, word]);
      }
    });
  }

  childOf(node: number, token: number): number {
    let child = node === NO_NODE ? NO_NODE : this.firstChild[node];
    while (child !== NO_NODE && this.tokens[child] !== token) child = this.nextSibling[child];
    return child;
  }

  /** Letters spell a word themselves. Phones give the likeliest word that has them, if there is one. */
  nameOf(tokens: readonly number[]): string {
    const { vocabulary, classes } = this.#recogniser;
    const names = tokens.map((token) => classes.names![token]);
    if (vocabulary.units === 'letters') return names.join('');
    const { words, score } = this.grammar;
    const homophones = this.words.get(tokens.reduce((node, token) => this.childOf(node, token), ROOT));
    return homophones
      ? words[homophones.reduce((a, b) => (score([], b) > score([], a) ? b : a))]
      : names.join(PHONE_JOINT);
  }

  #addChild(parent: number, token: number): number {
    const node = this.#size++;
    this.tokens = withRoom(this.tokens, this.#size);
    this.firstChild = withRoom(this.firstChild, this.#size);
    this.nextSibling = withRoom(this.nextSibling, this.#size);
    this.likeliest = withRoom(this.likeliest, this.#size);
    this.lookahead = withRoom(this.lookahead, this.#size);
    this.tokens[node] = token;
    this.lookahead[node] = -Infinity;
    this.firstChild[node] = NO_NODE;
    this.nextSibling[node] = this.firstChild[parent];
    return (this.firstChild[parent] = node);
  }
}
