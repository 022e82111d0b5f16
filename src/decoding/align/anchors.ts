// Where a recogniser's spikes put the tokens of a transcript, and how well it fits them.
import { argmax, type Matrix, rowsOf } from '../../base/matrix.ts';
import { BLANK, BOUNDARY } from '../../data/text/vocabulary.ts';
import { bestPath, type Exit, type Span, START, StateGraph } from './viterbi.ts';

/** A word's spellings, as tokens. It has none if it cannot be spelt. */
export type Spellings = readonly (readonly number[])[];

export interface TokenSpan extends Span {
  readonly token: number;
}

export interface AnchoredWord {
  /** A word that cannot be spelt has the one token `ANY`. */
  readonly spellings: Spellings;
  /** In frames, for each token of the spelling that fitted best. */
  readonly spikes: readonly TokenSpan[];
  readonly cost: number;
}

/**
 * A cost is the log probability of the best path of all less that of the transcript's, per token: 0 where the
 * recogniser hears just what is written. The utterance's also counts speech between the words.
 */
export interface Anchors {
  readonly words: readonly AnchoredWord[];
  readonly cost: number;
}

/** Stands for any speech. No spelling has the boundary in it, so its number is free. */
export const ANY = BOUNDARY;
const BETWEEN_WORDS = -1;
/** A state can be entered from only so many others. */
const MOST_SPELLINGS = 64;
/** The most that one row costs, so that a wrong word cannot pull its neighbours out of place. */
const MOST_COST = 10;
/** Less between words, so that speech which the transcript lacks is passed over. */
const SKIPPING_COST = 4;
/** Keeps a word that cannot be spelt from taking the pauses around it. */
const WAITING_COST = 0.01;

/** `scores` has a row for every `stride` frames. Gives nothing if there are more tokens than rows. */
export function anchorsOf(
  scores: Matrix,
  stride: number,
  transcript: readonly Spellings[],
): Anchors | undefined {
  const { rows, cols, data } = scores;
  const words = transcript.map((spellings) =>
    spellings.length > 0 ? spellings.slice(0, MOST_SPELLINGS) : [[ANY]],
  );
  const { graph, wordOf } = graphOf(words, { first: 0, end: rows });
  const likeliest = Int32Array.from({ length: rows }, (_, t) => argmax(rowsOf(scores, t, 1).data));
  const costOf = (t: number, state: number): number => {
    const [token, row] = [graph.emits[state], t * cols];
    if (token === ANY)
      return likeliest[t] > BOUNDARY ? 0 : likeliest[t] === BLANK ? WAITING_COST : SKIPPING_COST;
    const best = data[row + likeliest[t]];
    if (token !== BETWEEN_WORDS) return Math.min(MOST_COST, best - data[row + token]);
    return Math.min(SKIPPING_COST, best - Math.max(data[row + BLANK], data[row + BOUNDARY]));
  };
  const path = bestPath(graph, rows, (t, state) => -costOf(t, state));
  if (!path) return undefined;

  const found = words.map(() => ({ spikes: [] as TokenSpan[], cost: 0 }));
  let [cost, tokens] = [0, 0];
  path.forEach((state, t) => {
    cost += costOf(t, state);
    if (graph.emits[state] === BETWEEN_WORDS) return;
    const word = found[wordOf[state]];
    word.cost += costOf(t, state);
    if (graph.emits[state] === BLANK) return;
    if (state !== path[t - 1]) tokens++;
    const first = state === path[t - 1] ? word.spikes.pop()!.first : t * stride;
    word.spikes.push({ token: graph.emits[state], first, end: (t + 1) * stride });
  });
  return {
    words: found.map(({ spikes, cost }, i) => ({ spellings: words[i], spikes, cost: cost / spikes.length })),
    cost: cost / Math.max(1, tokens),
  };
}

/** Blanks and boundaries are all optional: a spike that a doubled letter shares still anchors it. */
function graphOf(words: readonly Spellings[], always: Span): { graph: StateGraph; wordOf: number[] } {
  const graph = new StateGraph();
  const wordOf: number[] = [];
  const add = (emits: number, entries: readonly Exit[], word: number): Exit => {
    const state = graph.add(emits, entries, always);
    wordOf[state] = word;
    return { state, score: 0 };
  };
  const orThrough = (emits: number, exits: Exit[], word: number): Exit[] => [
    ...exits,
    add(emits, exits, word),
  ];
  let exits = orThrough(BETWEEN_WORDS, [START], -1);
  for (const [word, spellings] of words.entries()) {
    const ends = spellings.flatMap((tokens) =>
      tokens.reduce(
        (last, token, i) => [add(token, i > 0 ? orThrough(BLANK, last, word) : last, word)],
        exits,
      ),
    );
    exits = orThrough(BETWEEN_WORDS, ends, -1);
  }
  graph.exits = exits;
  return { graph, wordOf };
}
