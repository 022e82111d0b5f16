// An HMM with no blank for one utterance: three states for each token, and optional pauses between the words.
// Each state is confined to the frames around its token's spike, so that the search grows only as the utterance does.
import type { Matrix } from '../../base/matrix.ts';
import { type AnchoredWord, ANY, type TokenSpan } from './anchors.ts';
import { type Anchored, guesserOf, REACH } from './first-guess.ts';
import { pdfOf, PAUSE, STATES } from './pdfs.ts';
import type { Scorer } from './scorer.ts';
import { bestPath, type Exit, type Span, START, StateGraph } from './viterbi.ts';

/** In frames: how far a token may pass its neighbours' spikes. */
const SLACK = 10;
const LEAST_PAUSE = 5;
const PAUSE_COST = 20;
/** A silent letter or a swallowed phone leaves out states, though never all three. */
const SKIP_COST = 6;
/** A frame of a token costs 1 for each frame that it lies further than this from the first guess. */
const FREE_DISTANCE = 4;

/** A way out of a state, with how many of the following states a path may still skip. */
interface Leap extends Exit {
  readonly skips: number;
}

interface Token {
  readonly word: number;
  readonly token: number;
  readonly expected: Span;
}

export class Hmm {
  readonly features: Matrix;
  readonly #words: readonly AnchoredWord[];
  readonly #lag: number;
  readonly #graph = new StateGraph();
  /** By state. A pause has none. */
  readonly #tokens: (Token | undefined)[] = [undefined];

  /** The spikes come `lag` frames after the sounds. */
  constructor(anchored: Anchored, lag: number) {
    const { features, words } = anchored;
    const guesses = guesserOf(anchored)(lag);
    [this.features, this.#words, this.#lag] = [features, words, lag];
    let leaps = this.#addPause([{ ...START, skips: STATES - 1 }], 0);
    for (const [word, { spellings }] of words.entries()) {
      const ends = spellings.flatMap((tokens) => this.#addSpelling(leaps, word, tokens, guesses[word]));
      leaps = this.#addPause(ends, word + 1);
    }
    this.#graph.exits = leaps;
  }

  /** The pdf of each frame, and the tokens of each word. */
  align(scorer: Scorer): { pdfs: Int32Array; words: TokenSpan[][] } {
    const { emits } = this.#graph;
    const [scoredAt, scores]: number[][] = [[], []];
    // There is always a path: the one that has each token at its spike.
    const path = bestPath(this.#graph, this.features.rows, (t, state) => {
      const pdf = emits[state];
      if (scoredAt[pdf] !== t) {
        scoredAt[pdf] = t;
        scores[pdf] = scorer.score(pdf, this.features, t);
      }
      const expected = this.#tokens[state]?.expected;
      return scores[pdf] - (expected ? Math.max(0, expected.first - t, t + 1 - expected.end) : 0);
    })!;
    const words = this.#words.map((): TokenSpan[] => []);
    for (let first = 0, end = 0; first < path.length; first = end) {
      const own = this.#tokens[path[first]];
      while (end < path.length && this.#tokens[path[end]] === own) end++;
      if (own) words[own.word].push({ token: own.token, first, end });
    }
    return { pdfs: path.map((state) => emits[state]), words };
  }

  /** The frames between the last spike before a word and its own first, both included. */
  #gapBefore(word: number): Span {
    return {
      first: this.#words[word - 1]?.spikes.at(-1)!.first ?? 0,
      end: this.#words[word]?.spikes[0].end ?? this.features.rows,
    };
  }

  #addState(pdf: number, entries: readonly Exit[], { first, end }: Span, token?: Token): Leap {
    const window = {
      first: first - SLACK - Math.max(0, this.#lag),
      end: end + SLACK + Math.max(0, -this.#lag),
    };
    this.#tokens.push(token);
    return { state: this.#graph.add(pdf, entries, window), score: 0, skips: STATES - 1 };
  }

  /** Gives the ways into the word: past the pause, or through it. At the utterance's ends it is free, and may be short. */
  #addPause(leaps: readonly Leap[], word: number): Leap[] {
    const isInner = word > 0 && word < this.#words.length;
    let entries: Exit[] = leaps.map(({ state, score }) => ({
      state,
      score: score - (isInner ? PAUSE_COST : 0),
    }));
    for (let i = 1; isInner && i < LEAST_PAUSE; i++)
      entries = [this.#addState(PAUSE, entries, this.#gapBefore(word))];
    return [...leaps, this.#addState(PAUSE, entries, this.#gapBefore(word))];
  }

  #addSpelling(
    entries: readonly Leap[],
    word: number,
    tokens: readonly number[],
    guesses: readonly Span[],
  ): readonly Leap[] {
    const { spikes } = this.#words[word];
    let leaps = entries;
    for (const [i, token] of tokens.entries()) {
      // Another spelling than that of the spikes is laid along them.
      const low = Math.floor((i * spikes.length) / tokens.length);
      const high = Math.ceil(((i + 1) * spikes.length) / tokens.length) - 1;
      // The recogniser may have heard only a part of a word that it cannot spell.
      const [reach, free] = token === ANY ? [Infinity, REACH] : [REACH, FREE_DISTANCE];
      const window = {
        first: spikes[low - 1]?.first ?? Math.max(this.#gapBefore(word).first, spikes[low].first - reach),
        end: spikes[high + 1]?.end ?? Math.min(this.#gapBefore(word + 1).end, spikes[high].end + reach),
      };
      const expected = {
        first: guesses[low].first - free,
        end: guesses[high].end + free,
      };
      const own = { word, token, expected };
      for (let part = 0; part < STATES; part++) {
        const skipping = leaps.flatMap(({ state, score, skips }) =>
          skips > 0 ? { state, score: score - SKIP_COST, skips: skips - 1 } : [],
        );
        leaps = [this.#addState(pdfOf(token, tokens.length) + part, leaps, window, own), ...skipping];
      }
    }
    return leaps;
  }
}
