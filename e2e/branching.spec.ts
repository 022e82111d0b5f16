// One graph, built twice: a second hidden layer beside the first, and a combiner that adds the two.
import { node, pick, port, press } from './support/graph.ts';
import { expect, exported, test } from './support/test.ts';

test.beforeEach(async ({ studio }) => {
  await studio.open();
  await studio.setHidden([24]);
  await studio.set('Epochs', 1);
});

async function expectTrainedBranches(studio) {
  const { model } = await exported(studio);
  const layers = Object.fromEntries(model.graph.layers.map((layer) => [layer.id, layer]));
  expect(layers).toMatchObject({
    side: { type: 'affine', inputs: ['scale'], options: { width: 24 } },
    tanh0: { inputs: ['side'] },
    combiner0: { inputs: ['dropout0', 'tanh0'], options: { lambda: [1, 0.5] } },
    affine2: { inputs: ['combiner0'] },
  });
  expect(await studio.figure('cvAccuracy')).toBeGreaterThan(40);
}

test('a branching graph is built with the mouse, and trained', async ({ studio, page }) => {
  const choose = (name) => page.getByRole('dialog').getByRole('option', { name, exact: true }).click();
  await port(page, 'scale').dragTo(page.locator('.react-flow__pane'), { targetPosition: { x: 12, y: 12 } });
  await choose('Affine');
  await studio.set('Width', 24);
  await studio.set('Name', 'side');
  await studio.button('Add layer').click();
  await choose('Tanh');
  await page.locator('.react-flow__edge[data-id="affine2.0"] .insert').click();
  await choose('Combiner');
  await studio.set('Weights', '1, 0.5');
  await port(page, 'tanh0').dragTo(port(page, 'combiner0', 2));
  await studio.train();
  await expectTrainedBranches(studio);
});

test('a branching graph is built by keyboard alone, and trained', async ({ studio, page }) => {
  const tabTo = async (target) => {
    while (!(await target.evaluate((element) => element === document.activeElement)))
      await press(page, 'Shift+Tab');
  };
  await tabTo(page.getByRole('application', { name: 'Layers' }));
  await press(page, 'Home', 'ArrowRight', 'ArrowRight');
  await pick(page, 'b', 'aff');
  await pick(page, 'Enter', '24');
  await press(page, 'Escape');
  await pick(page, 'F2', 'side');
  await press(page, 'Escape');
  await pick(page, 'a', 'tanh');
  await pick(page, 'f', 'affine2');
  await pick(page, 'i', 'comb');
  await pick(page, 'Enter', '1 0.5');
  await press(page, 'Escape');
  await pick(page, 'f', 'tanh');
  await pick(page, 'c', 'combiner');
  await tabTo(studio.button('Train'));
  await press(page, 'Enter');
  await studio.finished();
  await expectTrainedBranches(studio);
});

test('renaming and grouping keep the weights, and a run locks the graph', async ({ studio, page }) => {
  await studio.train();
  const before = (await exported(studio)).model.parameters.get('affine0_ltp');
  await node(page, 'affine0').click();
  await studio.set('Name', 'first');
  await studio.set('Frozen', true);
  await studio.button('Group').click();
  await studio.button('Step').click();
  await expect(studio.state).toHaveText('Paused');
  await node(page, 'sigmoid0').click();
  await press(page, 'Delete');
  await expect(node(page, 'sigmoid0')).toBeVisible();
  expect((await exported(studio)).model.parameters.get('affine0_ltp')).toEqual(before);
});
