// Reads a Kaldi table without knowing what it holds.
import type { Matrix } from '../../base/matrix.ts';
import type { ByteReader } from '../../formats/byte-reader.ts';
import type { Entry } from '../../formats/kaldi/archive.ts';
import { readInt, readMarker, takeLine, wordsOf } from '../../formats/kaldi/basic.ts';
import { locateExample, readExample } from '../../formats/kaldi/examples.ts';
import { locateMatrix, readMatrix } from '../../formats/kaldi/matrix.ts';
import { readPosteriors } from '../../formats/kaldi/posteriors.ts';
import { blockOf } from '../../formats/kaldi/script.ts';
import { peekValueKind, type ValueKind, wrongKind } from '../../formats/kaldi/value-kind.ts';
import { readIntegerList, readVector, takeBracketedIntegers } from '../../formats/kaldi/vectors.ts';
import { TransitionEvidence } from '../check/transition-evidence.ts';
import type { InputFiles } from '../files/input-files.ts';
import type { InputFile } from '../importer.ts';
import { readTable, refuseRange, tableKind } from './table.ts';

/** The kind of a table's first entry, if only sequence training uses that kind. `readShapes` does not read those. */
export async function sequenceKind(file: InputFile, inputs: InputFiles): Promise<ValueKind | undefined> {
  const kind = await tableKind(file, inputs);
  return kind === 'lattice' || kind === 'discriminative-example' ? kind : undefined;
}

export interface LabelFacts {
  /** Those that a sample of the labels uses. */
  readonly names?: ReadonlySet<string>;
  readonly lowest?: number;
  readonly highest?: number;
  /** Of its first utterance. */
  readonly first?: Int32Array;
  readonly transitionIds?: boolean;
}

export interface ValueShape {
  readonly kind: ValueKind;
  /** Frames, or whatever else it has one after another. */
  readonly length: number;
  readonly width?: number;
  readonly classes?: Int32Array;
  /** Whether most words are the one before again, as names of frames are and a transcript's are not. */
  readonly repeats?: boolean;
}

export function readShapes(file: InputFile, inputs: InputFiles): AsyncGenerator<Entry<ValueShape>, void> {
  return readTable(file, inputs, readShape, ({ kind, length, width = 0 }, entry) => {
    if (kind !== 'matrix' && kind !== 'vector') refuseRange();
    // A text matrix of one row looks like a vector.
    const { rows, cols } = blockOf(entry, width ? { rows: length, cols: width } : { rows: 1, cols: length });
    return { kind, length: rows, width: cols };
  });
}

/** Passes over one value. */
export function readShape(reader: ByteReader): ValueShape {
  const kind = peekValueKind(reader);
  const binary = readMarker(reader);
  switch (kind) {
    case 'matrix': {
      const { rows, cols } = binary ? locateMatrix(reader) : readMatrix(reader, false);
      return { kind, length: rows, width: cols };
    }
    case 'integers':
    case 'integer': {
      const classes =
        kind === 'integer' ? Int32Array.of(readInt(reader, true)) : readIntegerList(reader, binary);
      return { kind, length: classes.length, classes };
    }
    case 'posteriors':
    case 'empty': {
      const { starts, classes } = readPosteriors(reader, binary);
      return { kind, length: starts.length - 1, classes };
    }
    case 'vector': {
      // Whole numbers in brackets may be an alignment.
      const classes = binary ? undefined : takeBracketedIntegers(reader);
      return { kind, length: (classes ?? readVector(reader, binary)).length, classes };
    }
    case 'words': {
      const words = wordsOf(takeLine(reader));
      const repeats = words.filter((word, i) => word === words[i - 1]).length;
      return { kind, length: words.length, repeats: repeats > 2 && 2 * repeats > words.length };
    }
    case 'example': {
      const { labels, frames } = binary ? locateExample(reader) : readExample(reader, false);
      return { kind, length: labels.starts.length - 1, width: frames.cols };
    }
    default:
      throw wrongKind(kind, 'a value like those before it');
  }
}

/** Sums up the class numbers in a table. */
export class ClassRange {
  readonly #evidence = new TransitionEvidence();
  #lowest = Infinity;
  #highest = -Infinity;
  #first?: Int32Array;

  add({ kind, classes }: ValueShape): void {
    if (!classes) return;
    this.#first ??= classes;
    if (kind === 'integers') this.#evidence.add(classes);
    for (const label of classes) {
      this.#lowest = Math.min(this.#lowest, label);
      this.#highest = Math.max(this.#highest, label);
    }
  }

  facts(): LabelFacts | undefined {
    if (this.#lowest > this.#highest) return undefined;
    const transitionIds = this.#evidence.looksLikeTransitionIds;
    return { lowest: this.#lowest, highest: this.#highest, first: this.#first, transitionIds };
  }
}

export function readAnyMatrix(reader: ByteReader): Matrix {
  return readMatrix(reader, readMarker(reader));
}
