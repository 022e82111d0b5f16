import { findChromium } from '../scripts/chromium.ts';
import { node, pick } from './support/graph.ts';
import { chooseStart } from './support/runs.ts';
import { demo, downloaded, expect, exported, shapesOf, test } from './support/test.ts';

const SPEECH = demo('recordings/conf-muted.wav');
const FAKE_MICROPHONE = ['--use-fake-device-for-media-stream', `--use-file-for-fake-audio-capture=${SPEECH}`];
test.use({ launchOptions: { executablePath: findChromium(), args: FAKE_MICROPHONE } });

const unfold = (page, title) => page.locator('summary', { hasText: title }).click();

test('a TDNN is sized, trained, looked into, heard, and lengthened with its weights', async ({
  studio,
  page,
  context,
}) => {
  await context.grantPermissions(['microphone']);
  await studio.open();
  await studio.set('Preset', 'tdnn');
  await studio.set('Width of convolution', 32);
  await studio.set('Repeat of tdnnf0', 2);
  await studio.set('Epochs', 2);
  await expect(page.getByTestId('reach')).toHaveText('Context: 10 frames · Look-ahead: 10 frames');
  await studio.field('Figure on the layers').selectOption('parameters');
  await expect(node(page, 'tdnnf0').locator('.layer-figure')).toHaveText('2,240');
  await studio.train();
  const accuracy = await studio.figure('cvAccuracy');
  expect(accuracy).toBeGreaterThan(30);
  expect(shapesOf((await exported(studio)).model)).toMatchObject({ tdnnf0_wide__2_ltp: '16x32' });

  await studio.field('Figure on the layers').selectOption('activation');
  await expect(node(page, 'tdnnf0').locator('.layer-figure')).toHaveText(/ ± /);
  await node(page, 'tdnnf0').dblclick();
  await node(page, 'tdnnf0_wide').click();
  await unfold(page, 'Signals');
  await studio.field('Copy').selectOption('tdnnf0_wide__2');
  await unfold(page, 'Weights');
  await studio.field('Parameter').selectOption('tdnnf0_wide__2_ltp');
  await expect(page.getByRole('img', { name: 'Heat map' })).toHaveAttribute('height', '16');
  await studio.tab('Profile');
  await expect(page.getByRole('rowheader', { name: 'tdnnf0_wide × 2' })).toBeVisible();
  await page.screenshot({ path: test.info().outputPath('block.png') });

  await studio.tab('Results');
  await expect(page.getByRole('tabpanel')).toContainText(`${accuracy.toFixed(2)} %`);
  await studio.tab('Listen');
  await studio.field('Demo recording').selectOption('agent-newlocation');
  await expect(page.getByText('agent-newlocation.wav: mostly')).toBeVisible();
  await studio.button('Use the microphone').click();
  await expect(page.getByText('Microphone:')).toBeVisible();
  await expect.poll(() => page.getByTestId('heard').innerText(), { intervals: [30] }).toMatch(/^(Y|UW)$/);
  await studio.button('Stop listening').click();

  await studio.set('Repeat of tdnnf0', 3);
  await chooseStart(studio, 'Go on');
  await expect(node(page, 'tdnnf0_wide').locator('.weights-mark')).toHaveText('part kept');

  await studio.button('More exports').click();
  await page.getByRole('radio', { name: 'Forward pass' }).check();
  await studio.field('Output').selectOption('tdnnf0_sum__2');
  expect((await downloaded(studio)).bytes.includes('FM ')).toBe(true);
});

test('a block comes from the palette, mixed rates are a fault, and what cannot fit is refused', async ({
  studio,
  page,
}) => {
  await studio.open();
  await studio.set('Preset', 'lstm');
  await expect(page.getByTestId('reach')).toHaveText('Context: unlimited · Look-ahead: unlimited');
  await node(page, 'convolution').click();
  await studio.set('Stride', 2);
  await expect(node(page, 'loss').locator('.faulty')).toBeVisible();
  await expect(page.locator('.wire .rate', { hasText: '1/2' }).first()).toBeVisible();
  await page.getByTestId('fault').getByRole('button', { name: 'Pool the labels' }).click();
  await expect(page.getByTestId('fault')).toBeHidden();

  await node(page, 'gelu').click();
  await pick(page, 'a', 'conformer');
  await studio.set('Repeat', 100);
  await expect(studio.problem).toContainText(
    /at most 2000 layers, copies included, and this would have \d{4}/,
  );
  await studio.set('Repeat', 2);
  await expect(node(page, 'conformer0')).toContainText(/\d+ layers × 2/);
  for (const layer of ['lstm0', 'lstm1']) await studio.set(`Cells of ${layer}`, 4096);
  await studio.button('Train').click();
  await expect(studio.problem).toContainText(/This network needs [\d.]+ GB .* for a batch/);
});
