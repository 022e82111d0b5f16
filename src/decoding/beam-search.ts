// CTC prefix beam search. A hypothesis is a sequence of tokens, and its score sums over their alignments.
import type { Matrix } from '../base/matrix.ts';
import { BLANK, BOUNDARY } from '../data/text/vocabulary.ts';
import { type Decoder, RowReader, type Word } from './decoder.ts';
import { SENTENCE, UNKNOWN_WORD } from './grammar.ts';
import { type Lexicon, NO_NODE, ROOT } from './lexicon.ts';
import { logAdd } from './log-add.ts';

/** Scores are natural logarithms. */
export interface SearchSettings {
  /** Whether it may spell words that the lexicon lacks. */
  readonly openVocabulary: boolean;
  /** The most hypotheses that are kept, and how far under the best they may lie. */
  readonly beam: number;
  readonly width: number;
  /** Hypotheses that agree in this many last words become one. Otherwise doubts of long ago would fill the beam. */
  readonly wordsCompared: number;
  /** Of the grammar's scores, against the network's. */
  readonly lmWeight: number;
  /** Taken off for each word, and for each letter of a word that the lexicon lacks. */
  readonly wordPenalty: number;
  readonly letterPenalty: number;
}

/** Chosen on AN4's dev set. */
export const SEARCH_DEFAULTS: SearchSettings = {
  openVocabulary: false,
  beam: 32,
  width: 22,
  wordsCompared: 2,
  lmWeight: 0.5,
  wordPenalty: -1,
  letterPenalty: 1,
};

/** Only the last tokens of a word are compared, too: in a script with no spaces it has no end. */
const LONGEST_KEY = 160;

interface List<T> {
  readonly last: T;
  readonly before?: List<T>;
}

interface Prefix {
  /** Equal for the prefixes that become one. */
  readonly key: string;
  readonly words?: List<Word>;
  /** What the grammar heeds of them. */
  readonly history: readonly number[];
  /** The word under way: its node, its tokens, and the rows of the first and the last. */
  readonly node: number;
  readonly tokens?: List<number>;
  readonly length: number;
  readonly first: number;
  readonly last: number;
}

interface Hypothesis {
  /** As its strongest part has it. */
  prefix: Prefix;
  strongest: number;
  /** Over the alignments that end in a blank, those that end in its last token, and both. */
  blank: number;
  token: number;
  total: number;
  /** The language model's look-ahead: the best score that the word under way can get, as far as can be told. */
  readonly lookahead: number;
}

export class BeamSearch implements Decoder {
  readonly #lexicon: Lexicon;
  readonly #settings: SearchSettings;
  readonly #period: number;
  readonly #rows: RowReader;
  readonly #unknownScore: number;
  /** The best first. */
  #beam: Hypothesis[] = [];
  readonly #next = new Map<string, Hypothesis>();

  /** `period` is the seconds from one row to the next. */
  constructor(lexicon: Lexicon, period: number, settings: Partial<SearchSettings> = {}) {
    this.#lexicon = lexicon;
    const given = Object.entries(settings).filter(([, value]) => value !== undefined);
    this.#settings = { ...SEARCH_DEFAULTS, ...Object.fromEntries(given) };
    this.#period = period;
    this.#rows = new RowReader(period);
    this.#unknownScore = lexicon.grammar.score([], UNKNOWN_WORD);
    this.#add(this.#between(undefined, [SENTENCE]), 'blank', 0);
    this.#prune();
  }

  push(scores: Matrix): void {
    for (const row of this.#rows.read(scores)) {
      const least = this.#threshold(row);
      for (const hypothesis of this.#beam) this.#extend(hypothesis, row, least);
      this.#prune();
    }
  }

  /** The word under way is shown as the likeliest that it could become. */
  words(): Word[] {
    const { prefix } = this.#beam[0];
    const { node, words } = prefix;
    if (node === ROOT) return itemsOf(words);
    const { likeliest, words: whole } = this.#lexicon;
    const word = node === NO_NODE ? UNKNOWN_WORD : (whole.get(node)?.[0] ?? likeliest[node]);
    return [...itemsOf(words), this.#wordOf(prefix, word)];
  }

  finish(): Word[] {
    const ends = new Map<string, { words?: List<Word>; score: number }>();
    for (const { prefix, total } of this.#beam) {
      for (const [{ key, words, history }, cost] of this.#closed(prefix)) {
        const score = total + cost + this.#endScore(history);
        // The same words, with a boundary after them and without.
        const twin = ends.get(key) ?? { score: -Infinity };
        ends.set(key, { words: twin.score > score ? twin.words : words, score: logAdd(twin.score, score) });
      }
    }
    return itemsOf([...ends.values()].reduce((a, b) => (b.score > a.score ? b : a)).words);
  }

  /** What scores under this could not enter the beam: as many as it holds do better just by standing still. */
  #threshold(row: Float64Array): number {
    const { beam, width } = this.#settings;
    const [best] = this.#beam;
    const least = best.total + best.lookahead - width;
    if (this.#beam.length < beam) return least;
    let worst = Infinity;
    for (let rank = 0; rank < beam; rank++) {
      const { prefix, token, total, lookahead } = this.#beam[rank];
      const held = token + row[prefix.tokens?.last ?? BOUNDARY];
      worst = Math.min(worst, lookahead + Math.max(total + row[BLANK], held));
    }
    return Math.max(least, worst);
  }

  #extend({ prefix, blank, token, total, lookahead }: Hypothesis, row: Float64Array, least: number): void {
    const { node, tokens, history } = prefix;
    const { time, isPause } = this.#rows;
    this.#add(prefix, 'blank', total + row[BLANK]);
    if (tokens && token + lookahead + row[tokens.last] >= least)
      this.#add({ ...prefix, last: time }, 'token', token + row[tokens.last]);
    if (total + lookahead + row[BOUNDARY] >= least) {
      for (const [next, cost] of this.#closed(prefix)) {
        const score = total + row[BOUNDARY] + cost;
        this.#add(next, 'token', score);
        if (isPause && this.#lexicon.grammar.order > 1 && (node !== ROOT || history.at(-1) !== SENTENCE))
          this.#add(this.#between(next.words, [SENTENCE]), 'token', score + this.#endScore(next.history));
      }
    }
    const needed = least - total - lookahead;
    const { firstChild, nextSibling, tokens: tokenAt } = this.#lexicon;
    // A token that comes twice needs a blank between.
    const follow = (next: number, child: number): void => {
      const score = (next === tokens?.last ? blank : total) + row[next];
      if (score + this.#lookaheadOf(child, prefix.length + 1) >= least)
        this.#add(longer(prefix, next, child, time), 'token', score);
    };
    if (this.#settings.openVocabulary) {
      for (let next = BOUNDARY + 1; next < row.length; next++)
        if (row[next] >= needed) follow(next, this.#lexicon.childOf(node, next));
    } else {
      for (let child = firstChild[node]; child !== NO_NODE; child = nextSibling[child])
        if (row[tokenAt[child]] >= needed) follow(tokenAt[child], child);
    }
  }

  #add(prefix: Prefix, ending: 'blank' | 'token', score: number): void {
    if (score === -Infinity) return;
    let hypothesis = this.#next.get(prefix.key);
    if (!hypothesis) {
      const [none, lookahead] = [-Infinity, this.#lookaheadOf(prefix.node, prefix.length)];
      hypothesis = { prefix, strongest: score, blank: none, token: none, total: none, lookahead };
      this.#next.set(prefix.key, hypothesis);
    } else if (score > hypothesis.strongest) [hypothesis.prefix, hypothesis.strongest] = [prefix, score];
    hypothesis[ending] = logAdd(hypothesis[ending], score);
  }

  #prune(): void {
    const { beam, width, openVocabulary } = this.#settings;
    const all = [...this.#next.values()];
    this.#next.clear();
    for (const hypothesis of all) hypothesis.total = logAdd(hypothesis.blank, hypothesis.token);
    all.sort((a, b) => b.total + b.lookahead - a.total - a.lookahead);
    const least = all[0].total + all[0].lookahead - width;
    // However bad it is, one that could end here stays, in case the utterance does.
    const whole = all.find(
      ({ prefix: { node } }) => openVocabulary || node === ROOT || this.#lexicon.words.has(node),
    );
    this.#beam = all.filter(
      (each, rank) => each === whole || (rank < beam && each.total + each.lookahead >= least),
    );
  }

  #lookaheadOf(node: number, length: number): number {
    if (node === ROOT) return 0;
    const { lmWeight, wordPenalty, letterPenalty, openVocabulary } = this.#settings;
    const known = node === NO_NODE ? -Infinity : lmWeight * this.#lexicon.lookahead[node];
    const unknown = openVocabulary ? lmWeight * this.#unknownScore - letterPenalty * length : -Infinity;
    return Math.max(known, unknown) - wordPenalty;
  }

  /** The ways to end the word under way, and what each adds to the score. */
  #closed(prefix: Prefix): [Prefix, number][] {
    if (prefix.node === ROOT) return [[prefix, 0]];
    const { lmWeight, wordPenalty, letterPenalty, openVocabulary } = this.#settings;
    const { grammar, words } = this.#lexicon;
    return (words.get(prefix.node) ?? (openVocabulary ? [UNKNOWN_WORD] : [])).map((word) => [
      this.#between({ last: this.#wordOf(prefix, word), before: prefix.words }, [...prefix.history, word]),
      lmWeight * grammar.score(prefix.history, word) -
        wordPenalty -
        (word === UNKNOWN_WORD ? letterPenalty * prefix.length : 0),
    ]);
  }

  #endScore(history: readonly number[]): number {
    return this.#settings.lmWeight * this.#lexicon.grammar.score(history, SENTENCE);
  }

  #wordOf({ tokens, first, last }: Prefix, word: number): Word {
    const name =
      word === UNKNOWN_WORD ? this.#lexicon.nameOf(itemsOf(tokens)) : this.#lexicon.grammar.words[word];
    return { name, start: first * this.#period, end: (last + 1) * this.#period };
  }

  /** The prefix that follows some words, with none under way. */
  #between(words: List<Word> | undefined, wholeHistory: readonly number[]): Prefix {
    const history = wholeHistory.slice(Math.max(0, wholeHistory.length + 1 - this.#lexicon.grammar.order));
    let key = `${history} `;
    for (let i = 0, list = words; list && i < this.#settings.wordsCompared; i++, list = list.before)
      key += `${list.last.name} `;
    return { key: `${key}\n`, words, history, node: ROOT, tokens: undefined, length: 0, first: 0, last: 0 };
  }
}

function longer(prefix: Prefix, token: number, node: number, time: number): Prefix {
  const { key, words, history, tokens, length } = prefix;
  return {
    key:
      (node === NO_NODE && key.length > LONGEST_KEY ? key.slice(-LONGEST_KEY) : key) +
      String.fromCharCode(token),
    words,
    history,
    node,
    tokens: { last: token, before: tokens },
    length: length + 1,
    first: tokens ? prefix.first : time,
    last: time,
  };
}

function itemsOf<T>(list?: List<T>): T[] {
  const items: T[] = [];
  for (; list; list = list.before) items.push(list.last);
  return items.reverse();
}
