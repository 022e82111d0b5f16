// A back-off n-gram model in typed arrays: about 24 bytes an n-gram.
import type { ByteSource } from '../base/bytes.ts';
import { withRoom } from '../base/room.ts';
import { readArpa } from '../formats/arpa.ts';

/** The entry of the empty history. */
const EMPTY = 0;
const FREE = 0;

export class Ngrams {
  readonly name: string;
  order = 0;
  /** As the file spells them. A word is its place here. */
  words: readonly string[] = [];
  /** By entry: the entry of all its words but the last, and that last word. */
  #contexts = new Int32Array(1);
  #lastWords = new Int32Array(1);
  /** Natural logarithms. A score is NaN where pruning has left only longer n-grams. */
  #scores = new Float32Array(1);
  #backOffs = new Float32Array(1);
  #size = 1;
  /** A hash table of entries, with linear probing. */
  #slots = new Int32Array(1024);

  /** Reads an ARPA file that has been unpacked. */
  static async read(source: ByteSource): Promise<Ngrams> {
    const model = new Ngrams(source.name);
    model.words = await readArpa(source, (words, score, backOff) => {
      let entry = EMPTY;
      for (const word of words) entry = model.#find(entry, word) || model.#add(entry, word);
      model.#scores[entry] = Math.LN10 * score;
      model.#backOffs[entry] = Math.LN10 * backOff;
      model.order = words.length;
    });
    return model;
  }

  private constructor(name: string) {
    this.name = name;
  }

  /** The natural logarithm of a word's probability. In the history, −1 is a word that the model lacks. */
  score(history: readonly number[], word: number): number {
    let backOff = 0;
    for (let from = Math.max(0, history.length + 1 - this.order); from <= history.length; from++) {
      let [context, at] = [EMPTY, from];
      while (at < history.length && (context = this.#find(context, history[at])) !== FREE) at++;
      if (at < history.length) continue;
      const entry = this.#find(context, word);
      if (entry !== FREE && !Number.isNaN(this.#scores[entry])) return backOff + this.#scores[entry];
      backOff += this.#backOffs[context];
    }
    return -Infinity;
  }

  #find(context: number, word: number): number {
    return this.#slots[this.#slotOf(context, word)];
  }

  /** Where that entry is, or else where it would go. */
  #slotOf(context: number, word: number): number {
    const slots = this.#slots;
    const hash = Math.imul(Math.imul(context, 0x9e3779b1) ^ word, 0x85ebca6b);
    for (let slot = hash ^ (hash >>> 15); ; slot++) {
      const entry = slots[(slot &= slots.length - 1)];
      if (entry === FREE || (this.#contexts[entry] === context && this.#lastWords[entry] === word))
        return slot;
    }
  }

  #add(context: number, word: number): number {
    const entry = this.#size++;
    this.#contexts = withRoom(this.#contexts, this.#size);
    this.#lastWords = withRoom(this.#lastWords, this.#size);
    this.#scores = withRoom(this.#scores, this.#size);
    this.#backOffs = withRoom(this.#backOffs, this.#size);
    this.#contexts[entry] = context;
    this.#lastWords[entry] = word;
    this.#scores[entry] = NaN;
    const isFull = this.#size > 0.7 * this.#slots.length;
    if (isFull) this.#slots = new Int32Array(2 * this.#slots.length);
    for (let each = isFull ? 1 : entry; each <= entry; each++)
      this.#slots[this.#slotOf(this.#contexts[each], this.#lastWords[each])] = each;
    return entry;
  }
}
