// What the greedy decoder and the beam search have in common.
import { argmax, type Matrix } from '../base/matrix.ts';
import { BLANK, BOUNDARY } from '../data/text/vocabulary.ts';

/** In seconds, from the first of its tokens to the last. CTC emits those somewhere within the word, not at its edges. */
export interface Word {
  readonly name: string;
  readonly start: number;
  readonly end: number;
}

/** Turns one utterance's scores into words, however the rows are cut into pieces. */
export interface Decoder {
  /** The next rows: scores before the softmax, or log posteriors. */
  push(scores: Matrix): void;
  /** The likeliest words so far. Later rows may change them. */
  words(): Word[];
  /** The words, given that no more rows will come. */
  finish(): Word[];
}

/** A network learns no boundary at an utterance's ends, so it gives none between sentences that lie far apart. */
const PAUSE_SECONDS = 0.75;
/** How far under a row's best a token can lie. So a search can always spell its way out of a word that it lacks. */
const FLOOR = -20;

/** Gives each row's scores less the greatest, and puts a boundary into each long pause. */
export class RowReader {
  /** Of the latest row. */
  time = -1;
  best = BLANK;
  isPause = false;
  readonly #pauseRows: number;
  #blanks = 0;

  /** `period` is the seconds from one row to the next. */
  constructor(period: number) {
    this.#pauseRows = Math.ceil(PAUSE_SECONDS / period);
  }

  /** A row is valid until the next. */
  *read({ rows, cols, data }: Matrix): Generator<Float64Array, void> {
    const row = new Float64Array(cols);
    for (let t = 0; t < rows; t++) {
      row.set(data.subarray(t * cols, (t + 1) * cols));
      this.time++;
      this.best = argmax(row);
      for (let c = 0, top = row[this.best]; c < cols; c++) row[c] = Math.max(row[c] - top, FLOOR);
      this.#blanks = this.best === BLANK ? this.#blanks + 1 : 0;
      this.isPause = this.#blanks === this.#pauseRows;
      if (this.isPause) [row[BLANK], row[BOUNDARY], this.best] = [row[BOUNDARY], 0, BOUNDARY];
      yield row;
    }
  }
}
