// How near an aligner's edges are to the true ones.
import { readFileSync } from 'node:fs';
import { groupBy } from '../../src/base/lists.ts';
import type { TimedLabel } from '../../src/formats/spans.ts';
import type { TimedWord, Timings } from './speech.ts';

/** Kaldi's times count frames from 0, but the edge between two of its frames lies this much later. */
const KALDI_LAG = 0.0075;

/** In seconds, for the start and the end of each. A word with another number of phones misses with all its inner edges. */
export function errorsOf(truth: Timings, found: Timings): Record<'words' | 'phones', number[]> {
  const both = (a: TimedLabel, b?: TimedLabel): number[] =>
    b ? [b.start - a.start, b.end - a.end] : [Infinity, Infinity];
  const pairs = [...truth].flatMap(([key, words]) =>
    words.map((word, i) => [word, found.get(key)?.[i]] as const),
  );
  return {
    words: pairs.flatMap(([word, own]) => both(word, own)),
    phones: pairs.flatMap(([{ phones }, own]) =>
      phones.flatMap((phone, i) =>
        both(phone, own?.phones.length === phones.length ? own.phones[i] : undefined),
      ),
    ),
  };
}

export function shareWithin(errors: readonly number[], seconds: number): number {
  return errors.filter((error) => Math.abs(error) <= seconds).length / errors.length;
}

function rowsOf(text: string): string[][] {
  return text
    .trim()
    .split('\n')
    .map((line) => line.split(' '));
}

/** Kaldi's CTM of phones, cut into the words of the transcripts by the lexicon. */
export function kaldiTimings(ctm: string, textPath: string, lexiconPath: string): Timings {
  const lexicon = groupBy(rowsOf(readFileSync(lexiconPath, 'utf8')), ([word]) => word);
  const lines = groupBy(rowsOf(ctm), ([key]) => key);
  const cut = ([name, ...rest]: string[], phones: TimedLabel[]): TimedWord[] | undefined => {
    if (name === undefined) return phones.length === 0 ? [] : undefined;
    for (const [, ...names] of lexicon.get(name)!) {
      const own = phones.slice(0, names.length);
      const others =
        names.every((phone, i) => phone === own[i]?.name) && cut(rest, phones.slice(names.length));
      if (others) return [{ name, start: own[0].start, end: own.at(-1)!.end, phones: own }, ...others];
    }
    return undefined;
  };
  return new Map(
    rowsOf(readFileSync(textPath, 'utf8')).map(([key, ...words]) => {
      const phones = (lines.get(key) ?? []).flatMap(([, , from, length, name]) => {
        const start = Number(from) + KALDI_LAG;
        return name === 'SIL' ? [] : { name, start, end: start + Number(length) };
      });
      return [key, cut(words, phones) ?? []];
    }),
  );
}
