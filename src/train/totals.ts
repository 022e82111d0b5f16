import { RESULT_COLUMNS } from '../backends/ops.ts';

/** Sums of per-frame results, in float64 and in the frames' order, so that no timing changes a bit of them. */
export class Totals {
  frames = 0;
  loss = 0;
  correct = 0;
  weight = 0;

  add(results: Float32Array): this {
    for (let i = 0; i < results.length; i += RESULT_COLUMNS) {
      this.loss += results[i];
      this.correct += results[i + 1];
      this.weight += results[i + 2];
    }
    this.frames += results.length / RESULT_COLUMNS;
    return this;
  }

  get crossEntropy(): number {
    return this.weight > 0 ? this.loss / this.weight : 0;
  }

  get accuracy(): number {
    return this.weight > 0 ? this.correct / this.weight : 0;
  }
}
