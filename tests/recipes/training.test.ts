import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { BACKENDS } from '../support/backends.ts';
import { distanceFrom, random, trainRecipe } from './support.ts';

test.each(BACKENDS)('a recipe trains as it did in NERV, on $name', async ({ create }) => {
  const { model, epochs } = await trainRecipe(random('train.lua'), create);
  expect(await distanceFrom(random('final.nerv'), model.parameters)).toBeLessThan(2e-5);

  const [frames, crossEntropy, correct] = readFileSync(random('totals.tsv'), 'utf8')
    .trim()
    .split(/\s/)
    .slice(-3)
    .map(Number);
  expect(epochs).toMatchObject([{ frames, trainAccuracy: correct / frames, cvCe: null }]);
  expect(Math.abs(epochs[0].trainCe - crossEntropy / frames)).toBeLessThan(2e-5);
});
