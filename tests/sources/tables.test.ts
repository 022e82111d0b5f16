import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { encodeHtk } from '../../src/formats/htk/features.ts';
import { encodeCsv } from '../../src/formats/tables/csv.ts';
import { encodeNpy } from '../../src/formats/tables/npy.ts';
import { examplesOf, matricesOf, memoryHost, open, refusalOf } from '../data/support.ts';
import { labelsOf, MADE, matrixOf, questionsOf } from './support.ts';

const read = (name, content) => matricesOf(name, memoryHost({ [name]: content }));

describe('text tables', () => {
  const rows = [
    [1.5, -2, 1000],
    [0.25, 4, 6],
  ];
  test.each([
    '1.5,-2,1e3\n.25,4,6',
    '\ufeffa,b,c\r\n1.5,-2,1000\r\n\r\n0.25,4,6\r\n',
    'sep=;\nExport of 3 May\n;;\na;b;c\n1,5;−2;1000\n0,25;4;6\n',
    '"a"\t"b"\t"c"\t\r"1.5"\t"-2"\t"1000"\t\r"0.25"\t"4"\t"6"\t\r',
    '# made by hand\n  1.5   -2 1000\n 0.25    4    6\n',
    ',0,1,2\n0,1.5,-2,1000\n1,0.25,4,6\n',
    '0,1,2\n1.5,-2,1000\n0.25,4,6\n',
    'time, a, b, c\n0.00, 1.5, -2, 1000\ntime, a, b, c\n0.01, 0.25, 4, 6\n',
  ])('%j', async (text) => {
    expect(await read('u.csv', text)).toEqual([['u', rows]]);
  });

  test.each([
    ['1,2,3\n4,5\n6,7,8\n', /row 2, column 3: the cell is empty/],
    ['1,2\n4,5,6\n6,7\n', /row 2: it has 3 cells, and others have 2/],
    ['a,b\n1,2\n3,n/a\n', /row 3, column b: "n\/a" is not a number/],
    ['a;b\n1,234;2\n3;4\n', /row 2, column a: the comma in "1,234" could mark decimals or thousands/],
    ['a,b\n"1,2\n3,4\n', /quoted cell/],
    ['class,target,a\nx,y,1\n', /"target" is one of 2 that could be the label/],
    ['0,1,2\n3,4,5\n', /could be a header or data/],
    ['1,(2.25),3\n4,5,6\n', /row 1, column 2: "\(2.25\)" is not a number/],
    ['1,2\n#DIV/0!,3\n', /row 2, column 1/],
    [',2.5,3\n4,5,6\n', /row 1, column 1: the cell is empty/],
    ['a,b\n', /no rows|no columns/],
  ])('%j is refused', async (text, message) => {
    expect((await refusalOf(read('u.csv', text))).message).toMatch(message);
  });

  test('decimals of any length give what Number gives', async () => {
    const digits = (most) => fc.stringMatching(new RegExp(`^[0-9]{1,${most}}$`));
    const cell = fc
      .tuple(fc.constantFrom('', '-'), digits(9), digits(12))
      .map(([sign, a, b]) => `${sign}${a}.${b}`);
    const cells = fc.sample(cell, { seed: 1, numRuns: 1000 });
    expect(await read('u.csv', cells.join('\n'))).toEqual([['u', cells.map((own) => [Math.fround(own)])]]);
  });

  test('a long table keeps its row numbers, wherever its pieces end', async () => {
    // Nearly every line end lies within quotes, and rows of an odd length put some cut between CR and LF.
    const body = `1,x,"${'a\r\n'.repeat(20)}"\r\n`.repeat(10_000);
    const [[, all]] = await read('u.csv', `f,label,remark\r\n${body}`);
    expect(all).toHaveLength(10_000);
    const faulty = read('u.csv', `f,label,remark\r\n${body}?,x,a`);
    expect((await refusalOf(faulty)).message).toMatch(/row 10002, column f/);
  });

  test('one beyond the limit is refused by its size', async () => {
    const huge = { name: 'u.csv', size: 2 ** 31 + 1, read: async () => Buffer.from('1,2\n3,4\n') };
    expect((await refusalOf(read('u.csv', huge))).message).toMatch(/may have 2 GB at most/);
  });

  test('key and label columns make labelled utterances', async () => {
    const text = 'Utterance ID,f1,Label,f2\na,1,x,2\na,3,y,4\nb,5,y,6\n';
    const dataset = await open({ features: 't.csv', labels: [] }, { 't.csv': text });
    expect(await labelsOf(dataset)).toEqual({ a: ['x', 'y'], b: ['y'] });
    expect(dataset.streams[0].width).toBe(2);
  });

  test('named columns are matched by name in other tables, and remarks are left out', async () => {
    const contents = {
      't.csv': 'key,a,b,label,note\nu,1,2,x,fine\n',
      'v.csv': 'B,label,A,key\n4,x,3,v\n',
      'w.csv': 'key,a,c,label\nw,1,2,x\n',
    };
    const withCv = (path) => open({ features: 't.csv', labels: [], 'cv features': path }, contents);
    expect((await examplesOf((await withCv('v.csv')).cv))[0].input).toEqual([3, 4]);
    expect((await refusalOf(withCv('w.csv'))).message).toMatch(/w.csv lacks the column "b"/);
  });

  test('rows with no keys are asked about', async () => {
    const as = (tableRows) =>
      open({ features: 't.csv', labels: [] }, { 't.csv': '1,2,cat\n3,4,dog\n' }, { frontEnd: { tableRows } });
    expect(await questionsOf(as(undefined))).toEqual([
      [expect.stringMatching(/What are its rows/), 'examples', 'frames'],
    ]);
    expect(await labelsOf(await as('examples'))).toEqual({ 't-1': ['cat'], 't-2': ['dog'] });
    expect(await labelsOf(await as('frames'))).toEqual({ t: ['cat', 'dog'] });
  });
});

describe('NumPy arrays', () => {
  const first = [
    [-5, -4, -3, -2],
    [-1, 0, 1, 2],
    [3, 4, 5, 6],
  ];
  const host = memoryHost(MADE);

  test.each(['f2.npy', 'f4.npy', 'f8be.npy', 'i2.npy', 'i8.npy', 'savetxt.txt'])('%s', async (name) => {
    expect((await matricesOf(`s/${name}`, host))[0][1]).toEqual(first);
  });

  test('three axes in column-major order are utterances', async () => {
    const second = first.map((row) => row.map((value) => value + 12));
    expect(await matricesOf('s/fortran.npy', host)).toEqual([
      ['fortran-1', first],
      ['fortran-2', second],
    ]);
  });

  test('we write the bytes that NumPy writes', () => {
    expect(Buffer.from(encodeNpy(matrixOf(first)))).toEqual(MADE['s/f4.npy']);
  });

  test('pickles and short files are refused', async () => {
    expect((await refusalOf(matricesOf('s/objects.npy', host))).message).toMatch(/holds objects/);
    expect((await refusalOf(read('a.npy', MADE['s/f4.npy'].subarray(0, 150)))).message).toMatch(
      /needs 176 bytes/,
    );
  });
});

describe('label tables', () => {
  const labelled = (labels, content) =>
    open({ features: 's/fortran.npy', labels }, { ...MADE, ...(content && { [labels]: content }) });
  const both = (a, b) => ({ 'fortran-1': a, 'fortran-2': b });

  test.each([
    ['s/strings.npy', undefined, both(['yes', 'yes', 'yes'], ['nö', 'nö', 'nö'])],
    ['y.txt', '1.000e+00\n0.000e+00\n', both([...'111'], [...'000'])],
    ['y.csv', 'emotion\na\nb\nb\nb\na\na\n', both([...'abb'], [...'baa'])],
    ['y.tsv', 'key\tlabel\nfortran-2\t1\nfortran-1\t0\nother\t5\n', both([...'000'], [...'111'])],
  ])('%s', async (name, content, expected) => {
    expect(await labelsOf(await labelled(name, content))).toEqual(expected);
  });

  test.each([
    ['0\n1\n1\n', /has 3 labels, but .* 2 utterances of 6 frames/],
    ['0\n0.5\n', /label 2 is 0.5/],
  ])('%j is refused', async (text, message) => {
    expect((await refusalOf(labelled('y.txt', text))).message).toMatch(message);
  });
});

test('each writer gives back every bit', async () => {
  const value = fc.float({ noNaN: true });
  const matrices = fc
    .integer({ min: 2, max: 5 })
    .chain((cols) => fc.array(fc.array(value, { minLength: cols, maxLength: cols }), { minLength: 1 }));
  const writers = {
    'u.htk': encodeHtk,
    'u.npy': encodeNpy,
    'u.csv': encodeCsv,
    'u.tsv': (matrix) => encodeCsv(matrix, '\t'),
  };
  await fc.assert(
    fc.asyncProperty(matrices, async (rows) => {
      for (const [name, write] of Object.entries(writers))
        expect(await read(name, write(matrixOf(rows)))).toEqual([['u', rows]]);
    }),
    {
      seed: 1,
      numRuns: 60,
      examples: [
        [
          [
            [0, 1, 2],
            [3, 4, 5],
          ],
        ],
      ],
    },
  );
});
