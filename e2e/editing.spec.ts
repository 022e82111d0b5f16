import { expect, test, widths } from './support/test.ts';

const node = (page, id) => page.locator(`.react-flow__node[data-id="${id}"]`);

test.beforeEach(({ studio }) => studio.open());

test("a layer's options change the widths on the edges", async ({ studio, page }) => {
  await node(page, 'features').click();
  await studio.set('Left context', 0);
  await studio.setHidden([64]);
  await expect(widths(studio)).toHaveText(['78', '78', '78', '64', '64', '64', '39', '39']);
});

test('only the settings that apply are shown', async ({ studio }) => {
  await expect(studio.field('Momentum')).toBeVisible();
  await studio.set('Update rule', 'tnet');
  await expect(studio.field('Momentum')).toBeHidden();
});

test('a layer can be selected by keyboard', async ({ studio, page }) => {
  await node(page, 'affine1').press('Enter');
  await expect(studio.field('Width')).toHaveValue('256');
});

test('a bad value is refused with a message, and the old one stays', async ({ studio, page }) => {
  await studio.set('Momentum', '1,5');
  await expect(page.getByRole('alert')).toHaveText('“1,5” was not taken. Use a number from 0 to below 1.');
  await expect(studio.field('Momentum')).toHaveValue('0.9');
  await studio.set('Momentum', 0.5);
  await expect(page.getByRole('alert')).toBeHidden();
});

test('a fault shows on its node and stops Train', async ({ studio, page }) => {
  await node(page, 'affine2').click();
  await studio.set('Width', 10);
  await expect(node(page, 'loss').getByRole('img', { name: /is 10 wide/ })).toBeVisible();
  await studio.button('Train').click();
  await expect(studio.problem).toContainText('labels go up to 38');
  await studio.set('Width', 'classes');
  await expect(node(page, 'loss').getByRole('img')).toBeHidden();
});

test('all twenty layers of a Switchboard net are in view and large enough to read', async ({
  studio,
  page,
}) => {
  await studio.set('Preset', 'switchboard');
  const nodes = page.locator('.react-flow__node');
  await expect(nodes).toHaveCount(20);
  // At a zoom other than 1, the browser gives a node in full view a ratio of 0.9999999.
  for (const each of await nodes.all()) await expect(each).toBeInViewport({ ratio: 0.999 });
  expect((await nodes.first().boundingBox()).width).toBeGreaterThan(95);
});
