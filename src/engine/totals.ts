import { RESULT_COLUMNS } from '../backends/ops.ts';

/** What a model makes of a recording that has one label. */
export interface ClipVerdict {
  readonly label: number;
  readonly seconds: number;
  /** The likeliest class. */
  readonly guess: number;
  /** The likeliest but for the first, which is a keyword model's `_unknown_`, and its posterior. */
  readonly keyword: number;
  readonly score: number;
}

/** What some steps came to. */
export interface Results {
  /** How far they take their pass. */
  readonly frames: number;
  /** Each criterion's rows of results, which may be fewer than the frames, or more. */
  readonly tables: readonly Float32Array[];
  /** Of a step on lattices, summed. */
  readonly objective?: number;
  /** Of the whole pass, with the last results of one that judges utterances. */
  readonly utteranceAccuracy?: number;
  readonly clips?: readonly ClipVerdict[];
}

/** Sums of results, in float64 and in the frames' order, so that no timing changes a bit of them. */
export class Totals {
  frames = 0;
  loss = 0;
  correct = 0;
  weight = 0;
  /** The summed losses of the criteria after the first. */
  readonly otherLosses: number[] = [];
  summedObjective?: number;
  utteranceAccuracy?: number;
  clips?: readonly ClipVerdict[];

  add({ frames, tables, objective, utteranceAccuracy, clips }: Results): this {
    const [results, ...others] = tables;
    if (objective !== undefined) this.summedObjective = (this.summedObjective ?? 0) + objective;
    this.utteranceAccuracy ??= utteranceAccuracy;
    this.clips ??= clips;
    for (let i = 0; i < results.length; i += RESULT_COLUMNS) {
      this.loss += results[i];
      this.correct += results[i + 1];
      this.weight += results[i + 2];
    }
    this.frames += frames;
    others.forEach((other, n) => {
      this.otherLosses[n] ??= 0;
      for (let i = 0; i < other.length; i += RESULT_COLUMNS) this.otherLosses[n] += other[i];
    });
    return this;
  }

  get finite(): boolean {
    return [this.loss, this.summedObjective ?? 0, ...this.otherLosses].every(Number.isFinite);
  }

  get crossEntropy(): number {
    return this.weight > 0 ? this.loss / this.weight : 0;
  }

  /** Of a sequence criterion, per frame. */
  get objective(): number | undefined {
    return this.summedObjective && this.summedObjective / this.weight;
  }

  get accuracy(): number {
    return this.weight > 0 ? this.correct / this.weight : 0;
  }
}
