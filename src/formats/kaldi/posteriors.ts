import { UserError } from '../../base/errors.ts';
import { withRoom } from '../../base/room.ts';
import { carve, carved } from '../../base/slab.ts';
import type { ByteReader } from '../byte-reader.ts';
import {
  isLineEnd,
  mostNumbersIn,
  OPEN,
  parseNumbersInto,
  readCount,
  readInt,
  readReal,
  skipBlanks,
  takeBracketed,
} from './basic.ts';

/** Weighted classes for each frame. Frame t has the items from `starts[t]` up to `starts[t + 1]`. */
export interface Posteriors {
  readonly starts: Int32Array;
  readonly classes: Int32Array;
  readonly weights: Float32Array;
}

/** Gathers posteriors frame by frame. */
export class PosteriorBuilder {
  #starts = [0];
  #classes: number[] = [];
  #weights: number[] = [];

  add(label: number, weight: number): void {
    this.#classes.push(label);
    this.#weights.push(weight);
  }

  endFrame(): void {
    this.#starts.push(this.#classes.length);
  }

  build(): Posteriors {
    return {
      starts: carved(Int32Array, this.#starts),
      classes: carved(Int32Array, this.#classes),
      weights: carved(Float32Array, this.#weights),
    };
  }
}

/** One class of weight 1 for each frame, or none where it is negative. */
export function oneHot(labels: Int16Array | Int32Array): Posteriors {
  const starts = carve(Int32Array, labels.length + 1);
  const classes = carve(Int32Array, labels.length);
  let count = 0;
  for (let t = 0; t < labels.length; t++) {
    if (labels[t] >= 0) classes[count++] = labels[t];
    starts[t + 1] = count;
  }
  return {
    starts,
    classes: count < labels.length ? classes.subarray(0, count) : classes,
    weights: carve(Float32Array, count).fill(1),
  };
}

/** Posteriors as a table's value. */
export function readPosteriors(reader: ByteReader, binary: boolean): Posteriors {
  if (binary) return readCountedPosteriors(reader, true);
  const builder = new PosteriorBuilder();
  let pairs = carve(Float32Array, 32);
  for (let frame = 0; skipBlanks(reader) === OPEN; frame++) {
    const text = takeBracketed(reader);
    pairs = withRoom(pairs, mostNumbersIn(text));
    const count = parseNumbersInto(text, 0, text.length, pairs);
    for (let i = 0; i < count; i += 2) {
      if (!Number.isInteger(pairs[i]) || i + 1 === count) {
        throw new UserError(`frame ${frame} is not a list of pairs "class weight".`);
      }
      builder.add(pairs[i], pairs[i + 1]);
    }
    builder.endFrame();
  }
  if (!isLineEnd(reader.peek())) throw new UserError('each frame of a posterior must stand between [ and ].');
  return builder.build();
}

/** The form that has counts in place of brackets: binary anywhere, and text inside an example. */
export function readCountedPosteriors(reader: ByteReader, binary: boolean): Posteriors {
  const builder = new PosteriorBuilder();
  for (let frames = readCount(reader, binary, binary ? 5 : 2); frames > 0; frames--) {
    readCountedFrame(reader, binary, builder);
  }
  return builder.build();
}

export function readCountedFrame(reader: ByteReader, binary: boolean, builder: PosteriorBuilder): void {
  for (let items = readCount(reader, binary, binary ? 10 : 4); items > 0; items--) {
    builder.add(readInt(reader, binary), readReal(reader, binary));
  }
  builder.endFrame();
}
