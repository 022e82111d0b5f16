import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { importModel } from '../../src/exchange/models.ts';
import { distance, matricesOf, refusalOf } from '../data/support.ts';
import { models } from './fixtures.ts';
import { randomModel } from './random-model.ts';
import { exported, hostWith, modelOf, onEachBackend, outputsOf, reopen } from './support.ts';
import { readParameters } from './parameters.ts';

const layersOf = ({ graph }) => graph.layers.map(({ id, options }) => [id, options]);
const messageOf = async (promise) => (await refusalOf(promise)).message;

onEachBackend((backend) => {
  test.each([
    [['transform.nnet', 'net.nnet'], 'posterior', 'net.posterior.ark'],
    [['net.txt', 'transform.nnet'], 'loglike', 'net.loglike.ark', 'counts.txt'],
    [['late.nnet'], 'posterior', 'late.posterior.ark'],
    [['nnet2.mdl'], 'posterior', 'nnet2.posterior.ark'],
    [['nnet2.txt'], 'posterior', 'nnet2.posterior.ark'],
    [['stock.raw'], 'posterior', 'stock.posterior.ark'],
    [['stock.txt'], 'posterior', 'stock.posterior.ark'],
    [['lstm.nnet'], 'posterior', 'lstm.posterior.ark'],
    [['lstm.txt'], 'posterior', 'lstm.posterior.ark'],
    [['stacked.nnet'], 'posterior', 'stacked.posterior.ark'],
    [['pnorm.mdl'], 'posterior', 'pnorm.posterior.ark'],
    [['convnet.raw'], 'posterior', 'convnet.posterior.ark'],
    [['convnet.txt'], 'posterior', 'convnet.posterior.ark'],
  ])('%j gives the %s that Kaldi gives', async (paths, output, expected, classCounts) => {
    const model = await modelOf(paths, hostWith(), { classCounts });
    const kaldi = await matricesOf(expected, hostWith());
    expect(distance(await outputsOf(backend(), model, { output }), kaldi)).toBeLessThan(2e-5);
  });

  test('TNet extends an utterance once, for all its splices', async () => {
    const text = '<bias> 1 1 v 1 100 <expand> 2 1 v 2 -1 1 <expand> 4 2 v 2 1 0 <transpose> 4 4 2';
    const host = hostWith({ x: 'u [\n1\n2\n3 ]\n' });
    const [[, rows]] = await outputsOf(backend(), await reopen(text), { host, features: 'x' });
    expect(rows).toEqual([
      [101, 101, 103, 102],
      [102, 101, 103, 103],
      [103, 102, 103, 103],
    ]);
  });
});

describe('graphs', () => {
  test('a network that ends in a softmax can be trained, with its rate factors', async () => {
    expect(layersOf(await modelOf(['transform.nnet', 'net.nnet']))).toEqual([
      ['features0', { stream: 'main', left: 2, right: 1, order: 'by-frame', constantColumns: 0 }],
      ['bias0', {}],
      ['window0', {}],
      ['affine0', { width: 8, bias: true, rateFactor: 1, biasRateFactor: 1 }],
      ['sigmoid0', {}],
      ['affine1', { width: 7, bias: false, rateFactor: 0.25, biasRateFactor: 0 }],
      ['prelu0', { frozen: true }],
      ['dropout0', { rate: 0.25 }],
      ['affine2', { width: 6, bias: true, rateFactor: 0.5, biasRateFactor: 0.125 }],
      ['tanh0', {}],
      ['affine3', { width: 4, bias: true, rateFactor: 1, biasRateFactor: 1 }],
      ['labels0', {}],
      ['softmaxCe0', {}],
    ]);
  });

  test('a transform is frozen, and its transposition is a splice order', async () => {
    const transform = '<expand> 4 2 v 2 -1 0 <transpose> 4 4 2 <sharedlinearity> 2 4 2 m 1 2 1 1 v 1 0';
    const model = await modelOf(['t', 'n'], hostWith({ t: transform, n: '<sigmoid> 2 2' }));
    expect(layersOf(model).slice(0, 2)).toEqual([
      ['features0', { stream: 'main', left: 1, right: 0, order: 'by-coefficient', constantColumns: 0 }],
      ['sharedAffine0', { blocks: 2, width: 2, bias: true, frozen: true }],
    ]);
  });

  test("nnet2's fixed components are frozen, and the files of its early versions open", async () => {
    const frozen = layersOf(await modelOf('stock.raw')).filter(([, options]) => options.frozen);
    expect(frozen.map(([id]) => id)).toEqual(['affine0', 'affine3']);
    const early = String(models['stock.txt'])
      .replace(/<Context> \[.*?\]/, '<LeftContext> 2 <RightContext> 1')
      .replace('<MaxChange> 10', '')
      .replace('<RankIn> 2 <RankOut> 2 <UpdatePeriod> 1', '<Rank> 2');
    expect(early).not.toMatch(/<Context>|<MaxChange>|<RankIn>/);
    expect(await reopen(early)).toEqual(await modelOf('stock.txt'));
  });

  test.each([
    ['<NnetProto>\n<Softmax> <InputDim> 2 <OutputDim> 2\n</NnetProto>\n', 'with nnet-initialize.'],
    ['<Softmax> <InputDim> 2 <OutputDim> 2\n', 'with nnet-initialize.'],
    ['AffineComponentPreconditioned input-dim=2 output-dim=2\nSoftmaxComponent dim=2\n', 'with nnet-init.'],
  ])('what Kaldi makes a network from is refused with the tool that does: %j', async (text, remedy) => {
    expect(await messageOf(reopen(text))).toContain(remedy);
  });

  test("nnet2's dropout is ours, unless it only scales values down", async () => {
    const dropout = (scale) =>
      `<Nnet> <NumComponents> 1 <Components> <DropoutComponent> <Dim> 2 <DropoutScale> ${scale} ` +
      '<DropoutProportion> 0.25 </DropoutComponent> </Components> </Nnet>';
    const host = hostWith({ whole: dropout(0), partial: dropout(0.5) });
    expect(layersOf(await modelOf('whole', host))[1]).toEqual(['dropout0', { rate: 0.25 }]);
    expect((await importModel(['partial'], host)).untrainable).toEqual([
      expect.stringContaining('<DropoutScale>'),
    ]);
  });

  test('gzip and an empty transform change nothing', async () => {
    const host = hostWith({ packed: gzipSync(models['net.nnet']), empty: '<Nnet> </Nnet>' });
    expect(await modelOf(['empty', 'packed'], host)).toEqual(await modelOf('net.nnet'));
  });
});

describe('refusals', () => {
  test.each([
    [['transform.nnet', 'late.nnet'], 'transform.nnet gives 20 columns, but late.nnet takes 5'],
    [['feats.ark'], 'feats.ark is a Kaldi archive, which cannot be opened as a model'],
    [['final.mdl'], 'but no network'],
    [['wide'], 'needs 2000000000 columns, and the limit is'],
    [['far'], 'and the limit is ±100'],
    [['transform.nnet', 'ours'], 'they are not one model'],
  ])('%j', async (paths, message) => {
    const host = hostWith({
      wide: '<sigmoid> 2000000000 2000000000',
      far: '<expand> 1 1 v 1 -2000000000',
      ours: await exported(randomModel(1), '.nerv'),
    });
    expect(await messageOf(modelOf(paths, host))).toContain(message);
  });

  test.each([
    ['[ 1 2 3 ]', 'has 3 counts, but the model has 4 classes'],
    ['[ 1 2 3 -4 ]', 'none negative'],
    ['[ 0 0 0 0 ]', 'not all zero'],
  ])('counts of %s', async (x, message) => {
    expect(await messageOf(modelOf('net.nnet', hostWith({ x }), { classCounts: 'x' }))).toContain(message);
  });

  test('max-norm stops training, but not the forward pass', async () => {
    const host = hostWith({ x: String(models['net.txt']).replace('<MaxNorm> 0', '<MaxNorm> 2') });
    const where = 'x: component 1 <AffineTransform>: max-norm (<MaxNorm>)';
    expect((await importModel(['x'], host)).untrainable).toEqual([where]);
    expect(await messageOf(readParameters(['x'], host))).toContain(`${where} is not supported in training`);
  });
});

describe('starting values', () => {
  const chunk = (id) => `[0000000000056]\n{id="${id}",type="nerv.MatrixParam"}\n1 1\n2 \n`;

  test('several files are one repository, with no description', async () => {
    const model = randomModel(2);
    const host = hostWith({ a: chunk('a'), b: chunk('b'), c: await exported(model, '.safetensors') });
    const parameters = await readParameters(['a', 'b', 'c'], host);
    expect([...parameters.keys()]).toEqual(['a', 'b', ...model.parameters.keys(), 'class-counts']);
  });

  test('an id in two files is refused', async () => {
    const host = hostWith({ a: chunk('w'), b: chunk('w') });
    expect(await messageOf(readParameters(['a', 'b'], host))).toContain('a and b both hold "w"');
  });
});
