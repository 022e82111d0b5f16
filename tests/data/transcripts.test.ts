import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { alphabetText } from '../../src/data/check/report-text.ts';
import { textSchema } from '../../src/data/text/options.ts';
import { spellerOf } from '../../src/data/text/vocabulary.ts';
import { wordsOf } from '../../src/data/text/words.ts';
import { readLexicon } from '../../src/formats/lexicon.ts';
import { openRunData } from '../../src/train/open-run.ts';
import { sourceOf } from '../sources/support.ts';
import { tinyProject, transcribed } from '../support/chirps.ts';
import { memoryHost } from './support.ts';

describe('normalising', () => {
  const words = (text, options = {}) => wordsOf(text, textSchema.parse(options)).join('|');

  it.each([
    ['Don’t stop -- well-known, ‘he’ said!', "don't|stop|well|known|he|said"],
    ['¿Que\u0301 tal?  <unk> [ruido]', 'qué|tal'],
    ['İstanbul ﬁn col·lega', 'istanbul|fin|col·lega'],
    ['我爱你。ok', '我|爱|你|ok'],
    ['Hawaiʻi sof\u00adt نمی\u200cدانم', 'hawaiʻi|soft|نمی\u200cدانم'],
    ['नमस्ते।', 'नमस्ते'],
    [' ... ', ''],
  ])('%s', (text, expected) => expect(words(text)).toBe(expected));

  it('leaves alone what it is told to', () => {
    expect(
      words('Né, [uh]', { case: 'keep', stripPunctuation: false, stripTags: false, unicode: 'NFD' }),
    ).toBe('Ne\u0301,|[uh]');
  });

  it('changes nothing the second time', () => {
    const text = fc.string({ unit: fc.constantFrom(..."aÉe\u0301'’-·<>[] ßİ我.\u00ad") });
    const same = (once) => words(words(once).replaceAll('|', ' ')) === words(once);
    fc.assert(fc.property(text, same), { seed: 1, numRuns: 500 });
  });
});

describe('a lexicon', () => {
  const read = async (text) => {
    const entries = [];
    for await (const { word, phones } of readLexicon(sourceOf(text, 'words.dict')))
      entries.push(`${word}=${phones}`);
    return entries;
  };

  it.each([
    ['Kaldi', 'read r iy d\nread r eh d\n'],
    ['Kaldi, with probabilities', 'read 1.0 r iy d\nread 1 r eh d\n'],
    ['CMU', ';;; comment\r\nread  r iy d\r\n\r\nread(1)  r eh d # past\r\n'],
    ['Sphinx', 'read\t\tr iy d\nread(2)\t\tr eh d'],
    ['MFA', '\ufeffread\t0.99\t0.2\t1.0\t1.0\tr iy d\nread\t1e-05\t0.2\t1.0\t1.0\tr eh d\n'],
    ['a spreadsheet', 'Word,Pronunciation\nread,r iy d\n"read";"r eh d"\n'],
  ])('reads as %s writes it', async (_, text) =>
    expect(await read(text)).toEqual(['read=r iy d', 'read=r eh d']),
  );

  it('names the line of a word with no phones', () =>
    expect(read('a ah\nb\n')).rejects.toThrow('words.dict, line 2: expected a word and its phones'));
});

describe('the check of transcripts', () => {
  const ROLES = { features: 't', labels: 't.txt' };
  const open = (contents, roles = {}) => {
    const project = tinyProject(
      'recogniser',
      { ...ROLES, ...roles },
      { validation: { splitBy: 'none' }, check: { maxSkipped: 0.9 } },
    );
    return openRunData(project, {}, memoryHost(contents));
  };
  const casesOf = ({ report }, kind) =>
    report.findings
      .filter((finding) => finding.kind === kind)
      .flatMap(({ set, cases }) => cases.map(({ key }) => `${set} ${key}`));

  it('finds the alphabet and the words, and keeps a corpus in capitals so', async () => {
    const dataset = await open(transcribed('t', ['ab ba', 'abba', 'c'], ['AB, BA.', 'ABBA [noise]', "C'"]));
    expect(dataset.classes.names).toEqual(['<blank>', '<space>', 'A', 'B', 'C']);
    expect(dataset.vocabulary).toEqual({
      units: 'letters',
      words: ['AB', 'ABBA', 'BA', 'C'],
      counts: [1, 1, 1, 1],
    });
    expect(dataset.frontEnd.text.case).toBe('upper');
    expect(alphabetText(dataset.report)).toBe('4 words; 3 letters, commonest first: A B C');
    const { labels } = await dataset.train.excerpt(0, { left: 0, right: 0 });
    expect([...labels].filter(Boolean)).toEqual([2, 3, 1, 3, 2]);
  });

  it('skips a recording that is too short for its text, with its letters, and keeps one with no words', async () => {
    const dataset = await open(transcribed('t', ['ab', 'a', 'b'], ['ab', 'zzzzzzzzzz', '...']));
    expect(casesOf(dataset, 'too-short')).toEqual(['train t1']);
    expect([dataset.train.utterances, dataset.classes.names.slice(2)]).toEqual([2, ['a', 'b']]);
  });

  it('lists the words that a lexicon lacks, and keeps them in the cv set’s text', async () => {
    const lexicon = 'AB x y\nab. y\nAB(2) x\nBA y x\nbaba y x y x\nother q\n';
    const dataset = await open(
      { ...transcribed('t', ['ab ba', 'ab c', 'c']), ...transcribed('cv', ['ba dd']), lexicon },
      { 'all lexicon': 'lexicon', 'cv features': 'cv', 'cv labels': 'cv.txt' },
    );
    expect(casesOf(dataset, 'lacking-words')).toEqual(['train c', 'cv dd']);
    expect(casesOf(dataset, 'not-in-lexicon')).toEqual(['train t1', 'train t2']);
    expect(dataset.cv.wordsOf(0)).toEqual(['ba', 'dd']);
    expect(dataset.vocabulary.words).toEqual(['ab', 'ba', 'baba']);
    expect(spellerOf(dataset.vocabulary, dataset.classes)('ab')).toEqual([[2, 3], [2]]);
  });
});
