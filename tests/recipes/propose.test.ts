import { expect, test } from 'vitest';
import { importModel } from '../../src/exchange/models.ts';
import { UnconfirmedGraph } from '../../src/exchange/recipe/model.ts';
import { chunkFile, filesWith, random } from './support.ts';

async function proposalFor(rows, options) {
  const error = await importModel(
    ['m.nerv'],
    filesWith({ 'm.nerv': await chunkFile(...rows) }),
    options,
  ).catch((thrown) => thrown);
  if (error instanceof UnconfirmedGraph) return structuredClone(error.proposal);
  throw error;
}
const layer = (name, rows, cols) => [
  [`${name}_ltp`, 'LinearTrans', rows, cols],
  [`${name}_bp`, 'Bias', 1, cols],
];
const affines = ({ graph }) =>
  graph.layers
    .filter(({ type }) => type === 'affine')
    .map(({ parameters }) => Object.values(parameters).join());

test('NERV’s files open only once their graph is confirmed, and then as their recipe’s network', async () => {
  const paths = [random('init.nerv'), random('transform.nerv')];
  await expect(importModel(paths, filesWith())).rejects.toThrow('Affine 60 → 24: affine0_ltp, affine0_bp');
  const { model, foreign } = await importModel(paths, filesWith(), { acceptGraph: true, context: 2 });
  const recipe = (await importModel([random('train.lua')], filesWith())).model;
  expect(foreign).toBe(true);
  expect(model.streams).toEqual(recipe.streams);
  expect([...model.parameters]).toEqual([...recipe.parameters]);
  expect(model.graph.layers.map(({ type }) => type).join()).toBe(
    'features,bias,window,affine,sigmoid,affine,sigmoid,affine,softmaxCe,labels',
  );
});

test('numbers in names order equal shapes, and the transform, in whatever order the chunks come', async () => {
  const hidden = Array.from({ length: 11 }, (_, i) => layer(`affine${i + 1}`, 8, 8));
  const transform = ['window2', 'bias1', 'bias2', 'window1'].map((id) => [id, 'Matrix', 1, 429]);
  const proposal = await proposalFor([
    ...layer('affine12', 8, 3),
    ...hidden.flat().reverse(),
    ...transform,
    ...layer('affine0', 429, 8),
  ]);
  expect(affines(proposal)).toEqual(Array.from({ length: 13 }, (_, i) => `affine${i}_ltp,affine${i}_bp`));
  expect(proposal.steps.slice(1, 5)).toEqual([
    'Bias: bias1',
    'Window: window1',
    'Bias: bias2',
    'Window: window2',
  ]);
  expect(proposal).toMatchObject({ context: 5, shape: { streams: [{ width: 39 }], classes: 3 } });
});

test('shapes order layers whose names do not, and what is left over is said', async () => {
  const rows = [
    ...layer('out', 9, 4),
    ...layer('narrow', 9, 2),
    ...layer('wide', 2, 9),
    ['W', 'Matrix', 6, 9],
    ['offset', 'Bias', 1, 9],
    ['priors', 'Matrix', 1, 4],
  ];
  const proposal = await proposalFor(rows);
  expect(affines(proposal)).toEqual([
    'W,offset',
    'narrow_ltp,narrow_bp',
    'wide_ltp,wide_bp',
    'out_ltp,out_bp',
  ]);
  expect(proposal.doubts.join('\n')).toMatch(/no global transform[^]*Not used: priors/);
});

test('branches, a lone transform and a context that cannot be are refused', async () => {
  await expect(proposalFor([...layer('a', 6, 5), ...layer('b', 5, 3), ...layer('c', 5, 2)])).rejects.toThrow(
    'no single chain',
  );
  await expect(proposalFor([['bias1', 'Matrix', 1, 5]])).rejects.toThrow('holds no weights');
  await expect(proposalFor(layer('a', 15, 5), { context: 3 })).rejects.toThrow('Choose one of 0, 1, 2, 7');
});
