import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { countErrors, editsOf } from '../../src/decoding/edits.ts';
import { ngramsIn, randomArpa } from '../decoding/support.ts';
import { kaldi, withKaldi } from '../support/kaldi.ts';
import { conformance, shared } from '../support/shared.ts';

const folder = mkdtempSync(join(tmpdir(), 'decoding-'));
afterAll(() => rmSync(folder, { recursive: true }));

function file(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

const sentences = (words, numRuns, seed) =>
  fc.sample(fc.array(fc.constantFrom(...words), { maxLength: 9, size: 'max' }), { seed, numRuns });

withKaldi('decoding against Kaldi', () => {
  test('errors are of the same kinds as compute-wer finds', () => {
    const [references, hypotheses] = [1, 2].map((seed) => sentences(['a', 'b', 'c'], 600, seed));
    for (let first = 0; first < 600; first += 30) {
      const [own, given] = [references, hypotheses].map((all) => all.slice(first, first + 30));
      const table = (name, texts) =>
        `ark:${file(name, texts.map((words, i) => `u${i} ${words.join(' ')}\n`).join(''))}`;
      const output = String(kaldi('compute-wer', '--text', table('ref', own), table('hyp', given)));
      const [, insertions, deletions, substitutions] = /(\d+) ins, (\d+) del, (\d+) sub/
        .exec(output)!
        .map(Number);
      const edits = own.map((reference, i) => editsOf(reference, given[i])).join('');
      expect(countErrors(edits)).toEqual({ insertions, deletions, substitutions });
    }
  });

  test.each([2, 3, 5])(
    'a model of order %i scores sentences as lattice-lmrescore-const-arpa does',
    async (order) => {
      // Kaldi's words are numbers, and the last two stand for the ends of a sentence.
      const words = ['1', '2', '3', '4', '5'];
      const arpa = randomArpa(words, order, order);
      const [numbered, built] = [
        file('lm', arpa.replaceAll('<s>', '6').replaceAll('</s>', '7')),
        join(folder, 'carpa'),
      ];
      kaldi('arpa-to-const-arpa', '--bos-symbol=6', '--eos-symbol=7', numbered, built);
      const texts = sentences(words, 200, order).filter(({ length }) => length > 0);
      const lattices = texts.map(
        (text, i) =>
          `u${i}\n${text.map((word, t) => `${t} ${t + 1} ${word} 0,0,1\n`).join('')}${text.length} 0,0,\n\n`,
      );
      const output = kaldi(
        'lattice-lmrescore-const-arpa',
        `ark,t:${file('lats', lattices.join(''))}`,
        built,
        'ark,t:-',
      );
      const costs = String(output)
        .trim()
        .split('\n\n')
        .map((lattice) =>
          [...lattice.matchAll(/(\S+),\S+,/g)].reduce((total, [, cost]) => total + Number(cost), 0),
        );
      const ngrams = await ngramsIn(arpa);
      expect(costs).toHaveLength(texts.length);
      texts.forEach((text, i) => {
        const ids = ['<s>', ...text, '</s>'].map((word) => ngrams.words.indexOf(word));
        const score = ids.slice(1).reduce((total, id, t) => total + ngrams.score(ids.slice(0, t + 1), id), 0);
        expect(-score).toBeCloseTo(costs[i], 3);
      });
    },
  );
});

conformance("AN4's language model", () => {
  test('is read past its preamble', async () => {
    const ngrams = await ngramsIn(readFileSync(shared('data/an4/an4.lm'), 'utf8'));
    expect([ngrams.order, ngrams.words.length]).toEqual([2, 107]);
    const [start, april] = ['<s>', 'APRIL'].map((word) => ngrams.words.indexOf(word));
    expect(ngrams.score([start], april) / Math.LN10).toBeCloseTo(-2.0253, 5);
  });
});
