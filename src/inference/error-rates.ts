// A recogniser's errors on a set with transcripts.
import type { Backend } from '../backends/backend.ts';
import { EXAMPLE_COLUMNS } from '../backends/ops.ts';
import { groupBy, sum } from '../base/lists.ts';
import { firstNotFinite } from '../base/matrix.ts';
import { anywhere } from '../data/buffer/planner.ts';
import type { Watch } from '../data/check/report.ts';
import { batchingSchema } from '../data/config.ts';
import { unitsOf, type Vocabulary } from '../data/text/vocabulary.ts';
import type { Corpus } from '../data/types.ts';
import type { Decoder } from '../decoding/decoder.ts';
import { countErrors, editDistance, type Edits, editsOf, type ErrorCounts } from '../decoding/edits.ts';
import { PHONE_JOINT } from '../decoding/lexicon.ts';
import { IN_ORDER } from '../engine/reading.ts';
import { type Model, scoresNotFinite } from './model.ts';
import { modelFor } from './output.ts';
import { outputsOf, Session } from './session.ts';
import type { Decoding } from './transcribe.ts';

export interface Comparison {
  readonly reference: readonly string[];
  readonly hypothesis: readonly string[];
  /** Of the words. */
  readonly edits: Edits;
  /** Letters or phones, and the boundaries between words. */
  readonly tokens: number;
  readonly tokenErrors: number;
}

export interface ScoredUtterance extends Comparison {
  /** Its number in the set. */
  readonly id: number;
  readonly key: string;
  readonly speaker?: string;
}

/** The rates are errors for each word or token of the references, so insertions can take them over 1. */
export interface ErrorRates extends ErrorCounts {
  readonly utterances: number;
  readonly words: number;
  readonly tokens: number;
  readonly wordErrorRate: number;
  readonly tokenErrorRate: number;
  /** The share with no error. */
  readonly utteranceAccuracy: number;
}

export interface RecogniserEvaluation extends ErrorRates {
  readonly frames: number;
  /** The worst first. */
  readonly speakers: readonly (ErrorRates & { readonly speaker: string })[];
}

/** Decodes every utterance, in order. */
export async function scoreTranscripts(
  model: Model,
  decoding: Decoding,
  corpus: Corpus,
  backend: Backend,
  watch: Watch = {},
): Promise<ScoredUtterance[]> {
  const session = new Session(modelFor(model, 'scores'), backend);
  const { batchSize, reading, stride } = session;
  const { context, chunking = anywhere(batchSize) } = reading;
  const buffer = corpus.buffer({
    ...batchingSchema.parse({ ...IN_ORDER, batchSize }),
    context,
    chunking,
    seed: 0,
  });
  const compare = comparerOf(model.vocabulary!);
  const scored: ScoredUtterance[] = [];
  let open: { id: number; decoder: Decoder } | undefined;
  const close = (): void => {
    if (!open) return;
    const { id, decoder } = open;
    const hypothesis = decoder.finish().map(({ name }) => name);
    scored.push({
      id,
      key: corpus.keyOf(id),
      speaker: corpus.speakerOf(id),
      ...compare(corpus.wordsOf(id), hypothesis),
    });
  };
  try {
    const engine = await session.engineFor(buffer.capacity);
    for await (const fill of buffer.fills(0)) {
      for await (const scores of outputsOf(engine, fill)) {
        const id = fill.examples[scores.first * EXAMPLE_COLUMNS + 3];
        if (firstNotFinite(scores.data) >= 0) throw scoresNotFinite();
        if (id !== open?.id) {
          close();
          open = { id, decoder: decoding.decoder(stride * corpus.periodOf(id)) };
        }
        open.decoder.push(scores);
        watch.signal?.throwIfAborted();
        watch.onProgress?.({ task: 'Transcribing', fraction: id / corpus.utterances });
      }
    }
  } finally {
    session.dispose();
  }
  close();
  return scored;
}

/** With phones, each word counts as its first pronunciation. */
export function comparerOf({
  words,
  pronunciations,
}: Vocabulary): (reference: readonly string[], hypothesis: readonly string[]) => Comparison {
  const lexicon = pronunciations && new Map(words.map((word, i) => [word, pronunciations[i]]));
  const tokensOf = (text: readonly string[]): string[] =>
    text.flatMap((word) => [' ', ...(unitsOf(word, lexicon).at(0) ?? word.split(PHONE_JOINT))]).slice(1);
  return (reference, hypothesis) => {
    const tokens = tokensOf(reference);
    const tokenErrors = editDistance(tokens, tokensOf(hypothesis));
    return {
      reference,
      hypothesis,
      edits: editsOf(reference, hypothesis),
      tokens: tokens.length,
      tokenErrors,
    };
  };
}

export function evaluationOf(scored: readonly ScoredUtterance[], { frames }: Corpus): RecogniserEvaluation {
  const speakers = [...groupBy(scored, ({ speaker }) => speaker)]
    .flatMap(([speaker, own]) => (speaker === undefined ? [] : { speaker, ...ratesOf(own) }))
    .sort((a, b) => b.wordErrorRate - a.wordErrorRate);
  return { ...ratesOf(scored), frames, speakers };
}

function ratesOf(scored: readonly Comparison[]): ErrorRates {
  const total = (of: (each: Comparison) => number): number => sum(scored.map(of));
  const counts = countErrors(scored.map(({ edits }) => edits).join(''));
  const [words, tokens] = [total(({ reference }) => reference.length), total(({ tokens }) => tokens)];
  return {
    utterances: scored.length,
    wordErrorRate: sum(Object.values(counts)) / Math.max(1, words),
    tokenErrorRate: total(({ tokenErrors }) => tokenErrors) / Math.max(1, tokens),
    utteranceAccuracy: total(({ edits }) => Number(!/[^=]/.test(edits))) / scored.length,
    words,
    tokens,
    ...counts,
  };
}
