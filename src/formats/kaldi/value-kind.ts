// Nothing in a Kaldi table records the type of its values, so it is told from their first bytes.
import { UserError } from '../../base/errors.ts';
import { isWav } from '../audio/wav.ts';
import type { ByteReader } from '../byte-reader.ts';
import { isSpace } from '../decimal.ts';
import {
  OPEN,
  SIZE_32,
  SIZE_64,
  isLineEnd,
  readMarker,
  readToken,
  skipBlanks,
  skipSpace,
  takeBracketed,
  takeLine,
  wordsOf,
} from './basic.ts';
import { MATRIX_FORMS } from './matrix-types.ts';

/** Each kind, as it is called in a message. */
export const VALUE_KINDS = {
  matrix: 'a matrix, such as features',
  vector: 'a vector, such as frame weights',
  integers: 'a list of integers, such as an alignment',
  integer: 'a single integer',
  posteriors: 'posteriors',
  words: 'a line of words',
  example: 'an nnet2 training example',
  'discriminative-example': 'an nnet2 discriminative example',
  lattice: 'a lattice',
  recording: 'a recording',
  empty: 'empty',
  unknown: 'not any Kaldi value that can be read here',
} as const;
export type ValueKind = keyof typeof VALUE_KINDS;

const FST_FIRST_BYTE = 0xd6;
const FST_SECOND_BYTE = 0xfd;
/** The E of WAVE. */
const WAV_LAST_BYTE = 0x45;
const TOKEN_KINDS = new Map<string, ValueKind>([
  ...MATRIX_FORMS.map((form) => [form, 'matrix'] as const),
  ['FV', 'vector'],
  ['DV', 'vector'],
  ['<NnetExample>', 'example'],
  ['<DiscriminativeNnetExample>', 'discriminative-example'],
]);

/** The kind of the value at the reader, which does not move. Text of one row or one frame counts as a vector. */
export function peekValueKind(reader: ByteReader): ValueKind {
  const start = reader.at;
  const kind = readMarker(reader) ? binaryKind(reader) : textKind(reader);
  reader.at = start;
  return kind;
}

export function wrongKind(found: ValueKind, wanted: string): UserError {
  return new UserError(
    `it is ${VALUE_KINDS[found]}, where ${wanted} should be. Give the right file for this role.`,
  );
}

function binaryKind(reader: ByteReader): ValueKind {
  reader.need(3);
  if (reader.peek() !== SIZE_32) return TOKEN_KINDS.get(readToken(reader)) ?? 'unknown';
  reader.at++;
  const count = reader.int32();
  if (count === 0) return 'empty';
  if (reader.peek() !== SIZE_32) return 'integer';
  // A list ends after `count` fields of five bytes. Posteriors go on, or hold a double before that.
  let fields = 0;
  while (fields < count && reader.peek(5 * fields) === SIZE_32) fields++;
  const next = reader.peek(5 * fields);
  return next === SIZE_32 || next === SIZE_64 ? 'posteriors' : 'integers';
}

function textKind(reader: ByteReader): ValueKind {
  if (reader.peek() === FST_FIRST_BYTE && reader.peek(1) === FST_SECOND_BYTE) return 'lattice';
  if (reader.peek(11) === WAV_LAST_BYTE && isWav(reader.bytes.subarray(reader.at))) return 'recording';
  if (isLineEnd(skipBlanks(reader))) {
    if (skipSpace(reader) === OPEN) return 'matrix';
    return /^\d+\t\d+\t/.test(new TextDecoder().decode(takeLine(reader))) ? 'lattice' : 'empty';
  }
  if (reader.peek() === OPEN && reader.peek(1) <= 0x39) return bracketedKind(reader);
  const line = takeLine(reader);
  // Alignments are long, and most show what they are without a string being made.
  if (line.every((byte) => (byte >= 0x30 && byte <= 0x39) || isSpace(byte))) return 'integers';
  if (line.some((byte) => byte < 0x09)) return 'unknown';
  const words = wordsOf(line);
  return TOKEN_KINDS.get(words[0]) ?? (words.every((word) => /^[+-]?\d+$/.test(word)) ? 'integers' : 'words');
}

function bracketedKind(reader: ByteReader): ValueKind {
  const inside = takeBracketed(reader);
  if (inside.some(isLineEnd)) return 'matrix';
  if (skipBlanks(reader) === OPEN) return 'posteriors';
  return wordsOf(inside).length === 0 ? 'empty' : 'vector';
}
