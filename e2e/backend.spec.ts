import { ISOLATION_HEADERS } from '../src/cli/headers.ts';
import { expect, test } from './support/test.ts';

/** Takes WebGPU from the worker, so that these tests mean the same on a machine with a GPU. */
async function withoutWebGpu(page) {
  await page.route('**/assets/main-*.js', async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: `delete WorkerNavigator.prototype.gpu;${await response.text()}` });
  });
}

test('with no WebGPU, auto takes wasm on every core and says why', async ({ studio, page }) => {
  await withoutWebGpu(page);
  await studio.open();
  const cores = await page.evaluate(() => navigator.hardwareConcurrency);
  const words = await studio.useBackend('auto');
  expect(words).toMatch(/^wasm · .*WebGPU offers no adapter/);
  expect(parseInt(words.split('·')[1])).toBeGreaterThanOrEqual(Math.min(cores, 2));
});

test('WebGPU chosen where there is none gives a message, and the switch mends it', async ({
  studio,
  page,
}) => {
  await withoutWebGpu(page);
  await studio.open();
  await studio.set('Epochs', 1);
  expect(await studio.useBackend('webgpu')).toMatch(/no adapter.*Choose the wasm back end/);
  await studio.button('Train').click();
  await expect(studio.problem).toContainText('no adapter');

  await studio.reload();
  await expect(studio.field('Back end')).toHaveValue('webgpu');
  await expect(studio.field('Epochs')).toHaveValue('1');
  expect(await studio.useBackend('wasm')).toContain('You chose wasm');
  await studio.train();
});

test('without cross-origin isolation it trains on one thread and says so', async ({
  studio,
  page,
  baseURL,
}) => {
  await page.route(baseURL, async (route) => {
    const response = await route.fetch();
    const headers = response.headers();
    for (const name of Object.keys(ISOLATION_HEADERS)) delete headers[name.toLowerCase()];
    await route.fulfill({ response, headers });
  });
  await studio.open();
  expect(await page.evaluate(() => crossOriginIsolated)).toBe(false);
  expect(await studio.useBackend('wasm')).toMatch(/1 thread.*cross-origin isolated/);
  await studio.set('Epochs', 1);
  await studio.train();
  expect(await studio.figure('cvAccuracy')).toBeGreaterThan(60);
});
