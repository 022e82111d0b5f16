// The untidy corpora of the reference material give the right classes and columns, or a question that names the cause.
import { expect, test } from 'vitest';
import { isOpen } from '../../src/data/plan/plan.ts';
import { refusalOf } from '../data/support.ts';
import { drop } from '../sources/support.ts';
import { conformance, shared } from '../support/shared.ts';
import { disk } from './sources-support.ts';

const dropped = (path, frontEnd?) => drop({}, { paths: [shared('data/faults', path)], host: disk, frontEnd });
const VOWELS = ['F1', 'F2', 'Duration'];

conformance('untidy corpora', () => {
  test.each([
    ['runs/ul', 'd1 d2 d3'],
    ['runs/digits', '1 2 3'],
    ['page/two-tables', 'ah ee oo'],
    ['layouts/textgrid', 'iː sil ʃ', { gapLabel: 'sil' }],
    ['page/wavs-and-metadata', 'one seven two', { labelFrom: 'name:1' }],
  ])('%s has the classes %s', async (path, names, frontEnd?) => {
    expect((await (await dropped(path, frontEnd)).open()).classes.names.join(' ')).toBe(names);
  });

  test.each([
    ['page/csv/codes.csv', '101 205 404', VOWELS],
    ['page/csv/num123.csv', '1 2 3', VOWELS],
    ['page/csv/hash.csv', '# ah ee', VOWELS],
    ['page/csv/no.csv', 'ah ee oo', VOWELS],
    ['page/csv/utf16.txt', 'ah ee oo', VOWELS],
    ['page/csv/onset.csv', 'ah ee oo', ['F1', 'F2', 'Onset']],
    ['runs/leak2.csv', expect.any(String), ['f1', 'f2']],
    ['runs/sex.csv', expect.any(String), ['f1', 'f2']],
  ])('%s has the right classes and features', async (path, names, columns) => {
    const { classes, frontEnd } = await (await dropped(path, { tableRows: 'examples' })).open();
    expect([classes.names.join(' '), frontEnd.tableColumns]).toEqual([names, columns]);
  });

  test.each([
    ['layouts/kw', /test\/ a class or a set/],

    ['runs/mixed', /differ in their sample rate/],
    ['runs/dur.csv', /"onset"/],
    ['page/csv/gender.csv', /"Gender"/],
    ['page/csv/gendersorted.csv', /"Gender"/],
    ['page/csv/date.csv', /"Date"/],
    ['page/csv/vowelfirst.csv', /"Vowel"/],
    ['page/csv/vowelnum.csv', /Which holds the labels/],
    ['page/wavs-and-speakers', /Which are to be trained on/],
    ['page/htk-cut-mlf', /^\S*ref.mlf, line 281/],
    ['page/htk-missing-file', /^\S*train.scp names feat\/7_george_0.plp/],
  ])('%s is asked about', async (path, message) => {
    const { questions, open } = await dropped(path);
    const asked = questions.some(isOpen) ? questions.filter(isOpen) : (await refusalOf(open())).questions;
    expect(asked.map(({ text }) => text).join('\n')).toMatch(message);
  });

  test.each([
    ['layouts/mixed', 'keywords', 12],
    ['layouts/commonvoice', 'transcripts', 20],
    ['layouts/libri', 'transcripts', 12],
    ['layouts/textgrid', 'frames', 12, { gapLabel: 'sil' }],
    ['layouts/gsc', 'keywords', 30],
  ])('%s needs no answer', async (path, task, utterances, frontEnd?) => {
    const { questions, open } = await dropped(path, frontEnd);
    const { plan, train, cv } = await open();
    expect([questions.some(isOpen), plan.task]).toEqual([false, task]);
    expect(train.utterances + (cv?.utterances ?? 0)).toBe(utterances);
  });

  test('one cut HTK file is skipped under its own name', async () => {
    const { report } = await (await dropped('page/htk-cut-file')).open();
    expect(report.findings[0].cases[0].detail).toMatch(/7_george_0.plp.*cut short/);
  });
});
