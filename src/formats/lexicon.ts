// Pronunciation dictionaries: those of Kaldi, CMU, Sphinx and the Montreal Forced Aligner.
import type { ByteSource } from '../base/bytes.ts';
import { UserError } from '../base/errors.ts';
import { badLine, detached, readLines, requireUtf8 } from './lines.ts';

const MAX_PRONUNCIATIONS = 2_000_000;

/** Kaldi's and MFA's forms may have up to four of these after the word. A phone may be a digit, but has no point. */
const PROBABILITY = /^(\d*\.\d+|\d+(\.\d*)?e-\d+)$/i;
const HEADER = /^words?[\s,;]+(pronunciations?|phones|phonemes)$/i;

export interface Pronunciation {
  readonly word: string;
  /** With single spaces between. */
  readonly phones: string;
}

export async function* readLexicon(source: ByteSource): AsyncGenerator<Pronunciation, void> {
  let count = 0;
  for await (const { text, number } of readLines(source)) {
    if (/^(;;;|##|# )/.test(text) || (count === 0 && HEADER.test(text))) continue;
    requireUtf8(source, number, text);
    const [word, ...fields] = fieldsOf(text.replace(/\s#\s.*/, ''));
    const first = fields.findIndex(
      (field, i) => !PROBABILITY.test(field) && (field !== '1' || i === fields.length - 1),
    );
    if (first < 0) throw badLine(source, number, 'a word and its phones');
    if (++count > MAX_PRONUNCIATIONS)
      throw new UserError(`${source.name} has more than the limit of ${MAX_PRONUNCIATIONS} pronunciations.`);
    // CMU and Sphinx number a word's further pronunciations, as in READ(2).
    yield { word: detached(word.replace(/(?<=.)\(\d+\)$/, '')), phones: fields.slice(first).join(' ') };
  }
  if (count === 0) throw new UserError(`${source.name} is empty. It should give the phones of each word.`);
}

/** A spreadsheet puts a comma or a semicolon after the word, and perhaps quotes round each cell. */
function fieldsOf(line: string): string[] {
  const cells = /^"?([^\s,;"]+)"?[,;]"?([^\s"].*?)"?[,;]*$/.exec(line);
  const isCell = cells && !line.includes('\t') && !/^\d/.test(cells[2]);
  return isCell ? [cells[1], ...cells[2].split(/[\s,;"]+/)] : line.split(/\s+/);
}
