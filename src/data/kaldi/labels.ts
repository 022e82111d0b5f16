import { UserError } from '../../base/errors.ts';
import type { Matrix } from '../../base/matrix.ts';
import type { ByteReader } from '../../formats/byte-reader.ts';
import { isSingleObject } from '../../formats/kaldi/archive.ts';
import { OPEN, readInt, readMarker, skipBlanks, takeLine, wordsOf } from '../../formats/kaldi/basic.ts';
import { readMatrix } from '../../formats/kaldi/matrix.ts';
import { PosteriorBuilder, type Posteriors, oneHot, readPosteriors } from '../../formats/kaldi/posteriors.ts';
import { peekValueKind, wrongKind } from '../../formats/kaldi/value-kind.ts';
import { readIntegerList, readVector, takeBracketedIntegers } from '../../formats/kaldi/vectors.ts';
import type { InputFile, Intake, Labels } from '../importer.ts';
import { refuseOtherObject } from './objects.ts';
import { type Opener, readTable } from './table.ts';

/** How far from 1 a row of dense posteriors may add up: compression moves every value a little. */
const SUM_TOLERANCE = 0.1;

/** Whole numbers in one pair of brackets: an alignment as kaldiio writes it, or the posteriors of one frame. */
interface Bracketed {
  readonly kind: 'bracketed';
  readonly classes: Int32Array;
}

type TableLabels = Extract<Labels, { kind: 'frames' | 'posteriors' }> | Bracketed;

/** Tables of alignments, of names, of sparse or dense posteriors, or of one label an utterance. */
export async function importKaldiLabels(file: InputFile, intake: Intake): Promise<void> {
  refuseOtherObject(file, 'labels');
  if (isSingleObject(file.head))
    throw new UserError(`${file.name} holds one Kaldi object, not labels with keys.`);
  const form = await formOf(file, intake);
  for await (const { key, value } of readTable(file, intake, readLabels)) {
    await intake.addLabels(key, interpret(value, form));
  }
}

export function readWeights(reader: ByteReader): Float32Array {
  const kind = peekValueKind(reader);
  if (kind !== 'vector' && kind !== 'empty')
    throw wrongKind(kind, 'a vector of frame weights, such as [ 1 0.5 ],');
  return readVector(reader, readMarker(reader));
}

/**
 * Some entries can be understood only from the others. One label stands for a whole utterance if no entry has more.
 * In binary, posteriors whose frames are all empty have the same bytes as an alignment of zeros. And [ 7 1 ] is a
 * posterior, unless another entry's brackets can only hold an alignment.
 */
async function formOf(file: InputFile, opener: Opener): Promise<Labels['kind']> {
  let form: Labels['kind'] = 'utterance';
  let [bracketed, paired] = [false, true];
  for await (const { value } of readTable(file, opener, readLabels)) {
    if (value.kind === 'posteriors') return 'posteriors';
    const { classes } = value;
    if (classes.length > 1) form = 'frames';
    if (value.kind === 'bracketed')
      [bracketed, paired] = [
        true,
        paired && (classes.length === 0 || (classes.length === 2 && classes[1] === 1)),
      ];
    else if (classes.length > 1 && !isAllZeros(classes)) break;
  }
  return bracketed && paired ? 'posteriors' : form;
}

function interpret(labels: TableLabels, form: Labels['kind']): Labels {
  if (labels.kind === 'posteriors') return labels;
  const { classes } = labels;
  if (form === 'utterance' && classes.length === 1) return { kind: 'utterance', label: String(classes[0]) };
  if (form === 'posteriors' && labels.kind === 'bracketed' && classes.length % 2 === 0)
    return { kind: 'posteriors', posteriors: oneFrame(labels.classes) };
  if (form !== 'posteriors' || !isAllZeros(classes)) return { kind: 'frames', classes };
  return { kind: 'posteriors', posteriors: oneHot(new Int32Array(classes.length).fill(-1)) };
}

function oneFrame(pairs: Int32Array): Posteriors {
  const builder = new PosteriorBuilder();
  for (let i = 0; i < pairs.length; i += 2) builder.add(pairs[i], pairs[i + 1]);
  builder.endFrame();
  return builder.build();
}

function isAllZeros(classes: Int32Array | readonly string[]): boolean {
  return classes.every((label) => label === 0);
}

function readLabels(reader: ByteReader): TableLabels {
  const kind = peekValueKind(reader);
  const binary = readMarker(reader);
  if (kind === 'integers') return { kind: 'frames', classes: readIntegerList(reader, binary) };
  if (kind === 'integer') return { kind: 'frames', classes: Int32Array.of(readInt(reader, true)) };
  if (kind === 'words') return { kind: 'frames', classes: readNames(reader) };
  if (kind === 'matrix') return { kind: 'posteriors', posteriors: sparse(readMatrix(reader, binary)) };
  const bracketed = !binary && (kind === 'vector' || kind === 'empty') && skipBlanks(reader) === OPEN;
  const classes = bracketed ? takeBracketedIntegers(reader) : undefined;
  if (classes) return { kind: 'bracketed', classes };
  if (kind !== 'posteriors' && kind !== 'empty' && (binary || kind !== 'vector'))
    throw wrongKind(kind, 'labels');
  const posteriors = readPosteriors(reader, binary);
  return posteriors.starts.length > 1 ? { kind: 'posteriors', posteriors } : { kind: 'frames', classes: [] };
}

function readNames(reader: ByteReader): string[] {
  const names = wordsOf(takeLine(reader));
  const number = names.find((name) => /^[+-]?\d[\d.,;]*$/.test(name) && /[.,;]/.test(name));
  if (number)
    throw new UserError(
      `"${number}" is not a class. Labels are whole numbers or names, with spaces between.`,
    );
  return names;
}

function sparse({ rows, cols, data }: Matrix): Posteriors {
  const builder = new PosteriorBuilder();
  for (let row = 0; row < rows; row++) {
    let sum = 0;
    for (let col = 0; col < cols; col++) {
      const value = data[row * cols + col];
      sum += Math.abs(value);
      if (value > 0) builder.add(col, value);
    }
    if (!(Math.abs(sum - 1) < SUM_TOLERANCE))
      throw wrongKind('matrix', 'labels, or posteriors that add up to 1,');
    builder.endFrame();
  }
  return builder.build();
}
