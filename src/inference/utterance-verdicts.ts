import { EXAMPLE_COLUMNS } from '../backends/ops.ts';
import { argmax } from '../base/matrix.ts';
import type { Fill } from '../data/types.ts';
import type { Output } from '../engine/engine.ts';
import type { ClipVerdict } from '../engine/totals.ts';

/** An utterance's number, its commonest label, the class with the highest sum of log posteriors, and its summed scores. */
type Visit = (utterance: number, label: number, guess: number, scores: Float64Array, frames: number) => void;

/**
 * Judges utterances whose frames arrive in order. Summed scores rank the classes as summed log posteriors
 * do, since the two differ by a constant on each frame.
 */
export class UtteranceVerdicts {
  readonly #visit?: Visit;
  #open?: number;
  /** For each class, the sums over the open utterance. */
  #scores = new Float64Array(0);
  #targets = new Float64Array(0);
  #frames = 0;
  #utterances = 0;
  #right = 0;

  constructor(visit?: Visit) {
    this.#visit = visit;
  }

  add({ examples, targets }: Fill, { first, rows, cols, data }: Output): void {
    if (this.#scores.length === 0)
      [this.#scores, this.#targets] = [new Float64Array(cols), new Float64Array(cols)];
    const scores = this.#scores;
    for (let row = 0; row < rows; row++) {
      const at = (first + row) * EXAMPLE_COLUMNS;
      const [firstTarget, count, utterance] = [examples[at + 1], examples[at + 2], examples[at + 3]];
      if (this.#open !== utterance) this.close();
      this.#open = utterance;
      this.#frames++;
      for (let c = 0, from = row * cols; c < cols; c++) scores[c] += data[from + c];
      for (let t = firstTarget; t < firstTarget + count; t++)
        this.#targets[targets.data[2 * t]] += targets.data[2 * t + 1];
    }
  }

  /** Judges the open utterance, and gives the counts so far. */
  close(): { utterances: number; right: number } {
    if (this.#open !== undefined) {
      const [label, guess] = [argmax(this.#targets), argmax(this.#scores)];
      this.#utterances++;
      if (guess === label) this.#right++;
      this.#visit?.(this.#open, label, guess, this.#scores, this.#frames);
    }
    [this.#open, this.#frames] = [undefined, 0];
    this.#scores.fill(0);
    this.#targets.fill(0);
    return { utterances: this.#utterances, right: this.#right };
  }
}

/** By the mean of scores that were summed over so many frames. */
export function likeliestKeyword(sums: Float64Array, frames: number): Pick<ClipVerdict, 'keyword' | 'score'> {
  const keyword = Math.min(sums.length - 1, 1 + argmax(sums.subarray(1)));
  const total = sums.reduce((sum, score) => sum + Math.exp((score - sums[keyword]) / frames), 0);
  return { keyword, score: Number((1 / total).toFixed(5)) };
}
