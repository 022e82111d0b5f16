// nnet2's training examples ("egs").
import type { Matrix } from '../../base/matrix.ts';
import type { ByteReader } from '../byte-reader.ts';
import { damaged, expectToken, readInt } from './basic.ts';
import { AUTOMATIC_METHOD } from './compress.ts';
import { readMatrix } from './matrix.ts';
import {
  PosteriorBuilder,
  type Posteriors,
  oneHot,
  readCountedFrame,
  readCountedPosteriors,
} from './posteriors.ts';
import type { ValueWriter } from './value-writer.ts';
import { readPackedIntegers, readVector } from './vectors.ts';

export interface Example {
  /** Label j belongs to row `leftContext + j`. The rows after the last label are its right context. */
  readonly labels: Posteriors;
  readonly frames: Matrix;
  readonly leftContext: number;
  /** Columns that are the same for every row, such as an i-vector. */
  readonly constants: Float32Array;
}

export function readExample(reader: ByteReader, binary: boolean): Example {
  expectToken(reader, '<NnetExample>');
  const labels = readLabels(reader, binary);
  expectToken(reader, '<InputFrames>');
  const frames = readMatrix(reader, binary);
  expectToken(reader, '<LeftContext>');
  const leftContext = readInt(reader, binary);
  if (leftContext < 0) throw damaged('the left context is negative');
  expectToken(reader, '<SpkInfo>');
  const constants = readVector(reader, binary);
  expectToken(reader, '</NnetExample>');
  return { labels, frames, leftContext, constants };
}

function readLabels(reader: ByteReader, binary: boolean): Posteriors {
  const form = expectToken(reader, '<Lab1>', '<Lab2>', '<Labels>');
  if (form === '<Lab2>') return readCountedPosteriors(reader, binary);
  if (form === '<Lab1>') {
    const classes = readPackedIntegers(reader, binary);
    if (classes.some((label) => label < 0)) throw damaged('a label is negative');
    return oneHot(classes);
  }
  const builder = new PosteriorBuilder();
  readCountedFrame(reader, binary, builder);
  return builder.build();
}

export function writeExample(out: ValueWriter, { labels, frames, leftContext, constants }: Example): void {
  out.token('<NnetExample>');
  writeLabels(out, labels);
  out.token('<InputFrames>');
  out.compressedMatrix(frames, AUTOMATIC_METHOD);
  out.token('<LeftContext>');
  out.int(leftContext);
  out.token('<SpkInfo>');
  out.vector(constants);
  out.token('</NnetExample>');
}

function writeLabels(out: ValueWriter, { starts, classes, weights }: Posteriors): void {
  const plain = starts.every((start, t) => start === t) && weights.every((weight) => weight === 1);
  out.token(plain ? '<Lab1>' : '<Lab2>');
  if (plain) return out.packedIntegers(classes);
  out.int(starts.length - 1);
  for (let t = 0; t + 1 < starts.length; t++) {
    out.int(starts[t + 1] - starts[t]);
    for (let item = starts[t]; item < starts[t + 1]; item++) {
      out.int(classes[item]);
      out.real(weights[item]);
    }
  }
}
