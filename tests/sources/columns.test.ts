// What a table's columns are used for, and what the values of its labels mean.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { dataSchema } from '../../src/data/config.ts';
import { openTestSet } from '../../src/data/dataset.ts';
import { planText } from '../../src/data/plan/plan-text.ts';
import { withChange } from '../../src/data/plan/plan.ts';
import { examplesOf, filesOf, memoryHost, open, refusalOf } from '../data/support.ts';
import { classesOf, cross, drop, labelsOf, opened, questionsOf, takes } from './support.ts';

describe('classes', () => {
  const tableOf = (labels) => ({
    't.csv': ['id,f,label', ...labels.map((label, i) => `u${i},${i * i}.5,${label}`)].join('\n'),
  });
  const withLabels = (labels, frontEnd?, options?) =>
    open({ features: 't.csv', labels: [] }, tableOf(labels), { frontEnd, options });

  test('numbers in a table are names, however they are spelt', async () => {
    const numbers = fc.uniqueArray(fc.nat(1e7), { minLength: 2, maxLength: 6 });
    await fc.assert(
      fc.asyncProperty(numbers, async (labels) => {
        const { classes } = await withLabels([...labels, ...labels.map((label) => `${label}.0`)]);
        expect(classes.names).toEqual(labels.toSorted((a, b) => a - b).map(String));
      }),
      { seed: 3, numRuns: 20 },
    );
  });

  test.each([
    ['l.csv', 'file,label\na.wav,1\nb.wav,03\n'],
    ['l.txt', 'a 1\nb 3\n'],
    ['l.txt', `a ${'1 '.repeat(8)}\nb ${'3 '.repeat(8)}\n`],
  ])("a model's numerals are names in %s too (%#)", async (path, content) => {
    const { frontEnd, classes } = await opened(takes(cross('d/*/*.wav', [1, 2, 3], ['x', 'y'])), {
      frontEnd: { labelFrom: 'folder' },
    });
    const data = dataSchema.parse({ files: filesOf({ 'test features': 'e', 'test labels': path }) });
    const host = memoryHost({ ...takes(['e/a.wav', 'e/b.wav']), [path]: content });
    const { report } = await openTestSet(data, frontEnd, host, { classes, record: frontEnd });
    expect(report.sets[0].histogram).toEqual([8, 0, 8]);
  });

  test('they are positions among classes that no numeral names', async () => {
    for (const classes of [{ count: 3 }, { count: 3, names: ['a', 'b', 'c'] }])
      expect((await withLabels([2, 0, 2], {}, { classes })).report.sets[0].histogram).toEqual([1, 0, 2]);
  });

  test('composed and decomposed letters are one, and letter case is asked about', async () => {
    expect((await withLabels(['caf\u00e9', 'cafe\u0301', 'tea'])).classes.names).toEqual([
      'caf\u00e9',
      'tea',
    ]);
    const labels = ['yes', 'Yes', 'no'];
    expect(await questionsOf(withLabels(labels))).toEqual([
      [expect.stringMatching(/"yes" and "Yes"/), 'ignore', 'keep'],
    ]);
    expect((await withLabels(labels, { letterCase: 'ignore' })).classes.names).toEqual(['no', 'yes']);
    expect((await withLabels(labels, { letterCase: 'keep' })).classes.count).toBe(3);
  });
});

describe('columns', () => {
  /** Twenty rows of two classes, with the cells that `more` gives before the two features. */
  const tableOf = (header, more = () => [], labelOf = (i) => 'ab'[i % 2]) =>
    [
      header,
      ...Array.from({ length: 20 }, (_, i) => [...more(i), ((i * 7) % 5) + 0.5, i * i, labelOf(i)].join()),
    ].join('\n');
  const withTable = (text, columns?) =>
    opened({ 't.csv': text }, { frontEnd: { tableRows: 'examples', columns } });

  test.each([
    ['No.,f1,f2,Label', (i) => [i + 1], ['f1', 'f2']],
    ['#,f1,f2,Label', (i) => [i + 1], ['f1', 'f2']],
    ['classID,f1,f2,label', (i) => [i % 2], ['f1', 'f2']],
    ['Onset,f1,f2,Label', (i) => [i / 3], ['Onset', 'f1', 'f2']],
    ['f0,sex,f1,f2,Label', (i) => [i / 3, 'FM'[i % 2]], ['f0', 'f1', 'f2']],
  ])('%s needs no answer', async (header, more, features) => {
    const { frontEnd, classes, train } = await withTable(tableOf(header, more));
    expect([frontEnd.tableColumns, classes.names, train.utterances]).toEqual([features, ['a', 'b'], 20]);
  });

  test.each([
    ['Gender', (i) => ['FM'[i % 2]], /has words/],
    ['Gender', (i) => ['FM'[+(i > 9)]], /has words/],
    ['Date', (i) => [`2024-01-0${1 + (i >> 3)}`], /has words/],
    ['Trial', (i) => [i + 100], /counts up/],
    ['code', (i) => [7 * (i % 2)], /gives the label away/],
    ['split', (i) => [i < 15 ? 'train' : 'test'], /name sets/],
  ])('%s is asked about, and can be left out (%#)', async (name, more, message) => {
    const text = tableOf(`${name},f1,f2,Label`, more);
    const { questions } = await refusalOf(withTable(text));
    expect(questions.map((question) => question.text)).toEqual([expect.stringMatching(message)]);
    const { change } = questions[0].choices.find(({ value }) => value === `${name}=unused`);
    const dataset = await withTable(text, withChange({}, change).frontEnd.columns);
    expect([dataset.frontEnd.tableColumns, dataset.train.utterances]).toEqual([['f1', 'f2'], 20]);
    expect(planText(dataset.plan)).toContain(`left out: ${name} (as set)`);
  });

  test.each(['"1,178.25"', '1 178.25', '12 ms'])('a column of %s is not taken for remarks', async (cell) => {
    const text = tableOf('f0,f3,f1,f2,Label', (i) => [i / 3, cell]);
    expect((await questionsOf(withTable(text)))[0][0]).toMatch(/"f3" has numbers with grouping or units/);
  });

  test('Ann and ANN are one speaker', async () => {
    const { train } = await withTable(tableOf('speaker,f1,f2,Label', (i) => [['Ann', 'ANN'][i % 2]]));
    expect([0, 1].map(train.speakerOf)).toEqual(['ann', 'ann']);
  });

  test('a label of numbers with no usual header is asked for', async () => {
    const text = tableOf('f1,f2,Vowel', undefined, (i) => 1 + (i % 3));
    expect((await questionsOf(withTable(text)))[0].slice(1)).toEqual(['Vowel=label']);
    expect((await withTable(text, { vowel: 'label' })).classes.names).toEqual(['1', '2', '3']);
  });

  test('# is a label where the row has the shape of the others, and otherwise a comment', async () => {
    const dataset = await withTable('Label,f1,f2\n#,1,2\n# checked by hand\nah,3,4\n#,5,6\n');
    expect(Object.values(await labelsOf(dataset))).toEqual([['#'], ['ah'], ['#']]);
  });

  test('tables that number their rows alike are different sets', async () => {
    const [train, dev] = [0, 9].map((shift) => tableOf('ID,f0,f1,f2,Label', (i) => [i + 1, shift + i / 3]));
    const dataset = await opened({ 'd/train.csv': train, 'd/dev.csv': dev });
    expect((await examplesOf(dataset.cv))[0].input).toEqual([9, 0.5, 0]);
    expect([dataset.train.utterances, dataset.cv.utterances]).toEqual([20, 20]);
  });

  const folders = takes(cross('d/*/*.wav', ['no', 'yes'], [1, 2, 3]));
  const notes = (header, rest) =>
    [header, ...Object.keys(folders).map((path, i) => `${path.slice(2)},${rest(i)}`)].join('\n');
  test('a table about the files gives their speakers, and no spare column is taken for the label', async () => {
    const dataset = await opened({
      ...folders,
      'd/meta.csv': notes('file,speaker,duration', (i) => `s${i % 3},0.${i}`),
    });
    expect([dataset.classes.names, dataset.train.speakerOf(1)]).toEqual([['no', 'yes'], 's1']);
    const contents = { ...folders, 'd/meta.csv': notes('file,mood', (i) => ['calm', 'sad'][i % 2]) };
    expect((await questionsOf(opened(contents)))[0]).toEqual(
      expect.arrayContaining(['folder', 'mood=label']),
    );
    expect(await classesOf(contents, { frontEnd: { columns: { mood: 'label' } } })).toEqual(['calm', 'sad']);
  });

  test('a small table does not displace the recordings', async () => {
    const { questions, used } = await drop({
      ...folders,
      'd/people.csv': 'Age,Height,Gender\n30,1.8,m\n25,1.7,f\n',
    });
    expect([questions[0].choices.map(({ value }) => value), used]).toEqual([['recording', 'table'], {}]);
  });
});
