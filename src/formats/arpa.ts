// The ARPA form of a back-off n-gram model.
import type { ByteSource } from '../base/bytes.ts';
import { UserError } from '../base/errors.ts';
import { sum } from '../base/lists.ts';
import { formatCount } from '../base/units.ts';
import { badLine, detached, readLineBlocks } from './lines.ts';

/** They take about 1 GB. */
const MAX_NGRAMS = 30_000_000;
/** What toolkits write for the logarithm of zero, where they do not write -inf. */
const LOG_ZERO = -99;

/** `words` are places in the list of words, and valid only during the call. The logarithms are to base 10. */
export type NgramVisitor = (words: readonly number[], score: number, backOff: number) => void;

/** Visits the n-grams, the shortest first, and gives the list of words. */
export async function readArpa(source: ByteSource, visit: NgramVisitor): Promise<string[]> {
  const ids = new Map<string, number>();
  const declared: number[] = [];
  const found: number[] = [];
  let words: number[] = [];
  let [number, isInData] = [0, false];
  const idOf = (word: string): number => {
    if (found.length === 1 && !ids.has(word)) ids.set(detached(word), ids.size);
    const id = ids.get(word);
    if (id === undefined) throw badLine(source, number, `words that are among the 1-grams, unlike "${word}"`);
    return id;
  };
  for await (const block of readLineBlocks(source)) {
    for (const line of block.split('\n')) {
      number++;
      // Only these separate words: one may hold a no-break space.
      const fields = line.match(/[^ \t]+/g);
      if (!fields) continue;
      const [first, order] = [fields[0].toLowerCase(), found.length];
      // A preamble may speak of the mark, but not on a line of its own.
      if (!isInData) isInData = first === '\\data\\' && fields.length === 1;
      else if (first === '\\end\\') {
        requireCounts(source, declared, found);
        return [...ids.keys()];
      } else if (first === `\\${order + 1}-grams:`) words = Array.from({ length: found.push(0) });
      else if (order === 0) {
        const [, n, count] = /^ngram(\d+)=(\d+)$/i.exec(fields.join('')) ?? [];
        if (Number(n) !== declared.length + 1)
          throw badLine(source, number, `"ngram ${declared.length + 1}=" and a count`);
        declared.push(Number(count));
        if (sum(declared) > MAX_NGRAMS) throw tooMany(source);
      } else {
        const [score, backOff] = [logarithm(first), logarithm(fields[order + 1] ?? '0')];
        if (Number.isNaN(score + backOff) || fields.length <= order || fields.length > order + 2)
          throw badLine(
            source,
            number,
            `a log probability, ${order === 1 ? 'a word' : `${order} words`} and perhaps a back-off weight`,
          );
        if (++found[order - 1] > (declared[order - 1] ?? 0)) requireCounts(source, declared, found);
        for (let i = 0; i < order; i++) words[i] = idOf(fields[i + 1]);
        visit(words, score, backOff);
      }
    }
  }
  throw new UserError(
    isInData
      ? `${source.name} is cut short: it has no line "\\end\\". Copy or make it again.`
      : `${source.name} is not an ARPA language model: it has no line "\\data\\". Convert it to ARPA text.`,
  );
}

function logarithm(text: string): number {
  const value = Number(text);
  return Number.isFinite(value) ? value : /^-inf(inity)?$/i.test(text) ? LOG_ZERO : NaN;
}

function requireCounts(source: ByteSource, declared: readonly number[], found: readonly number[]): void {
  for (let i = 0; i < Math.max(1, declared.length, found.length); i++) {
    const [promised, count] = [declared[i] ?? 0, found[i] ?? 0];
    if (i === 0 && count === 0) throw new UserError(`${source.name} has no words. Make it again.`);
    if (count === promised) continue;
    throw new UserError(
      `${source.name} has ${count > promised ? 'more' : 'fewer'} ${i + 1}-grams than the ${formatCount(promised)} ` +
        'that its header gives. Mend the header, or make the model again.',
    );
  }
}

function tooMany(source: ByteSource): UserError {
  return new UserError(
    `${source.name} has more than the limit of ${formatCount(MAX_NGRAMS)} n-grams. Prune it.`,
  );
}
