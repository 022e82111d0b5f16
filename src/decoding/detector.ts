// Finds keywords in a keyword model's scores as they arrive. How the rows are cut into pieces changes nothing.
import { range } from '../base/lists.ts';
import type { Matrix } from '../base/matrix.ts';

export interface Detection {
  readonly label: string;
  /** In seconds. */
  readonly start: number;
  readonly duration: number;
  /** From 0 to 1: the word's posterior, had it been a clip of its own. */
  readonly score: number;
}

/** In seconds. A peak is no word of its own if a higher one lies this near, or this near with no dip between. */
const [NEAR, SAME_WORD] = [0.25, 0.6];
/** How far a class's score must fall between two words. */
const DIP = 4;
/** In seconds. A word is looked for this near to its peak, and ends at a pause of this length. */
const [SEARCH, PAUSE] = [0.3, 0.12];

interface Row {
  readonly scores: Float32Array;
  /** The likeliest keyword, and its score less that of the first class. */
  readonly keyword: number;
  readonly margin: number;
  readonly level: number;
}

export class Detector {
  readonly #classes: readonly string[];
  readonly #period: number;
  readonly #threshold: number;
  readonly #rows: Row[] = [];
  /** The rows that were let go, and the first of those held that is not judged yet. */
  #dropped = 0;
  #next = 0;

  /** The first class is never detected. `period` is the seconds from one row to the next. */
  constructor(classes: readonly string[], period: number, threshold: number) {
    [this.#classes, this.#period, this.#threshold] = [classes, period, threshold];
  }

  /** A row has the score of each class, and then log energies. The threshold only leaves detections out. */
  push({ rows, cols, data }: Matrix, last: boolean): Detection[] {
    const found: Detection[] = [];
    const reach = this.#rowsIn(SAME_WORD);
    const judgeUpTo = (end: number): void => {
      for (; this.#next < end; this.#next++) {
        const detection = this.#isPeak(this.#next) ? this.#wordAt(this.#next) : undefined;
        if (detection && detection.score >= this.#threshold) found.push(detection);
      }
    };
    for (let t = 0; t < rows; t++) {
      this.#rows.push(rowFrom(data.subarray(t * cols, (t + 1) * cols), this.#classes.length));
      judgeUpTo(this.#rows.length - reach);
      if (this.#next < 4 * reach) continue;
      this.#rows.splice(0, 2 * reach);
      this.#dropped += 2 * reach;
      this.#next -= 2 * reach;
    }
    if (last) judgeUpTo(this.#rows.length);
    return found;
  }

  #isPeak(t: number): boolean {
    const rows = this.#rows;
    const { keyword, margin } = rows[t];
    const [near, far] = [this.#rowsIn(NEAR), this.#rowsIn(SAME_WORD)];
    for (const step of [-1, 1]) {
      let dipped = false;
      for (let d = 1, row; d <= far && (d <= near || !dipped) && (row = rows[t + step * d]); d++) {
        if (row.margin > margin || (row.margin === margin && step < 0)) return false;
        dipped ||= row.scores[keyword] - row.scores[0] < margin - DIP;
      }
    }
    return true;
  }

  #wordAt(t: number): Detection {
    const rows = this.#rows;
    const { keyword, scores } = rows[t];
    const around = (seconds: number): number[] =>
      range(2 * this.#rowsIn(seconds) + 1, t - this.#rowsIn(seconds)).filter((u) => rows[u]);
    const loudest = around(SEARCH).reduce((a, b) => (rows[b].level > rows[a].level ? b : a));
    const all = around(SAME_WORD);
    const floor = Math.min(...all.map((u) => rows[u].level));
    const least = Math.max(floor + 0.25 * (rows[loudest].level - floor), rows[loudest].level - 7);
    const [first, end] = [-1, 1].map((step) => {
      let edge = loudest;
      for (let u = loudest; all.includes(u) && Math.abs(u - edge) <= this.#rowsIn(PAUSE); u += step)
        if (rows[u].level >= least) edge = u;
      return edge;
    });
    return {
      label: this.#classes[keyword],
      start: (this.#dropped + first) * this.#period,
      duration: (end + 1 - first) * this.#period,
      score: 1 / scores.reduce((sum, score) => sum + Math.exp(score - scores[keyword]), 0),
    };
  }

  #rowsIn(seconds: number): number {
    return Math.max(1, Math.round(seconds / this.#period));
  }
}

function rowFrom(values: Float32Array, classes: number): Row {
  let keyword = 1;
  for (let k = 2; k < classes; k++) if (values[k] > values[keyword]) keyword = k;
  let energy = 0;
  for (let c = classes; c < values.length; c++) energy += Math.exp(values[c]);
  return {
    scores: values.slice(0, classes),
    keyword,
    margin: values[keyword] - values[0],
    level: Math.log(energy),
  };
}
