// nnet2's examples for sequence training ("degs").
import type { ByteReader } from '../byte-reader.ts';
import { damaged, expectToken, passText, readMarker, readReal, skipSpace } from './basic.ts';
import { type InputFrames, readInputFrames, writeInputFrames } from './examples.ts';
import { readLattice, writeLattice } from './lattice.ts';
import type { Lattice } from './lattice-types.ts';
import { readMatrix } from './matrix.ts';
import { peekValueKind, wrongKind } from './value-kind.ts';
import type { ValueWriter } from './value-writer.ts';
import { readPackedIntegers } from './vectors.ts';

export interface DiscriminativeExample extends InputFrames {
  readonly weight: number;
  /** The reference transition-ids. Id t belongs to row `leftContext + t`. */
  readonly alignment: Int32Array;
  readonly lattice: Lattice;
}

/** Reads a table's value, marker and all. */
export function readDiscriminativeExample(reader: ByteReader): DiscriminativeExample {
  const binary = passText(reader, '\0B<DiscriminativeNnetExample> ') || readOpening(reader);
  expectToken(reader, '<Weight>');
  const weight = readReal(reader, binary);
  expectToken(reader, '<NumAli>');
  const alignment = readPackedIntegers(reader, binary);
  // Kaldi's text has an empty line here, which would end the lattice.
  if (!binary) skipSpace(reader);
  const lattice = readLattice(reader, binary);
  const input = readInputFrames(reader, binary, readMatrix);
  expectToken(reader, '</DiscriminativeNnetExample>');
  if (input.leftContext + alignment.length > input.frames.rows)
    throw damaged(`its ${input.frames.rows} rows are too few for its context and ${alignment.length} frames`);
  return { weight, alignment, lattice, ...input };
}

/** Says whether the example is binary. */
function readOpening(reader: ByteReader): boolean {
  const kind = peekValueKind(reader);
  if (kind !== 'discriminative-example') throw wrongKind(kind, 'a discriminative example');
  const binary = readMarker(reader);
  expectToken(reader, '<DiscriminativeNnetExample>');
  return binary;
}

/** The text lacks that empty line, so Kaldi can read it, as it cannot its own. */
export function writeDiscriminativeExample(out: ValueWriter, example: DiscriminativeExample): void {
  out.token('<DiscriminativeNnetExample>');
  out.token('<Weight>');
  out.real(example.weight);
  out.token('<NumAli>');
  out.packedIntegers(example.alignment);
  writeLattice(out, example.lattice);
  writeInputFrames(out, example);
  out.token('</DiscriminativeNnetExample>');
}

/** The rows of left and right context together. */
export function contextRows({ frames, alignment }: DiscriminativeExample): number {
  return frames.rows - alignment.length;
}
