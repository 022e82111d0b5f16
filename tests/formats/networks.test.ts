import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { memorySource } from '../../src/base/bytes.ts';
import { writeNnet1 } from '../../src/formats/kaldi/nnet1-writer.ts';
import { readNnet1 } from '../../src/formats/kaldi/nnet1.ts';
import { readNnet2 } from '../../src/formats/kaldi/nnet2.ts';
import { networkFormatOf } from '../../src/formats/model-format.ts';
import { readTnet } from '../../src/formats/tnet/read.ts';
import { writeTnet } from '../../src/formats/tnet/write.ts';
import { fixture, refusalOf } from '../data/support.ts';
import { models } from '../exchange/fixtures.ts';

const source = (content) => memorySource('x', Buffer.from(content));
const messageOf = async (read, content) => (await refusalOf(read(source(content)))).message;

async function written(write) {
  const parts = [];
  await write({ write: async (bytes) => void parts.push(bytes.slice()) });
  return Buffer.concat(parts);
}

describe('TNet', () => {
  const SHARED = '<sharedlinearity> 6 4\n2\nm 3 2\n1 2\n3 4\n5 6\nv 3  7 8 9\n<sigmoid> 6 6\n';

  test('matrices are read transposed', async () => {
    const [{ blocks, weights, bias }] = await readTnet(source(SHARED));
    expect([blocks, weights.rows, [...weights.data], [...bias]]).toEqual([
      2,
      2,
      [1, 3, 5, 2, 4, 6],
      [7, 8, 9],
    ]);
  });

  test.each([
    ['CRLF', SHARED.replaceAll('\n', '\r\n')],
    ['one line with no end', SHARED.replaceAll('\n', ' ').trim()],
    ['upper case', SHARED.toUpperCase()],
    [
      'a byte order mark, tabs and blank lines',
      `\ufeff\n${SHARED.replaceAll(' ', '\t').replaceAll('\n', '\n\n')}`,
    ],
  ])('%s changes nothing', async (_, text) => {
    expect(networkFormatOf(Buffer.from(text))).toBe('tnet');
    expect(await readTnet(source(text))).toEqual(await readTnet(source(SHARED)));
  });

  test.each([
    [SHARED.replace('\n2\n', '\n0\n'), 'component 1 <sharedlinearity>: it cannot have 0 blocks'],
    [SHARED.replace('\n2\n', '\n4\n'), 'its 4 blocks do not divide both its 6 outputs and its 4 inputs'],
    [SHARED.replace('m 3 2', 'm 0 0'), 'is empty'],
    [SHARED.replace('v 3  7 8 9', 'v 0'), 'is empty'],
    [SHARED.replace('v 3  7 8 9', 'v 2 7 8'), 'its bias has 2 values, but its matrix has 3 rows'],
    [SHARED.replace('6 4', '6 6'), 'said to have 6 outputs and 6 inputs, but its data is for 6 and 4'],
    [
      SHARED.replace('> 6 6', '> 5 5'),
      'component 2 <sigmoid>: it takes 5 inputs, but the one before it gives 6',
    ],
    [
      SHARED.replace('3 4\n', '3,5 4\n'),
      'expected value 3 of 6, but found "3,5" (numbers have a decimal point',
    ],
    [SHARED.replace('3 4\n', 'nan 4\n'), 'it holds the value NaN'],
    [SHARED.replace('9', '9 10'), 'after component 1 <sharedlinearity>, but found "10"'],
    [SHARED.replace('m 3 2', 'm 30000 20000'), 'the file ends early'],
    ['<recurrent> 2 2', 'component 1 <recurrent>: this component is not supported'],
    ['<rbm> 2 2', '<rbm>: this component is not supported'],
    ['<copy> 1 2 v 1 3', 'it copies column 3, which is not from 1 to 2'],
    ['<expand> 1 1 v 1 0.5', '"0.5" is not a whole number'],
    ['<transpose> 6 6 4', 'its 6 inputs cannot be 4 frames'],
    ['<blockarray> 1 1 1 <block> 1 <log> 1 1', 'the file ends early, where a tag such as <endblock>'],
    ['<blockarray> 1 1 1 <block> 1 '.repeat(100), 'may nest 8 deep at most'],
  ])('refuses %j', async (text, message) => {
    expect(await messageOf(readTnet, text)).toContain(message);
  });
});

describe('nnet1', () => {
  test.each(['transform.nnet', 'net.nnet', 'late.nnet'])(
    "%s is written again with Kaldi's bytes",
    async (name) => {
      const chain = await readNnet1(source(models[name]));
      expect((await written((sink) => writeNnet1(sink, chain, true))).equals(models[name])).toBe(true);
    },
  );

  test('an early file has no frame, no tagged values and lower case', async () => {
    const text = '<affinetransform> 1 2\n[\n1 2 ]\n[ 3 ]\n<softmax> 1 1\n';
    expect(networkFormatOf(Buffer.from(text))).toBe('nnet1');
    expect(await readNnet1(source(text))).toMatchObject([
      { rate: 1, biasRate: 1, bias: Float32Array.of(3) },
      { kind: 'softmax' },
    ]);
  });

  test.each([
    [
      '<Nnet> <LstmProjected> 1 1 <CellDim> 1 [ 1 ] [ 1 ] [ 1 ] [ 1 ] [ 1 ] [ 1 ] [ 1 ]',
      'not those of 1 cells',
    ],
    ['<Nnet> <ConvolutionalComponent> 2 2', '<ConvolutionalComponent>: this component is not supported'],
    ['<Nnet> <Tanh> 2 2 <!EndOfComponent>', 'ends early, before </Nnet>'],
    ['<Nnet> <Tanh> 2 2 </Nnet> <Nnet>', 'Join networks with nnet-concat'],
    ['<Nnet> <LinearTransform> 1 2 [\n1\n2 ] </Nnet>', 'its data is for 2 and 1'],
    ['<Nnet> <LinearTransform> 2 2 [\n1 2\n3', 'ends early'],
  ])('refuses %j', async (text, message) => {
    expect(await messageOf(readNnet1, text)).toContain(message);
  });

  test('a faulty row is named, however many windows lie before it', async () => {
    const text = `<LinearTransform> 9001 2 [\r${'1 2\r'.repeat(9000)}3 ]`;
    expect(await messageOf(readNnet1, text)).toContain(
      'row 9001: it has 1 values, but the rows before it have 2',
    );
  });
});

describe('nnet2', () => {
  test('a raw network has no priors', async () => {
    const [raw, model] = [
      await readNnet2(source(models['nnet2.raw'])),
      await readNnet2(source(models['nnet2.mdl'])),
    ];
    expect(raw).toEqual({ chain: model.chain, priors: undefined });
    expect(model.priors).toHaveLength(4);
  });

  test('refuses a GMM, and names a component that it lacks', async () => {
    expect(await messageOf(readNnet2, fixture('final.mdl'))).toContain('but no network');
    const text = String(models['nnet2.txt']).replaceAll('Tanh', 'SoftHinge');
    expect(await messageOf(readNnet2, text)).toContain(
      'component 3 <SoftHingeComponent>: this component is not supported',
    );
  });
});

test.each([
  ['TNet', (sink, chain) => writeTnet(sink, chain), readTnet],
  ['nnet1 as text', (sink, chain) => writeNnet1(sink, chain, false), readNnet1],
])('%s keeps every bit, in matrices that span many windows', async (_, write, read) => {
  const values = Float32Array.from(
    fc.sample(fc.float({ noNaN: true, noDefaultInfinity: true }), { seed: 7, numRuns: 997 }),
  );
  const data = new Float32Array(300 * 701).map((_, i) => values[i % values.length]);
  const affine = { kind: 'affine', blocks: 1, rate: 1, biasRate: 1, inputs: 300, outputs: 701 };
  const chain = [{ ...affine, weights: { rows: 300, cols: 701, data }, bias: values.slice(0, 701) }];
  const [{ weights, bias, ...rest }] = await read(source(await written((sink) => write(sink, chain))));
  expect(Buffer.from(weights.data.buffer).equals(Buffer.from(data.buffer))).toBe(true);
  expect([rest, bias]).toMatchObject([affine, chain[0].bias]);
});
