import type { Matrix } from '../base/matrix.ts';
import { BLANK, BOUNDARY } from '../data/text/vocabulary.ts';
import { type Decoder, RowReader, type Word } from './decoder.ts';

/** Takes each row's likeliest token, and knows no words. */
export class GreedyDecoder implements Decoder {
  readonly #nameOf: (tokens: readonly number[]) => string;
  readonly #period: number;
  readonly #rows: RowReader;
  readonly #words: { tokens: number[]; first: number; last: number }[] = [];
  #previous = BLANK;
  #isInWord = false;

  constructor(nameOf: (tokens: readonly number[]) => string, period: number) {
    [this.#nameOf, this.#period, this.#rows] = [nameOf, period, new RowReader(period)];
  }

  push(scores: Matrix): void {
    for (const _ of this.#rows.read(scores)) {
      const { best, time } = this.#rows;
      if (best === BOUNDARY) this.#isInWord = false;
      else if (best !== BLANK) {
        if (!this.#isInWord) this.#words.push({ tokens: [], first: time, last: time });
        const word = this.#words.at(-1)!;
        if (best !== this.#previous) word.tokens.push(best);
        [word.last, this.#isInWord] = [time, true];
      }
      this.#previous = best;
    }
  }

  words(): Word[] {
    return this.#words.map(({ tokens, first, last }) => ({
      name: this.#nameOf(tokens),
      start: first * this.#period,
      end: (last + 1) * this.#period,
    }));
  }

  finish(): Word[] {
    return this.words();
  }
}
