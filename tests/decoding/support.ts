import { memorySource } from '../../src/base/bytes.ts';
import { Random } from '../../src/base/random.ts';
import { textSchema } from '../../src/data/text/options.ts';
import { SPECIAL_TOKENS } from '../../src/data/text/vocabulary.ts';
import { Ngrams } from '../../src/decoding/ngrams.ts';

export const PERIOD = 0.03;
export const LOWER = textSchema.parse({ case: 'lower' });

export const recogniser = (letters, words, counts = words.map(() => 2)) => ({
  classes: { count: 2 + letters.length, names: [...SPECIAL_TOKENS, ...letters] },
  vocabulary: { units: 'letters' as const, words, counts },
});

/** A row for each character, in which `-` is the blank and a space the boundary. The other tokens lie `margin` lower. */
export function spoken(text, { classes }, margin = 8) {
  const { count: cols, names } = classes;
  const data = new Float32Array(text.length * cols);
  [...text].forEach(
    (each, t) => (data[t * cols + ({ '-': 0, ' ': 1 }[each] ?? names.indexOf(each))] = margin),
  );
  return { rows: text.length, cols, data };
}

export const namesOf = (words) => words.map(({ name }) => name).join(' ');

export const ngramsIn = (text) => Ngrams.read(memorySource('test.arpa', new TextEncoder().encode(text)));

/** A model with back-off weights that are not normalised, which changes nothing in how it is read. */
export function randomArpa(words, order, seed) {
  const random = new Random(seed, 'arpa');
  const logarithm = () => (-0.1 - 2 * random.uniform()).toFixed(4);
  const levels = [['<s>', '</s>', ...words].map((word) => [word])];
  while (levels.length < order) {
    const contexts = levels.at(-1)!.filter((gram) => gram.at(-1) !== '</s>');
    const longer = contexts.flatMap((gram) => [...words, '</s>'].map((word) => [...gram, word]));
    const shorter = new Set(levels.at(-1)!.map(String));
    levels.push(
      longer.filter((gram, i) => shorter.has(String(gram.slice(1))) && (i === 0 || random.uniform() < 0.6)),
    );
  }
  // As in real models, only a context has a back-off weight. Kaldi would take no heed of another's.
  const contexts = new Set(levels.flat().map((gram) => String(gram.slice(0, -1))));
  const lineOf = (gram) =>
    `${logarithm()}\t${gram.join(' ')}${contexts.has(String(gram)) ? `\t${logarithm()}` : ''}`;
  return [
    '\\data\\',
    ...levels.map(({ length }, n) => `ngram ${n + 1}=${length}`),
    ...levels.flatMap((grams, n) => ['', `\\${n + 1}-grams:`, ...grams.map(lineOf)]),
    '',
    '\\end\\\n',
  ].join('\n');
}
