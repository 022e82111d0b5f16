import type { ByteSource } from '../../base/bytes.ts';
import { carved } from '../../base/slab.ts';
import { bytesOf } from '../../formats/byte-reader.ts';
import { type Posteriors, oneHot } from '../../formats/kaldi/posteriors.ts';
import { type Scratch, Spool } from '../files/scratch.ts';
import { Columns } from './columns.ts';
import { readRanges } from './ranges.ts';

/** A class for each frame, negative where it has none, or weighted classes. */
export type FrameLabels = Int32Array | Posteriors;

/** How one kind of value with an item for each frame becomes a record, and comes back. */
export interface Codec<In, Out> {
  encode(value: In): { frames: number; form: number; parts: ArrayBufferView[] };
  /** `record` is aligned for any type, and the value may keep it. */
  decode(record: Uint8Array<ArrayBuffer>, frames: number, form: number): Out;
}

const [SHORT, LONG, SOFT] = [0, 1, 2];

export const LABEL_CODEC: Codec<FrameLabels, Posteriors> = {
  encode(labels) {
    if ('starts' in labels) {
      return {
        frames: labels.starts.length - 1,
        form: SOFT,
        parts: [labels.starts, labels.classes, labels.weights],
      };
    }
    const short = labels.every((label) => label < 2 ** 15);
    return {
      frames: labels.length,
      form: short ? SHORT : LONG,
      parts: [short ? carved(Int16Array, labels) : labels],
    };
  },
  decode({ buffer, byteOffset: at }, frames, form) {
    if (form !== SOFT)
      return oneHot(form === SHORT ? new Int16Array(buffer, at, frames) : new Int32Array(buffer, at, frames));
    const starts = new Int32Array(buffer, at, frames + 1);
    const classes = new Int32Array(buffer, at + starts.byteLength, starts[frames]);
    const weights = new Float32Array(buffer, classes.byteOffset + classes.byteLength, classes.length);
    return { starts, classes, weights };
  },
};

export const WEIGHT_CODEC: Codec<Float32Array, Float32Array> = {
  encode: (weights) => ({ frames: weights.length, form: 0, parts: [weights] }),
  decode: ({ buffer, byteOffset }, frames) => new Float32Array(buffer, byteOffset, frames),
};

/** Labels or frame weights by utterance number. Those of a large corpus would not fit in memory. */
export class LabelStore<In, Out> {
  /** How many utterances it has. */
  size = 0;
  #entries = new Columns({
    present: Uint8Array,
    offset: Float64Array,
    bytes: Int32Array,
    frames: Int32Array,
    form: Uint8Array,
  });
  #codec: Codec<In, Out>;
  #spool: Spool;
  #source?: ByteSource;

  constructor(scratch: Scratch, codec: Codec<In, Out>) {
    this.#spool = new Spool(scratch);
    this.#codec = codec;
  }

  async add(utterance: number, value: In): Promise<void> {
    const { frames, form, parts } = this.#codec.encode(value);
    const offset = this.#spool.size;
    for (const part of parts) await this.#spool.write(bytesOf(part));
    this.#entries.set(utterance, { present: 1, offset, bytes: this.#spool.size - offset, frames, form });
    this.size++;
  }

  /** Ends adding and allows reading. */
  async finish(): Promise<void> {
    this.#source = await this.#spool.finish('The scratch file of labels');
  }

  has(utterance: number): boolean {
    return this.#entries.get(utterance, 'present') === 1;
  }

  frames(utterance: number): number {
    return this.#entries.get(utterance, 'frames');
  }

  bytes(utterance: number): number {
    return this.#entries.get(utterance, 'bytes');
  }

  /** The value of each utterance, in memory that is the caller's own. */
  async read(utterances: readonly number[]): Promise<Out[]> {
    const values: Out[] = [];
    const ranges = utterances.map((utterance, index) => {
      const offset = this.#entries.get(utterance, 'offset');
      return { source: this.#source!, offset, length: this.bytes(utterance), utterance, index };
    });
    await readRanges(ranges, ({ utterance, index }, bytes) => {
      const record = carved(Uint8Array, bytes);
      values[index] = this.#codec.decode(
        record,
        this.frames(utterance),
        this.#entries.get(utterance, 'form'),
      );
    });
    return values;
  }
}
