import fc from 'fast-check';
import { expect, test } from 'vitest';
import { damagedCopies, expectClean } from '../support/damage.ts';
import { models } from './fixtures.ts';
import { randomModel } from './random-model.ts';
import { exported, reopen } from './support.ts';

const ours = (ending) => () => exported(randomModel(4, ['relu', 'prelu']), ending);
const FILES = [
  ...[
    'net.nnet',
    'net.txt',
    'late.nnet',
    'nnet2.mdl',
    'nnet2.txt',
    'stock.raw',
    'lstm.nnet',
    'pnorm.mdl',
    'convnet.raw',
  ].map((name) => [name, async () => models[name]]),
  ['safetensors', ours('.safetensors')],
  ['TNet', ours('.tnet')],
];

test.each(FILES)('a damaged %s gives a clean error or a model that can be saved', async (_, make) => {
  let refused = 0;
  const holds = async (bytes) => {
    const model = await reopen(bytes).catch(expectClean);
    if (model) expect(await reopen(await exported(model, '.safetensors'))).toEqual(model);
    else refused++;
  };
  await fc.assert(fc.asyncProperty(damagedCopies(await make()), holds), { seed: 6, numRuns: 300 });
  expect(refused).toBeGreaterThan(100);
  expect(refused).toBeLessThan(300);
});

// TNet's files have no end marker, so a cut can leave a shorter network.
test.each(FILES.filter(([name]) => /\.(nnet|mdl)$|^safe/.test(name)))(
  'no cut of %s is taken for a model',
  async (_, make) => {
    const bytes = await make();
    // The last byte of a binary nnet1 file is a space.
    const holds = async (length) =>
      void expect(await reopen(bytes.subarray(0, length)).catch(expectClean)).toBeUndefined();
    await fc.assert(fc.asyncProperty(fc.nat(bytes.length - 2), holds), { seed: 7, numRuns: 300 });
  },
);
