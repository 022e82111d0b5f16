// nnet2's training examples ("egs").
import { type Matrix, zeros } from '../../base/matrix.ts';
import type { ByteReader } from '../byte-reader.ts';
import { damaged, expectToken, readInt } from './basic.ts';
import { AUTOMATIC_METHOD } from './compress.ts';
import type { StoredMatrix } from './matrix-types.ts';
import { locateMatrix, readMatrix } from './matrix.ts';
import {
  PosteriorBuilder,
  type Posteriors,
  oneHot,
  readCountedFrame,
  readCountedPosteriors,
} from './posteriors.ts';
import type { ValueWriter } from './value-writer.ts';
import { readPackedIntegers, readVector } from './vectors.ts';

/** The features of an example of either kind. */
export interface InputFrames<Frames = Matrix> {
  readonly frames: Frames;
  readonly leftContext: number;
  /** Columns that are the same for every row, such as an i-vector. */
  readonly constants: Float32Array;
}

export interface Example<Frames = Matrix> extends InputFrames<Frames> {
  /** Label j belongs to row `leftContext + j`. The rows after the last label are its right context. */
  readonly labels: Posteriors;
}

type FramesReader<Frames> = (reader: ByteReader, binary: boolean) => Frames;

export function readExample(reader: ByteReader, binary: boolean): Example {
  return readExampleBy(reader, binary, readMatrix);
}

/** Reads a binary example, but only finds where its frames lie. */
export function locateExample(reader: ByteReader): Example<StoredMatrix> {
  return readExampleBy(reader, true, locateMatrix);
}

function readExampleBy<Frames>(
  reader: ByteReader,
  binary: boolean,
  readFrames: FramesReader<Frames>,
): Example<Frames> {
  expectToken(reader, '<NnetExample>');
  const labels = readLabels(reader, binary);
  const { frames, leftContext, constants } = readInputFrames(reader, binary, readFrames);
  expectToken(reader, '</NnetExample>');
  return { labels, frames, leftContext, constants };
}

export function readInputFrames<Frames>(
  reader: ByteReader,
  binary: boolean,
  readFrames: FramesReader<Frames>,
): InputFrames<Frames> {
  expectToken(reader, '<InputFrames>');
  const frames = readFrames(reader, binary);
  expectToken(reader, '<LeftContext>');
  const leftContext = readInt(reader, binary);
  if (leftContext < 0) throw damaged('the left context is negative');
  expectToken(reader, '<SpkInfo>');
  const constants = readVector(reader, binary);
  return { frames, leftContext, constants };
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

export function writeExample(out: ValueWriter, example: Example): void {
  out.token('<NnetExample>');
  writeLabels(out, example.labels);
  writeInputFrames(out, example);
  out.token('</NnetExample>');
}

export function writeInputFrames(out: ValueWriter, { frames, leftContext, constants }: InputFrames): void {
  out.token('<InputFrames>');
  out.compressedMatrix(frames, AUTOMATIC_METHOD);
  out.token('<LeftContext>');
  out.int(leftContext);
  out.token('<SpkInfo>');
  out.vector(constants);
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

/** The frames, with the constants appended to every row. */
export function withConstants({ frames, constants }: InputFrames): Matrix {
  if (constants.length === 0) return frames;
  const joined = zeros(frames.rows, frames.cols + constants.length);
  for (let row = 0; row < frames.rows; row++) {
    joined.data.set(frames.data.subarray(row * frames.cols, (row + 1) * frames.cols), row * joined.cols);
    joined.data.set(constants, row * joined.cols + frames.cols);
  }
  return joined;
}
