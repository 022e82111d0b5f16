import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { parseRecipe } from '../../src/exchange/recipe/lua/parse.ts';
import { readLines } from '../../src/formats/lines.ts';
import { examplesOf, matricesOf, memoryHost, open, refusalOf } from '../data/support.ts';
import { htkOf, labelsOf, sourceOf } from './support.ts';

const marked = (text, encoding) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, encoding);
const SAVED_AS = {
  'UTF-8': (text) => marked(text, 'utf8'),
  'UTF-16': (text) => marked(text, 'utf16le'),
  'big-endian UTF-16': (text) => marked(text, 'utf16le').swap16(),
  'gzipped UTF-16': (text) => gzipSync(marked(text, 'utf16le')),
};
const FEATURES = 'é [\n 1\n 2 ]\n';
const HTK = { 'é.htk': htkOf([[1], [2]]) };
/** Each is the same corpus. */
const CORPORA = {
  'text archives': [
    { features: 'f', labels: 'l' },
    { f: FEATURES, l: 'é ä 𝄞\n' },
  ],
  'a list and class names': [
    { features: 'f.scp', labels: 'l', 'class-names': 'names' },
    { 'f.scp': 'é f.mat\n', 'f.mat': '[\n 1\n 2 ]\n', l: 'é 0 1\n', names: 'ä 0\n𝄞 1\n' },
  ],
  'an HTK list and an MLF': [
    { features: 'f.scp', labels: 'l' },
    { 'f.scp': 'é.htk\n', l: '#!MLF!#\n"*/é.lab"\n0 100000 ä\n100000 200000 𝄞\n.\n' },
  ],
  'a CTM': [
    { features: 'f', labels: 'l' },
    { f: FEATURES, l: 'é A 0 0.01 ä\né A 0.01 0.01 𝄞\n' },
  ],
  'a table': [{ features: 't.txt', labels: [] }, { 't.txt': 'key\tF1\tlabel\né\t1.0\tä\né\t2.0\t𝄞\n' }],
};

describe.each(Object.entries(SAVED_AS))('text saved as %s with a byte-order mark', (_, saved) => {
  it.each(Object.entries(CORPORA))('is read in %s', async (_name, [roles, texts]) => {
    const files = Object.fromEntries(Object.entries(texts).map(([path, text]) => [path, saved(text)]));
    const dataset = await open(roles, { ...HTK, ...files });
    expect(await labelsOf(dataset)).toEqual({ é: ['ä', '𝄞'] });
    expect((await examplesOf(dataset.train)).map(({ input }) => input)).toEqual([[1], [2]]);
  });
});

describe('decoding text', () => {
  it.each(['UTF-8', 'UTF-16'])('keeps characters whole across blocks of %s', async (encoding) => {
    const line = '𝄞ä'.repeat(50_001);
    const lines = [];
    for await (const { text } of readLines(sourceOf(SAVED_AS[encoding](`${line}\n${line}`))))
      lines.push(text);
    expect(lines).toEqual([line, line]);
  });

  it('reads a recipe in UTF-16', async () => {
    const recipe = 'gconf = {tr_scp = "é"}\n';
    expect(await parseRecipe(sourceOf(SAVED_AS['UTF-16'](recipe)))).toEqual(
      await parseRecipe(sourceOf(recipe)),
    );
  });

  it('leaves alone an HTK file whose number of frames reads as a mark', async () => {
    const bytes = htkOf(Array.from({ length: 0xfeff }, (_, t) => [t]));
    for (const part of [bytes.subarray(0, 8), bytes.subarray(12)]) part.swap32();
    bytes.subarray(8, 12).swap16();
    const [[, rows]] = await matricesOf('a.htk', memoryHost({ 'a.htk': bytes }));
    expect([rows.length, rows.at(-1)]).toEqual([0xfeff, [0xfefe]]);
  });

  it.each([
    ['class-names', 'ä\nö\n', /^x, line 1: this is not UTF-8/],
    ['utt2spk', 'a Jörg\n', /^x, line 1: this is not UTF-8/],
    ['utt2spk', '', /^x names no speakers/],
  ])('refuses %s of %j in a code page', async (role, text, message) => {
    const files = { f: 'a [\n 1\n 2 ]\n', l: 'a 0 1\n', x: Buffer.from(text, 'latin1') };
    expect((await refusalOf(open({ features: 'f', labels: 'l', [role]: 'x' }, files))).message).toMatch(
      message,
    );
  });

  it('refuses labels in a code page, whose classes would merge', async () => {
    const files = { f: 'a [\n 1\n 2 ]\n', l: Buffer.from('a ä ö\n', 'latin1') };
    const { message } = await refusalOf(open({ features: 'f', labels: 'l' }, files));
    expect(message).toMatch(/^l: .* is not UTF-8 text/);
  });
});
