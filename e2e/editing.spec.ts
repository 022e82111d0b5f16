import { node, pick, port, press } from './support/graph.ts';
import { expect, test, widths } from './support/test.ts';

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

test('a bad value is refused with a message, and the old one stays', async ({ studio, page }) => {
  await studio.set('Momentum', '1,5');
  await expect(page.getByRole('alert')).toHaveText('“1,5” was not taken. Use a number from 0 to below 1.');
  await expect(studio.field('Momentum')).toHaveValue('0.9');
  await studio.set('Momentum', 0.5);
  await expect(page.getByRole('alert')).toBeHidden();
});

test('a fault shows on its node, stops Train, and has a fix', async ({ studio, page }) => {
  await node(page, 'affine2').click();
  await studio.set('Width', 10);
  await expect(node(page, 'loss').getByRole('img', { name: /is 10 wide/ })).toBeVisible();
  await studio.button('Train').click();
  await expect(studio.problem).toContainText('labels go up to 38');
  await studio.button('Set the width of affine2 to classes').click();
  await expect(studio.field('Width')).toHaveValue('classes');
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

test('edits are undone and redone, and other settings stay', async ({ studio, page }) => {
  const totals = page.getByTestId('totals');
  await expect(totals).toContainText('12 layers · 112,679 parameters');
  await node(page, 'dropout0').click();
  await press(page, 'Delete');
  await studio.set('Batch size', 64);
  await studio.set('Preset', 'switchboard');
  await studio.button('Undo').click();
  await expect(totals).toContainText('11 layers');
  await expect(studio.field('Update rule')).toHaveValue('adamw');
  await press(page, 'Control+z');
  await expect(totals).toContainText('12 layers');
  await expect(studio.button('Undo')).toBeDisabled();
  await expect(studio.field('Batch size')).toHaveValue('64');
  await press(page, 'Control+Shift+z');
  await expect(node(page, 'dropout0')).toBeHidden();
});

test('layers are grouped, opened, edited inside, folded and ungrouped', async ({ studio, page }) => {
  await node(page, 'affine0').click();
  await node(page, 'dropout0').click({ modifiers: ['Shift'] });
  await studio.button('Group').click();
  await expect(studio.problem).toContainText('"sigmoid0" lies between');
  await node(page, 'sigmoid0').click({ modifiers: ['Shift'] });
  await press(page, 'g');
  await node(page, 'group0').dblclick();
  await expect(page.locator('.react-flow__node')).toContainText([
    'Input 1',
    'Affine',
    'Sigmoid',
    'Dropout',
    'Output 1',
  ]);
  await node(page, 'dropout0').click();
  await pick(page, 'a', 'tanh');
  await studio.button('Graph').click();
  await expect(node(page, 'group0')).toContainText('4 layers');
  await studio.reload();
  await node(page, 'group0').click();
  await studio.button('Ungroup').click();
  await node(page, 'affine1').click();
  await expect(studio.field('Input')).toHaveValue('tanh0');
});

test('a connection can be deleted, and none can make a loop', async ({ studio, page }) => {
  await port(page, 'affine1').dragTo(port(page, 'sigmoid0', 1));
  await expect(studio.button('Undo')).toBeDisabled();
  const { x, y, width, height } = await node(page, 'features').boundingBox();
  await page.mouse.click(x + width + 16, y + height / 2);
  await press(page, 'Delete');
  await expect(node(page, 'centre').getByRole('img', { name: /is not connected/ })).toBeVisible();
});

test('layers can be tied and frozen, and lists and columns edited', async ({ studio, page }) => {
  await studio.setHidden([16, 16, 16]);
  await node(page, 'affine3').click();
  await studio.set('Tied to', 'affine1');
  await studio.set('Frozen', true);
  await expect(node(page, 'affine1').getByRole('img')).toHaveCount(2);
  await expect(page.getByTestId('totals')).toContainText(
    `${(144 * 16 + 17 * 16 + 17 * 39).toLocaleString('en-US')} parameters`,
  );

  await node(page, 'scale').click();
  await pick(page, 'a', 'column');
  await studio.set('Columns', '0-9, 20');
  await node(page, 'select0').click();
  await pick(page, 'a', 'softmax');
  await studio.set('Blocks', '5 5');
  await expect(page.getByTestId('fault')).toContainText('add up to 10, but port 1 is 11 wide');
  await studio.set('Blocks', '5, 6');
  await expect(page.getByTestId('fault')).toBeHidden();
});

test('in a long graph, a layer that is found comes into view', async ({ studio, page }) => {
  for (let i = 0; i < 20; i++) await studio.button('Add hidden layer').click();
  await studio.button('Find a layer').click();
  await page.keyboard.type('loss\n');
  await expect(node(page, 'loss')).toBeInViewport({ ratio: 0.999 });
  expect((await node(page, 'loss').boundingBox()).width).toBeGreaterThan(70);
});
