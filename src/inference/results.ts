// Where a model is right and wrong on a labelled set. Each example counts once, under its heaviest label.
import type { Backend } from '../backends/backend.ts';
import { EXAMPLE_COLUMNS } from '../backends/ops.ts';
import { argmax, type Matrix } from '../base/matrix.ts';
import type { Watch } from '../data/check/report.ts';
import type { Corpus } from '../data/types.ts';
import { scoreFrames } from './evaluate.ts';
import type { Model } from './model.ts';
import { className } from './trace.ts';

const MOST_UTTERANCES = 200;

export interface Tally {
  /** The number of the class, speaker or utterance. */
  readonly id: number;
  readonly name: string;
  readonly frames: number;
  readonly right: number;
}

/** Frames with one label that the model gave to one class. */
export interface Cell {
  readonly label: number;
  readonly guess: number;
}

/** It can be sent between threads. */
export interface Summary {
  readonly frames: number;
  readonly accuracy: number;
  readonly crossEntropy: number;
  /** One for each output of the model. */
  readonly classes: readonly Tally[];
  readonly speakers: readonly Tally[];
  /** Those with the lowest accuracy. */
  readonly utterances: readonly Tally[];
  /** The cells that are not empty, by label and then by guess. */
  readonly confusion: Record<'labels' | 'guesses' | 'counts', Int32Array>;
}

export interface Results {
  readonly summary: Summary;
  /** The utterances with most frames in a cell, or in its whole row. `frames` counts only those. */
  examples(cell: Partial<Cell>): Tally[];
}

/** An entry for each example: 12 bytes, however many classes there are. */
type Verdicts = Record<'utterances' | 'labels' | 'guesses', Int32Array>;

export async function resultsOf(
  model: Model,
  corpus: Corpus,
  backend: Backend,
  watch: Watch = {},
): Promise<Results> {
  const [utterances, labels, guesses] = [0, 1, 2].map(() => new Int32Array(corpus.frames));
  let [count, width] = [0, 0];
  const totals = await scoreFrames(model, corpus, backend, (fill, { first, rows, cols, data }) => {
    for (let row = 0; row < rows; row++, count++) {
      const at = (first + row) * EXAMPLE_COLUMNS;
      utterances[count] = fill.examples[at + 3];
      labels[count] = heaviest(fill.targets, fill.examples[at + 1], fill.examples[at + 2]);
      guesses[count] = argmax(data.subarray(row * cols, (row + 1) * cols));
    }
    width = cols;
    watch.signal?.throwIfAborted();
    watch.onProgress?.({ task: 'Scoring', fraction: count / corpus.frames });
  });
  const verdicts = { utterances, labels: labels.subarray(0, count), guesses };
  const byUtterance = (wanted?: (example: number) => boolean): Tally[] =>
    tallies(verdicts, utterances, corpus.utterances, corpus.keyOf, wanted).filter(({ frames }) => frames > 0);
  const all = byUtterance();
  return {
    summary: {
      frames: count,
      accuracy: totals.accuracy,
      crossEntropy: totals.crossEntropy,
      classes: tallies(verdicts, labels, width, (id) => className(model.classes, id)),
      speakers: bySpeaker(all, corpus),
      utterances: worstFirst(all).slice(0, MOST_UTTERANCES),
      confusion: confusionOf(verdicts, width),
    },
    examples: ({ label, guess }) =>
      byUtterance((i) => labels[i] === label && (guess === undefined || guesses[i] === guess))
        .sort((a, b) => b.frames - a.frames)
        .slice(0, MOST_UTTERANCES),
  };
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
  wanted?: (example: number) => boolean,
): Tally[] {
  const [frames, right] = [new Int32Array(length), new Int32Array(length)];
  for (let i = 0; i < labels.length; i++) {
    if (wanted && !wanted(i)) continue;
    frames[groups[i]]++;
    if (labels[i] === guesses[i]) right[groups[i]]++;
  }
  return Array.from(frames, (count, id) => ({ id, name: nameOf(id), frames: count, right: right[id] }));
}

function bySpeaker(utterances: readonly Tally[], corpus: Corpus): Tally[] {
  const speakers = new Map<string, Tally>();
  for (const { id, frames, right } of utterances) {
    const name = corpus.speakerOf(id);
    if (name === undefined) continue;
    const sums = speakers.get(name) ?? { id: speakers.size, name, frames: 0, right: 0 };
    speakers.set(name, { ...sums, frames: sums.frames + frames, right: sums.right + right });
  }
  return worstFirst([...speakers.values()]);
}

function worstFirst(list: readonly Tally[]): Tally[] {
  return list
    .filter(({ frames }) => frames > 0)
    .sort((a, b) => a.right / a.frames - b.right / b.frames || b.frames - a.frames);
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
