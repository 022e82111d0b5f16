import { node, press } from './support/graph.ts';
import { expect, exported, test } from './support/test.ts';
import { inspect } from './support/views.ts';

const badge = (page, id) => node(page, id).locator('.layer-figure');
const unfold = (page, title) => page.locator('summary', { hasText: title }).click();

test.beforeEach(async ({ studio }) => {
  await studio.open();
  await studio.setHidden([24]);
  await studio.set('Epochs', 1);
});

test('the layers show their costs, and after a run their signals and weights', async ({ studio, page }) => {
  const show = (figure) => studio.field('Figure on the layers').selectOption(figure);
  await show('parameters');
  await expect(page.locator('.layer-figure')).toHaveText(['3,456', '975']);
  await show('activation');
  await expect(page.getByText('Press Train to measure.')).toBeVisible();
  await studio.train();
  // The window scales each column to a deviation of 1.
  await expect(badge(page, 'scale')).toHaveText(/^−?0\.0\d ± (0\.9\d|1\.0\d)$/);
  await show('saturation');
  await expect(page.locator('.layer-figure')).toHaveText([/^\d+\.\d %$/]);
  await show('time');
  await expect(badge(page, 'affine0')).toHaveText(/ ms$/);
  await show('gradient');
  await expect(badge(page, 'affine2')).toHaveText(/^0\.\d+$/);

  await node(page, 'affine0').click();
  await unfold(page, 'Weights');
  await expect(page.getByRole('img', { name: 'Heat map' })).toHaveAttribute('height', '143');
  await studio.field('Parameter').selectOption('affine0_bp');
  await expect(page.getByText('1 × 24')).toBeVisible();
});

test('the figures follow single steps, and watching changes no bit of a run', async ({ studio, page }) => {
  await studio.train();
  const unwatched = await exported(studio);
  await studio.button('Reset').click();
  await studio.field('Figure on the layers').selectOption('activation');
  await studio.button('Step').click();
  await expect(studio.state).toHaveText('Paused');
  const first = await badge(page, 'affine2').innerText();
  for (let i = 0; i < 8; i++) await studio.button('Step').click();
  await expect(badge(page, 'affine2')).not.toHaveText(first);
  await studio.button('Continue').click();
  await studio.finished();
  expect((await exported(studio)).model.parameters).toEqual(unwatched.model.parameters);
});

test('the editor has no serious axe finding in either theme', async ({ studio, page }) => {
  await studio.train();
  await studio.field('Figure on the layers').selectOption('gradient');
  await node(page, 'affine2').click();
  await press(page, 'g', 'Enter', 'ArrowRight', 'ArrowRight');
  await studio.set('Frozen', true);
  await unfold(page, 'Signals');
  await unfold(page, 'Weights');
  await expect(page.getByRole('img', { name: 'Histogram of the weights' })).toBeVisible();
  await inspect(page, 'editor', '.graph-panel, .inspector');
  for (const name of ['Add layer', 'Find a layer', 'Shortcuts']) {
    await studio.button(name).click();
    await inspect(page, name, 'dialog');
    await press(page, 'Escape');
  }
});
