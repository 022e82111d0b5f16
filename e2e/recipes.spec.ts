import { readFileSync } from 'node:fs';
import { memorySource } from '../src/base/bytes.ts';
import { readChunks } from '../src/formats/nerv/read.ts';
import { expect, exported, needsShared, shared, test } from './support/test.ts';
import { fixture, inspect } from './support/views.ts';

const random = (name = '') => fixture(`nerv/random/${name}`);

async function expectNervsResult(studio) {
  const { model } = await exported(studio);
  let compared = 0;
  for await (const { id, matrix } of readChunks(memorySource('final', readFileSync(random('final.nerv'))))) {
    const ours = model.parameters.get(id).data;
    expect(Math.max(...matrix.data.map((value, i) => Math.abs(value - ours[i])))).toBeLessThan(2e-5);
    compared++;
  }
  expect(compared).toBe(6);
}

test('a dropped folder with a recipe trains as NERV did, after a reload too', async ({ studio, page }) => {
  await studio.open();
  await studio.drop(random());
  await expect(studio.button('Close recipe')).toBeVisible();
  await studio.checked();
  await studio.reload();
  if (await studio.button('Reconnect').isVisible()) await studio.button('Reconnect').click();
  await expect(page.getByTestId('verdict')).toHaveText('ready');
  await studio.train();
  await expectNervsResult(studio);
});

test('a recipe asks for its files, and initialises parameters only if the user agrees', async ({
  studio,
  page,
}) => {
  await studio.open();
  await studio.drop(random('train.lua'));
  const missing = page.getByRole('list', { name: 'Missing files' });
  await expect(missing).toContainText(/train\.scp.*line/);
  await expect(page.getByTestId('totals')).toContainText('2,069');
  await inspect(page, 'recipe', '.data-panel');
  await page.getByRole('button', { name: /^Undo/ }).click();
  await expect(studio.field('Width 1')).toHaveValue('256');
  await page.getByRole('button', { name: /^Redo/ }).click();

  await studio.drop(
    ...['train.scp', 'feat', 'ref.mlf', 'dict', 'plp_0_d_a.conf', 'transform.nerv'].map(random),
  );
  await expect(missing).toBeHidden();
  await studio.button('Train').click();
  await expect(studio.problem).toContainText('Initialise missing parameters');
  await page.getByRole('checkbox', { name: 'Initialise missing parameters' }).check();
  await studio.train();

  await studio.drop(random('init.nerv'));
  await expect(page.getByText('No file holds')).toBeHidden();
  await studio.train();
  await expectNervsResult(studio);
});

test('a recipe that cannot be honoured is named with its line, and can be closed', async ({
  studio,
  page,
}) => {
  await studio.open();
  const text = readFileSync(random('train.lua'), 'utf8').replace('nerv.SigmoidLayer', 'nerv.LSTMLayer');
  const chooser = page.waitForEvent('filechooser');
  await studio.button('Add files').click();
  await (await chooser).setFiles({ name: 'lstm.lua', mimeType: 'text/plain', buffer: Buffer.from(text) });
  await expect(page.getByRole('alert')).toContainText(/lstm\.lua, line \d+: .*LSTMLayer/);
  await studio.button('Close recipe').click();
  await expect(studio.button('Open recipe')).toBeVisible();
});

test.describe('the Switchboard recipe', () => {
  needsShared('the Switchboard recipe');
  test('is drawn, unchanged, before any of its files is there', async ({ studio, page }) => {
    await studio.open();
    await studio.drop(shared('reference/swb_train.lua'));
    await expect(page.getByRole('list', { name: 'Missing files' })).toBeVisible();
    await expect(page.getByTestId('totals')).toContainText('32,');
  });
});
