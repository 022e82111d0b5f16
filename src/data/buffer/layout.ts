import { sum } from '../../base/lists.ts';
import type { Run } from '../index/frame-reader.ts';
import type { Selected } from '../selection.ts';
import type { Context, FillCapacity } from '../types.ts';

export const EXAMPLE_FIELDS = 4;

/** Every frame of the runs as an example, in order, with no targets. */
export function examplesIn(runs: readonly Run[], { left }: Context): Int32Array {
  const examples = new Int32Array(EXAMPLE_FIELDS * sum(runs.map(({ count }) => count)));
  let at = 0;
  for (const { utterance, row, count } of runs) {
    for (let t = 0; t < count; t++, at += EXAMPLE_FIELDS) {
      examples[at] = row + left + t;
      examples[at + 3] = utterance;
    }
  }
  return examples;
}

/** The examples of an utterance that wait for a place in a fill. */
export interface Waiting extends Pick<Selected, 'labels' | 'frames'> {
  /** Its numbers in the corpus and in the index. */
  readonly number: number;
  readonly utterance: number;
}

/** Decides where the frames and targets of a fill's examples go. */
export class Layout {
  /** As in a `Fill`, but in the order of the corpus. */
  readonly examples: Int32Array;
  readonly targets: Float32Array;
  runs: Run[] = [];
  count = 0;
  rows = 0;
  targetCount = 0;
  #capacity: FillCapacity;
  #context: Context;

  constructor(capacity: FillCapacity, context: Context) {
    this.examples = new Int32Array(EXAMPLE_FIELDS * capacity.examples);
    this.targets = new Float32Array(2 * capacity.targets);
    this.#capacity = capacity;
    this.#context = context;
  }

  /** Starts afresh and places the first examples of the queue: `limit` of them, or as many as there is room for. */
  place(queue: readonly Waiting[], limit: number): void {
    this.runs = [];
    this.count = this.rows = this.targetCount = 0;
    for (const waiting of queue) if (!this.#placeUtterance(waiting, limit)) return;
  }

  /** Says whether all its examples found a place. */
  #placeUtterance({ number, utterance, labels, frames }: Waiting, limit: number): boolean {
    const { starts, classes, weights } = labels;
    const { examples, targets } = this;
    const { left, right } = this.#context;
    let run: { -readonly [Key in keyof Run]: number } | undefined;
    for (let i = 0; i < frames.length; i++) {
      const t = frames[i];
      const items = starts[t + 1] - starts[t];
      // A gap that the context would cover anyway does not end a run.
      const onwards = run ? t + 1 - run.first - run.count : Infinity;
      const rows = Math.min(onwards, left + 1 + right);
      const full =
        this.rows + rows > this.#capacity.rows || this.targetCount + items > this.#capacity.targets;
      if (full || this.count === limit) return false;
      if (run && rows === onwards) run.count += rows;
      else this.runs.push((run = { utterance, first: t, count: 1, row: this.rows }));
      this.rows += rows;
      const at = EXAMPLE_FIELDS * this.count++;
      examples[at] = this.rows - right - 1;
      examples[at + 1] = this.targetCount;
      examples[at + 2] = items;
      examples[at + 3] = number;
      for (let item = starts[t]; item < starts[t + 1]; item++, this.targetCount++) {
        targets[2 * this.targetCount] = classes[item];
        targets[2 * this.targetCount + 1] = weights[item];
      }
    }
    return true;
  }
}
