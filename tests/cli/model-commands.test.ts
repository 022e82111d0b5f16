import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { NodeFiles } from '../../src/node/files.ts';
import { withNodeHost } from '../../src/node/host.ts';
import { distance, FIXTURES, matricesOf, refusalOf } from '../data/support.ts';
import { MODELS } from '../exchange/fixtures.ts';
import { hostWith, modelOf } from '../exchange/support.ts';
import { runData, temporary } from './data-support.ts';
import { runModel } from './model-support.ts';

const model = (name) => join(MODELS, name);
const data = (name) => join(FIXTURES, name);
const read = (path) => withNodeHost(1, (host) => matricesOf(path, host));
const NNET1 = [model('net.nnet'), `--feature-transform=${model('transform.nnet')}`];
const COUNTS = `--class-frame-counts=${model('counts.txt')}`;
const FEATS = `ark:${data('feats.ark')}`;
const WASM = ['--backend=wasm', '--threads=1'];

test('forward gives log-likelihoods when it is given counts', async () => {
  const file = temporary();
  const { log } = await runModel('forward', ...NNET1, FEATS, `ark,t:${file('out')}`, COUNTS, ...WASM);
  expect(log).toContain('Wrote loglike for 132 frames of 4 utterances.');
  expect(distance(await read(file('out')), await read(model('net.loglike.ark')))).toBeLessThan(2e-5);
});

test('forward refuses to replace its model or its features, named directly or through a list', async () => {
  const file = temporary();
  mkdirSync(file('run'));
  await runModel('convert', ...NNET1, file('run/final.nerv'));
  await runData('copy-feats', FEATS, `ark,scp:${file('in.ark')},${file('in.scp')}`);
  for (const target of [file('run/final.nerv'), file('in.ark')]) {
    const before = readFileSync(target);
    await expect(runModel('forward', file('run'), file('in.scp'), `ark:${target}`, ...WASM)).rejects.toThrow(
      /would replace it/,
    );
    expect(readFileSync(target)).toEqual(before);
  }
  await expect(runData('copy-feats', file('in.scp'), file('in.ark'))).rejects.toThrow(/would replace it/);
  await runData('copy-feats', FEATS, file('in.ark'));
});

test("a run's folder keeps the priors, and forward writes HTK files", async () => {
  const file = temporary();
  mkdirSync(file('run'));
  await runModel('convert', ...NNET1, file('run/final.nerv'), COUNTS);
  await runModel('forward', file('run'), FEATS, `htk:${file('htk')}`, '--output=loglike', ...WASM);
  expect(distance(await read(file('htk')), await read(model('net.loglike.ark')))).toBeLessThan(2e-5);
});

test('flags give a foreign model its front end, convert records it, and it cannot then be changed', async () => {
  const file = temporary();
  const cmvn = `--cmvn=${data('global.cmvn')}`;
  await runModel('forward', ...NNET1, data('centred.ark'), file('expected'), ...WASM);
  await runModel('forward', ...NNET1, FEATS, file('foreign'), cmvn, ...WASM);
  await runModel('convert', ...NNET1, file('x.safetensors'), '--cmvn');
  const ours = ['forward', file('x.safetensors'), FEATS, file('ours'), ...WASM];
  await runModel(...ours, cmvn);
  for (const name of ['foreign', 'ours'])
    expect(distance(await read(file(name)), await read(file('expected')))).toBeLessThan(2e-5);
  expect((await refusalOf(runModel(...ours))).message).toContain('as “cmvn”');
  expect((await refusalOf(runModel(...ours, cmvn, '--norm-vars'))).message).toContain(
    '“CMVN” is not as it was',
  );
  expect((await runModel('convert', file('x.safetensors'), file('x.onnx'))).log).toContain(
    'after mean normalisation',
  );
});

test("evaluate scores a foreign model as Kaldi's posteriors do", async () => {
  const { out } = await runModel(
    'evaluate',
    ...NNET1,
    '--feats',
    FEATS,
    '--labels',
    data('pdfs.ark'),
    '--json',
    ...WASM,
  );
  const labels = readFileSync(data('pdfs.txt'), 'utf8').match(/(?<= )\d+/g);
  const rows = (await read(model('net.posterior.ark'))).flatMap(([, matrix]) => matrix);
  const loss = rows.reduce((total, row, t) => total - Math.log(row[labels[t]]), 0);
  expect(JSON.parse(out)).toMatchObject({ frames: 132, crossEntropy: expect.closeTo(loss / 132, 5) });
});

test.each([
  ['x.tnet', 'TNet cannot hold layer "prelu0"'],
  ['x.counts', 'has no priors'],
  ['x.pt', 'End it in one of .nerv .zip .nnet'],
])('convert to %s is refused, and leaves no file', async (name, message) => {
  const file = temporary();
  expect((await refusalOf(runModel('convert', ...NNET1, file(name)))).message).toContain(message);
  expect(readdirSync(file())).toEqual([]);
});

test('convert does not write over its input', async () => {
  const file = temporary();
  await runModel('convert', ...NNET1, file('final.nerv'));
  expect((await refusalOf(runModel('convert', file(), file('final.nerv')))).message).toContain(
    'another file',
  );
});

test('train goes on from a foreign model, keeps its transform and counts priors as Kaldi does', async () => {
  const file = temporary();
  const sets = [`--feats=${FEATS}`, `--labels=${data('pdfs.ark')}`, '--set=data.validation.splitBy=none'];
  await runModel('train', ...NNET1, ...sets, '--epochs=3', `--out=${file('run')}`, ...WASM);
  const before = await modelOf(['transform.nnet', 'net.nnet'], hostWith(), { classCounts: 'counts.txt' });
  const after = await modelOf([file('run/transform.nerv'), file('run/final.nerv')], new NodeFiles());
  const moved = (id) => distance(after.parameters.get(id).data, before.parameters.get(id).data);
  expect([moved('window0_window'), moved('prelu0_beta')]).toEqual([0, 0]);
  // AdamW moves a weight by about its rate at each of the three steps.
  expect(moved('affine3_ltp')).toBeGreaterThan(0);
  expect(moved('affine3_ltp')).toBeLessThan(0.002);
  expect(after.classCounts).toEqual(before.classCounts);
});

test("a fine-tuning run repeats from its project, though its data lacks one of the model's classes", async () => {
  const file = temporary();
  const train = (run, ...args) => runModel('train', ...args, '--epochs=1', `--out=${file(run)}`, ...WASM);
  const labelled = (labels) => [`--feats=${FEATS}`, `--labels=${labels}`];
  writeFileSync(file('fewer'), readFileSync(data('pdfs.txt'), 'utf8').replaceAll(' 3', ' 2'));
  await train('first', '--hidden=4', ...labelled(data('pdfs.txt')));
  await train('tuned', file('first'), ...labelled(file('fewer')));
  await train('again', file('tuned/project.json'));
  expect(readFileSync(file('again/final.nerv'), 'utf8')).toBe(readFileSync(file('tuned/final.nerv'), 'utf8'));

  // With an output layer of its own, a project takes its classes from its data.
  const renamed = readFileSync(file('tuned/project.json'), 'utf8').replaceAll('"affine1"', '"head"');
  writeFileSync(file('head.json'), renamed);
  await train('head', file('head.json'), '--initialise-missing');
  const { classes } = await modelOf([file('head/transform.nerv'), file('head/final.nerv')], new NodeFiles());
  expect(classes.count).toBe(3);
});

const LABELLED = [
  `--feats=${FEATS}`,
  `--labels=${data('pdfs.ark')}`,
  '--set=data.validation.splitBy=none',
  ...WASM,
];
const modelIn = (run) => modelOf([join(run, 'transform.nerv'), join(run, 'final.nerv')], new NodeFiles());

test.each(['stack.nnet', 'stack.nerv'])(
  'convert cuts a network into %s, and train gives that an output layer',
  async (name) => {
    const file = temporary();
    await runModel('convert', ...NNET1, file(name), '--cut-at=tanh0');
    await runModel('forward', file(name), FEATS, file('cut'), ...WASM);
    await runModel('forward', ...NNET1, FEATS, file('whole'), '--output=tanh0', ...WASM);
    expect(readFileSync(file('cut'))).toEqual(readFileSync(file('whole')));

    const { log } = await runModel('train', file(name), ...LABELLED, '--epochs=2', `--out=${file('run')}`);
    expect(log).toContain('has no output layer, so one is added');
    const [before, after] = [await modelOf(file(name), new NodeFiles()), await modelIn(file('run'))];
    expect(after.parameters.get('output_affine_ltp')).toMatchObject({ rows: 6, cols: 4 });
    expect(
      distance(after.parameters.get('affine0_ltp').data, before.parameters.get('affine0_ltp').data),
    ).toBeLessThan(0.002);
    await runModel('train', file('run/project.json'), `--out=${file('again')}`, ...WASM);
    expect(await modelIn(file('again'))).toEqual(after);
  },
);

test('convert lists the layers that it can cut at', async () => {
  const { message } = await refusalOf(runModel('convert', ...NNET1, temporary()('x.nerv'), '--cut-at=top'));
  expect(message).toMatch(/no layer "top".*affine0, sigmoid0/);
});

test.each([
  ['lstm.nnet', 'lstm0_recurrent'],
  ['pnorm.mdl', 'sharedAffine1_ltp'],
])('train goes on from %s, and says why it writes no recipe', async (name, id) => {
  const file = temporary();
  const { log } = await runModel('train', model(name), ...LABELLED, '--epochs=2', `--out=${file('run')}`);
  expect(log).toContain('Layer "select0" cannot go into a recipe');
  const [before, after] = [await modelOf(name), await modelIn(file('run'))];
  expect(distance(after.parameters.get(id).data, before.parameters.get(id).data)).toBeGreaterThan(0);
});

test('train does not replace the model that it starts from', async () => {
  const file = temporary();
  await runModel('convert', ...NNET1, file('final.nerv'));
  const args = [
    `--feats=${FEATS}`,
    `--labels=${data('pdfs.ark')}`,
    `--out=${file()}`,
    '--overwrite',
    ...WASM,
  ];
  expect((await refusalOf(runModel('train', file(), ...args))).message).toContain(
    'this run would replace it',
  );
  expect(
    (await refusalOf(runModel('train', '--context=0', ...args, `--out=${file('new')}`))).message,
  ).toContain('--context goes with a model');
  expect(readdirSync(file())).toEqual(['final.nerv']);
});

test('info knows every format of model', async () => {
  const file = temporary();
  const infoOf = async (path) => (await runModel('info', path)).out;
  expect(await infoOf(model('net.nnet'))).toMatch(/nnet1 network[^]*weights +282[^]*<Dropout> +7 → 7/);
  expect(await infoOf(model('nnet2.mdl'))).toMatch(/pdfs +4[^]*priors +4[^]*6 → 12, frames -2 3/);
  for (const [name, pattern] of [
    ['x.tnet', /TNet network[^]*<blockarray>/],
    ['x.safetensors', /safetensors file[^]*affine0_ltp +F32, 6 × 3/],
    ['x.onnx', /an ONNX model/],
  ]) {
    await runModel('convert', model('late.nnet'), file(name));
    expect(await infoOf(file(name))).toMatch(pattern);
  }
});
