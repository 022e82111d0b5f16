// Where a model is right and wrong on a labelled set. Each example counts once, under its heaviest label.
// Where each utterance has one label, the classes, the speakers and the confusions count utterances instead.
import type { Backend } from '../backends/backend.ts';
import { EXAMPLE_COLUMNS } from '../backends/ops.ts';
import { argmax, type Matrix } from '../base/matrix.ts';
import type { Watch } from '../data/check/report.ts';
import type { Corpus } from '../data/types.ts';
import type { ClipVerdict } from '../engine/totals.ts';
import { scoreFrames } from './evaluate.ts';
import { canDetect } from './keywords.ts';
import type { Model } from './model.ts';
import { className } from './trace.ts';
import { likeliestKeyword, UtteranceVerdicts } from './utterance-verdicts.ts';

const MOST_UTTERANCES = 200;

export interface Tally {
  /** The number of the class, speaker or utterance. */
  readonly id: number;
  readonly name: string;
  /** Of frames, or in the summary's `unit`. */
  readonly count: number;
  readonly right: number;
}

/** Frames or utterances with one label that the model gave to one class. */
export interface Cell {
  readonly label: number;
  readonly guess: number;
}

/** It can be sent between threads. */
export interface Summary {
  /** What `classes`, `speakers` and `confusion` count. */
  readonly unit: 'frames' | 'utterances';
  readonly frames: number;
  readonly frameAccuracy: number;
  /** Present if the unit is utterances. */
  readonly utteranceAccuracy?: number;
  readonly crossEntropy: number;
  /** One for each output of the model. */
  readonly classes: readonly Tally[];
  readonly speakers: readonly Tally[];
  /** Those with the lowest frame accuracy. */
  readonly utterances: readonly Tally[];
  /** The cells that are not empty, by label and then by guess. */
  readonly confusion: Record<'labels' | 'guesses' | 'counts', Int32Array>;
}

export interface ScoredClip extends ClipVerdict, Pick<Tally, 'id' | 'name'> {}

export interface Results {
  readonly summary: Summary;
  /** Of a keyword model, on a set with one label an utterance. */
  readonly clips: readonly ScoredClip[];
  /** The utterances with most in a cell, or in its whole row. `count` is only of that. */
  examples(cell: Partial<Cell>): Tally[];
}

/** An entry for each example or utterance: 12 bytes, however many classes there are. */
type Verdicts = Record<'utterances' | 'labels' | 'guesses', Int32Array>;

export async function resultsOf(
  model: Model,
  corpus: Corpus,
  backend: Backend,
  watch: Watch = {},
): Promise<Results> {
  const ofFrames = new VerdictList(corpus.frames);
  const ofUtterances = corpus.oneLabelEach ? new VerdictList(corpus.utterances) : undefined;
  const clips: ScoredClip[] = [];
  const detects = canDetect(model);
  const scorer =
    ofUtterances &&
    new UtteranceVerdicts((id, label, guess, scores, frames) => {
      ofUtterances.add(id, label, guess);
      const seconds = frames * corpus.periodOf(id);
      if (detects)
        clips.push({
          id,
          name: corpus.keyOf(id),
          label,
          guess,
          seconds,
          ...likeliestKeyword(scores, frames),
        });
    });
  let width = 0;
  const totals = await scoreFrames(model, corpus, backend, (fill, batch) => {
    const { first, rows, cols, data } = batch;
    for (let row = 0; row < rows; row++) {
      const at = (first + row) * EXAMPLE_COLUMNS;
      const label = heaviest(fill.targets, fill.examples[at + 1], fill.examples[at + 2]);
      ofFrames.add(fill.examples[at + 3], label, argmax(data.subarray(row * cols, (row + 1) * cols)));
    }
    scorer?.add(fill, batch);
    width = cols;
    watch.signal?.throwIfAborted();
    watch.onProgress?.({ task: 'Scoring', fraction: ofFrames.count / corpus.frames });
  });
  const counts = scorer?.close();
  const verdicts = (ofUtterances ?? ofFrames).finish();
  const { labels, guesses } = verdicts;
  const byUtterance = (of: Verdicts, wanted?: (entry: number) => boolean): Tally[] =>
    tallies(of, of.utterances, corpus.utterances, corpus.keyOf, wanted).filter(({ count }) => count > 0);
  return {
    summary: {
      unit: counts ? 'utterances' : 'frames',
      frames: ofFrames.count,
      frameAccuracy: totals.accuracy,
      utteranceAccuracy: counts && counts.right / counts.utterances,
      crossEntropy: totals.crossEntropy,
      classes: tallies(verdicts, labels, width, (id) => className(model.classes, id)),
      speakers: bySpeaker(byUtterance(verdicts), corpus),
      utterances: worstFirst(byUtterance(ofFrames.finish())).slice(0, MOST_UTTERANCES),
      confusion: confusionOf(verdicts, width),
    },
    clips,
    examples: ({ label, guess }) =>
      byUtterance(verdicts, (i) => labels[i] === label && (guess === undefined || guesses[i] === guess))
        .sort((a, b) => b.count - a.count)
        .slice(0, MOST_UTTERANCES),
  };
}

class VerdictList {
  count = 0;
  readonly #columns: Int32Array[];

  constructor(most: number) {
    this.#columns = [0, 1, 2].map(() => new Int32Array(most));
  }

  add(utterance: number, label: number, guess: number): void {
    this.#columns[0][this.count] = utterance;
    this.#columns[1][this.count] = label;
    this.#columns[2][this.count++] = guess;
  }

  finish(): Verdicts {
    const [utterances, labels, guesses] = this.#columns.map((column) => column.subarray(0, this.count));
    return { utterances, labels, guesses };
  }
}

function heaviest({ data }: Matrix, first: number, count: number): number {
  let best = first;
  for (let row = first + 1; row < first + count; row++)
    if (data[2 * row + 1] > data[2 * best + 1]) best = row;
  return data[2 * best];
}

function tallies(
  { labels, guesses }: Verdicts,
  groups: Int32Array,
  length: number,
  nameOf: (id: number) => string,
  wanted?: (entry: number) => boolean,
): Tally[] {
  const [counts, right] = [new Int32Array(length), new Int32Array(length)];
  for (let i = 0; i < labels.length; i++) {
    if (wanted && !wanted(i)) continue;
    counts[groups[i]]++;
    if (labels[i] === guesses[i]) right[groups[i]]++;
  }
  return Array.from(counts, (count, id) => ({ id, name: nameOf(id), count, right: right[id] }));
}

function bySpeaker(utterances: readonly Tally[], corpus: Corpus): Tally[] {
  const speakers = new Map<string, Tally>();
  for (const { id, count, right } of utterances) {
    const name = corpus.speakerOf(id);
    if (name === undefined) continue;
    const sums = speakers.get(name) ?? { id: speakers.size, name, count: 0, right: 0 };
    speakers.set(name, { ...sums, count: sums.count + count, right: sums.right + right });
  }
  return worstFirst([...speakers.values()]);
}

function worstFirst(list: readonly Tally[]): Tally[] {
  return list
    .filter(({ count }) => count > 0)
    .sort((a, b) => a.right / a.count - b.right / b.count || b.count - a.count);
}

function confusionOf({ labels, guesses }: Verdicts, width: number): Summary['confusion'] {
  const codes = Float64Array.from(labels, (label, i) => label * width + guesses[i]).sort();
  const starts = labels.map((_, i) => i).filter((i) => codes[i] !== codes[i - 1]);
  return {
    labels: starts.map((i) => Math.floor(codes[i] / width)),
    guesses: starts.map((i) => codes[i] % width),
    counts: starts.map((i, cell) => (starts[cell + 1] ?? codes.length) - i),
  };
}
