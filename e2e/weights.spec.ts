import { readFileSync } from 'node:fs';
import { unzipSync } from 'fflate';
import { findChromium, WEBGPU_FLAGS } from '../scripts/chromium.ts';
import { memorySource } from '../src/base/bytes.ts';
import { readSafetensorsModel } from '../src/exchange/safetensors-model.ts';
import { node, press } from './support/graph.ts';
import { chooseStart, openSmall, reopening, runRow, startNote } from './support/runs.ts';
import { downloaded, expect, exported, test } from './support/test.ts';
import { fixture, inspect } from './support/views.ts';

test.use({ launchOptions: { executablePath: findChromium(), args: WEBGPU_FLAGS } });

const marks = (page) => page.locator('.weights-mark');
const badge = (page, id) => node(page, id).locator('.layer-figure');
const weightsOf = async (studio) => (await exported(studio)).model.parameters;

async function setOn(studio, id, label, value) {
  await node(studio.page, id).click();
  await studio.set(label, value);
}

/** With no rate, a run ends on the weights that it began with. */
async function startingWeights(studio, way) {
  await studio.set('Learning rate', 0);
  await chooseStart(studio, way);
  await studio.train();
  return weightsOf(studio);
}

for (const backend of ['wasm', 'webgpu']) {
  test(`on ${backend}, weights, figures and heat maps stay with their layer`, async ({ studio, page }) => {
    await openSmall(studio, 1);
    await studio.setHidden([8, 8, 8]);
    await studio.set('Keep proportion', 0.1);
    await studio.useBackend(backend);
    await studio.field('Figure on the layers').selectOption('activation');
    await studio.train();
    const trained = await weightsOf(studio);
    const heatMap = page.getByRole('img', { name: 'Heat map' });
    const picture = () => heatMap.evaluate((canvas) => canvas.toDataURL());
    await node(page, 'affine1').click();
    await page.locator('summary', { hasText: 'Weights' }).click();
    const [figure, drawn] = [await badge(page, 'affine1').innerText(), await picture()];

    await studio.set('Name', 'middle');
    await expect(badge(page, 'middle')).toHaveText(figure);
    await setOn(studio, 'affine3', 'Tied to', 'middle');
    await expect(badge(page, 'affine3')).toBeHidden();
    await setOn(studio, 'middle', 'Tied to', '');
    await studio.set('Frozen', true);
    await expect(marks(page)).toHaveText(['kept', 'kept', 'kept', 'kept']);
    await expect.poll(picture).toBe(drawn);

    await studio.set('Width 1', 9);
    await expect(page.getByTestId('fault')).toContainText(
      /"middle": it is frozen, but would start from random/,
    );
    await expect(marks(page)).toHaveText(['afresh', 'afresh', 'kept', 'kept']);
    await expect(heatMap).toBeHidden();
    await expect(badge(page, 'middle')).toBeHidden();
    await expect(badge(page, 'scale')).toBeVisible();
    await studio.button('Train').click();
    await expect(studio.problem).toContainText('it is frozen');
    await inspect(page, 'marks', '.top-bar, .graph-panel');
    await studio.button('Undo').click();

    // A new layer takes the name of the one that was deleted, and none of its weights.
    await studio.button('Remove hidden layer 3').click();
    await studio.button('Add hidden layer').click();
    await expect(marks(page)).toHaveText(['kept', 'kept', 'afresh', 'kept']);
    await studio.button('Undo').click();
    await studio.button('Undo').click();
    await expect(startNote(studio)).toHaveText('Goes on from Run 1');
    await studio.train();
    const { graph, parameters } = (await exported(studio)).model;
    const { ltp = 'middle_ltp' } = graph.layers.find(({ id }) => id === 'middle').parameters ?? {};
    expect(parameters.get(ltp)).toEqual(trained.get('affine1_ltp'));
    expect(parameters.get('affine0_ltp')).not.toEqual(trained.get('affine0_ltp'));
  });
}

test('Undo takes back one edit at a time, be it of the graph or of a setting', async ({ studio, page }) => {
  await studio.open();
  await studio.set('Width 1', 100);
  await studio.set('Learning rate', 0.5);
  await studio.set('Drop the last part batch', true);
  const state = async () => [
    await studio.field('Width 1').inputValue(),
    await studio.field('Learning rate').inputValue(),
    await studio.field('Drop the last part batch').isChecked(),
  ];
  await press(page, 'Control+z');
  expect(await state()).toEqual(['100', '0.5', false]);
  await studio.field('Learning rate').focus();
  await press(page, 'Control+z');
  expect(await state()).toEqual(['100', '0.008', false]);
  await press(page, 'Control+z');
  expect(await state()).toEqual(['256', '0.008', false]);
  await expect(studio.button('Undo')).toBeDisabled();
});

test('Train goes on from the opened model that is in use, without its file', async ({ studio }) => {
  const models = [];
  await openSmall(studio, 1);
  await studio.set('Keep proportion', 0.1);
  for (const width of [8, 12]) {
    await studio.set('Project name', `width ${width}`);
    await studio.set('Width 1', width);
    await studio.train();
    models.push({ ...(await downloaded(studio, 'Export .nerv')), weights: await weightsOf(studio) });
  }
  for (const { name, path } of models) {
    await studio.drop(path);
    await expect(startNote(studio)).toHaveText(`Goes on from ${name}`);
  }
  await studio.tab('Runs');
  await runRow(studio, models[0].name).getByLabel('Current run').check();
  await expect(studio.field('Width 1')).toHaveValue('8');
  await studio.button('Remove all and use the demo').click();
  await studio.reload();
  await studio.set('Epochs', 1);
  expect(await startingWeights(studio, 'Go on')).toEqual(models[0].weights);
  await studio.set('Epochs', 2);
  await expect(startNote(studio)).toHaveText(`Starts from ${models[0].name}: new settings`);
});

test('a score says which step it is of, and follows the run and the back end', async ({ studio, page }) => {
  await openSmall(studio, 1);
  const scored = page.getByTestId('scored');
  await studio.tab('Results');
  await studio.button('Step').click();
  await expect(scored).toHaveText('Run 1, step 1');
  await studio.button('Step').click();
  await expect(page.getByTestId('Step')).toHaveText('2');
  await studio.button('Stop').click();
  await expect(scored).toHaveText('Run 1, step 2');
  await studio.tab('Curves');
  await studio.button('Resume').click();
  await studio.finished();
  const accuracy = await studio.figure('cvAccuracy');
  await studio.tab('Results');
  await expect(scored).toHaveText('Run 1, epoch 1');

  await studio.worker.evaluate(() => void (navigator.gpu.requestAdapter = async () => null));
  await studio.useBackend('webgpu');
  await expect(page.locator('.results')).toContainText('offers no adapter');
  await studio.useBackend('auto');
  await expect(page.getByTestId('result-accuracy')).toHaveText(`${accuracy.toFixed(2)} %`);
  await expect(page.locator('.results')).not.toContainText('offers no adapter');
});

// The first release trained Run 1, opened its export first.nerv, and trained Run 3 from that. Then affine0 was renamed.
const RELEASED = {
  async 'browser storage'(studio) {
    await studio.page.route('**/blank', (route) =>
      route.fulfill({ contentType: 'text/html', body: '<link rel="icon" href="icon.svg">' }),
    );
    await studio.page.goto('blank');
    await studio.page.evaluate(
      async (text) => {
        const revive = (_, value) => {
          if (value?.blob) return new Blob([Uint8Array.from(atob(value.blob), (char) => char.charCodeAt(0))]);
          return value?.floats ? Float32Array.from(value.floats) : value;
        };
        const stored = JSON.parse(text, revive);
        Object.assign(localStorage, stored.localStorage);
        const opening = indexedDB.open('keyval-store');
        opening.onupgradeneeded = () => {
          const store = opening.result.createObjectStore('keyval');
          for (const [key, value] of Object.entries(stored.indexedDB)) store.put(value, key);
        };
        await new Promise((opened) => (opening.onsuccess = opened));
      },
      readFileSync(fixture('page-format-1/storage.json'), 'utf8'),
    );
    await studio.open();
  },
  async 'a project file'(studio) {
    await studio.open();
    await studio.button('Projects').click();
    await reopening(studio, () =>
      studio.pick('Open project file…', fixture('page-format-1/first.nerv-studio.zip')),
    );
  },
};

for (const [kind, open] of Object.entries(RELEASED)) {
  test(`${kind} of the first release opens with each run's weights on their layers`, async ({
    studio,
    page,
  }) => {
    const files = unzipSync(readFileSync(fixture('page-format-1/first.nerv-studio.zip')));
    const [opened, tuned] = await Promise.all(
      [2, 3].map(
        async (n) =>
          (await readSafetensorsModel(memorySource('model', files[`runs/${n}/model.safetensors`])))
            .parameters,
      ),
    );
    await open(studio);
    await studio.button('Remove all and use the demo').click();
    await studio.tab('Runs');
    await expect(page.getByLabel('Run name')).toHaveCount(3);
    await expect(node(page, 'front')).toContainText('kept');
    await expect(startNote(studio)).toHaveText('Goes on from Run 3');
    expect(await startingWeights(studio, 'Go on')).toEqual(tuned);
    expect(await startingWeights(studio, 'Afresh')).toEqual(opened);
    expect(opened).not.toEqual(tuned);
  });
}
