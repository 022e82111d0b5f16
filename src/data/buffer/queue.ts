import { Random } from '../../base/random.ts';
import { withoutWeightless } from '../selection.ts';
import type { BufferOptions } from '../types.ts';
import type { Source, ScannedSet } from './corpus.ts';
import type { Waiting } from './layout.ts';

/** Bound the labels that are in memory at once when few of their frames are selected. */
const MAX_FRAMES_READ = 1 << 20;
const MAX_UTTERANCES_READ = 1 << 13;

/** The examples of one epoch, in the order that they enter the buffer. Only their labels are read here. */
export class ExampleQueue {
  readonly waiting: Waiting[] = [];
  size = 0;
  #set: Source;
  #utterances: Int32Array;
  #order: Int32Array;
  #next = 0;
  #examplesPerFrame: number;
  #randomFor?: (utterance: number) => Random;

  constructor(set: Source, { scan, keepProportion }: ScannedSet, options: BufferOptions, epoch: number) {
    this.#set = set;
    this.#utterances = set.utterances;
    this.#order = options.shuffleUtterances
      ? new Random(options.seed, 'utterances', epoch).permutation(set.utterances.length)
      : set.utterances.map((_, number) => number);
    this.#examplesPerFrame = (keepProportion * scan.examples) / scan.frames;
    if (keepProportion !== 1)
      this.#randomFor = (utterance) => new Random(options.seed, 'keep', epoch, utterance);
  }

  /** Reads on until `size` examples wait, or the epoch has no more. */
  async extend(size: number): Promise<void> {
    while (this.size < size && this.#next < this.#order.length) {
      const numbers: number[] = [];
      let frames = Math.min(MAX_FRAMES_READ, (size - this.size) / this.#examplesPerFrame);
      while (frames > 0 && numbers.length < MAX_UTTERANCES_READ && this.#next < this.#order.length) {
        numbers.push(this.#order[this.#next]);
        frames -= this.#set.lengths[this.#utterances[this.#order[this.#next++]]];
      }
      const utterances = numbers.map((number) => this.#utterances[number]);
      (await this.#set.select(utterances, this.#randomFor)).forEach((selected, i) => {
        const { labels, frames } = withoutWeightless(selected);
        if (frames.length > 0)
          this.waiting.push({ number: numbers[i], utterance: utterances[i], labels, frames });
        this.size += frames.length;
      });
    }
  }

  /** Removes the first `count` examples. What is left of an utterance stays for the next fill. */
  remove(count: number): void {
    this.size -= count;
    let done = 0;
    while (count > 0 && count >= this.waiting[done].frames.length)
      count -= this.waiting[done++].frames.length;
    this.waiting.splice(0, done);
    if (count > 0) this.waiting[0] = { ...this.waiting[0], frames: this.waiting[0].frames.subarray(count) };
  }
}
