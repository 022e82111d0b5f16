import { RESULT_COLUMNS } from '../backends/ops.ts';

/** Each criterion's result table for some frames. One step on lattices has its summed objective too. */
export type Results = readonly Float32Array[] & {
  readonly objective?: number;
  /** Of the whole pass, with the last results of one that judges utterances. */
  readonly utteranceAccuracy?: number;
};

/** Sums of per-frame results, in float64 and in the frames' order, so that no timing changes a bit of them. */
export class Totals {
  frames = 0;
  loss = 0;
  correct = 0;
  weight = 0;
  /** The summed losses of the criteria after the first. */
  readonly otherLosses: number[] = [];
  summedObjective?: number;
  utteranceAccuracy?: number;

  add(tables: Results): this {
    const [results, ...others] = tables;
    if (tables.objective !== undefined) this.summedObjective = (this.summedObjective ?? 0) + tables.objective;
    this.utteranceAccuracy ??= tables.utteranceAccuracy;
    for (let i = 0; i < results.length; i += RESULT_COLUMNS) {
      this.loss += results[i];
      this.correct += results[i + 1];
      this.weight += results[i + 2];
    }
    this.frames += results.length / RESULT_COLUMNS;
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
