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

test('edits and settings are undone and redone, one at a time', async ({ studio, page }) => {
  const totals = page.getByTestId('totals');
  await expect(totals).toContainText('12 layers · 112,679 parameters');
  await node(page, 'dropout0').click();
  await press(page, 'Delete');
  await studio.set('Batch size', 64);
  await studio.set('Preset', 'switchboard');
  await studio.button('Undo').click();
  await expect(totals).toContainText('11 layers');
  await expect(studio.field('Update rule')).toHaveValue('adamw');
  await expect(studio.field('Batch size')).toHaveValue('64');
  await press(page, 'Control+z');
  await expect(totals).toContainText('11 layers');
  await expect(studio.field('Batch size')).not.toHaveValue('64');
  await press(page, 'Control+z');
  await expect(totals).toContainText('12 layers');
  await expect(studio.button('Undo')).toBeDisabled();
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

test('a loop is refused with the reason, and what is deleted is mended by the fault’s button', async ({
  studio,
  page,
}) => {
  await port(page, 'affine1').dragTo(port(page, 'sigmoid0', 1));
  await expect(studio.problem).toHaveText(
    'That connection would make a loop: "sigmoid0" already leads to "affine1".',
  );
  await expect(studio.button('Undo')).toBeDisabled();
  const { x, y, width, height } = await node(page, 'features').boundingBox();
  await page.mouse.click(x + width + 16, y + height / 2);
  await press(page, 'Delete');
  await expect(node(page, 'centre').getByRole('img', { name: /is not connected/ })).toBeVisible();
  await studio.button('Connect features to centre').click();
  await node(page, 'loss').click();
  await press(page, 'Delete');
  await page.getByTestId('fault').getByRole('button', { name: 'Add a Softmax CE after affine2' }).click();
  await expect(page.getByTestId('totals')).toContainText('12 layers · 112,679 parameters');
});

test('layers can be tied and frozen, and lists and columns edited', async ({ studio, page }) => {
  await studio.setHidden([16, 16, 16]);
  await node(page, 'affine3').click();
  await studio.set('Tied to', 'affine1');
  await studio.set('Frozen', true);
  await expect(node(page, 'affine1').getByRole('img', { name: /^(Tied|Frozen)$/ })).toHaveCount(2);
  // Frozen and untrained, it would be a fault.
  await page.getByRole('checkbox', { name: 'Frozen' }).uncheck();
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

test('keys and clicks go where they were meant to, after a field is left', async ({ studio, page }) => {
  const totals = page.getByTestId('totals');
  await node(page, 'affine1').click();
  for (const [name, leave] of [
    ['first', () => press(page, 'Tab', 'End')],
    ['second', () => studio.field('Width').click()],
  ]) {
    await studio.field('Name').fill(name);
    await leave();
    await press(page, 'Backspace', 'Backspace');
    await expect(studio.field('Width')).toHaveValue('2');
    await expect(node(page, name)).toBeVisible();
    await expect(totals).toContainText('12 layers');
    await press(page, 'Escape');
  }

  // A refusal comes or goes above the box while the button is down.
  for (const [label, text, ticked] of [
    ['Name', 'third', false],
    ['Width', 'wide', true],
    ['Width', '8', false],
  ]) {
    await studio.field(label).fill(text);
    await studio.field('Bias').click({ delay: 50 });
    await expect(studio.field('Bias')).toBeChecked({ checked: ticked });
  }
  await studio.field('Width').fill('9');
  await node(page, 'affine2').click();
  await expect(studio.field('Width 2')).toHaveValue('9');

  await studio.set('Width', 50);
  await studio.set('Width', '');
  await expect(studio.field('Width')).toHaveValue('classes');
});

test('a list acts only on Enter or a click', async ({ studio, page }) => {
  await studio.setHidden([16, 24]);
  await node(page, 'affine1').click();
  const totals = await page.getByTestId('totals').innerText();
  for (const [label, ...keys] of [
    ['Tied to', 'ArrowDown', 'ArrowDown', 'ArrowUp', 'Enter'],
    ['Tied to', 'a', 'a', 'Tab'],
    ['Preset', 'ArrowDown', 'ArrowDown', 'Escape'],
    ['Input', 'End', 'ArrowUp', 'Escape'],
  ]) {
    await studio.field(label).focus();
    await press(page, ...keys);
    await expect(page.getByTestId('totals')).toHaveText(totals);
  }
  await press(page, 'ArrowDown', 'ArrowUp', 'Enter');
  await expect(studio.field('Input')).toHaveValue('sigmoid0');
});

test('a selection or a group is frozen at once', async ({ studio, page }) => {
  const frozen = page.locator('.react-flow__node').getByRole('img', { name: 'Frozen', exact: true });
  await node(page, 'affine0').click();
  await press(page, 'Shift+ArrowRight', 'Shift+ArrowRight', 'Shift+ArrowRight');
  await studio.set('Frozen', true);
  await expect(frozen).toHaveCount(2);
  await studio.button('Group').click();
  await expect(page.getByRole('checkbox', { name: 'Frozen' })).toBeChecked();
  await expect(frozen).toHaveCount(1);
  await press(page, 'Shift+F', 'Shift+G');
  await expect(node(page, 'affine1')).toBeVisible();
  await expect(frozen).toHaveCount(0);
});

test('a stream’s HTK settings are fields like any other', async ({ studio, page }) => {
  for (const title of ['Front end', 'HTK features by stream'])
    await page.getByText(title, { exact: true }).click();
  await studio.field('Add').filter({ visible: true }).fill('target');
  await press(page, 'Enter');
  const stream = page.locator('details', { has: studio.button('Remove target') }).last();
  await stream.getByLabel('Target kind').fill('PLP_0');
  await press(page, 'Enter');
  await expect(stream.getByLabel('Target kind')).toHaveValue('PLP_0');
  await studio.button('Remove target').click();
  await expect(stream).toBeHidden();
});
