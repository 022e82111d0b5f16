import { findChromium, WEBGPU_FLAGS } from '../scripts/chromium.ts';
import { chooseStart, openSmall, runRow } from './support/runs.ts';
import { heldLocks, privateFolders } from './support/storage.ts';
import { StudioPage } from './support/studio-page.ts';
import { crashWorker, expect, exported, test } from './support/test.ts';

test.use({ launchOptions: { executablePath: findChromium(), args: WEBGPU_FLAGS } });

/** The names of the checkpoints, of all runs. */
async function checkpoints({ page }) {
  return Object.entries(await privateFolders(page)).flatMap(([folder, files]) =>
    folder.startsWith('nerv-checkpoints-') ? files : [],
  );
}

async function unbrokenModel(studio) {
  await studio.train();
  const { bytes } = await exported(studio);
  await studio.button('Reset').click();
  return bytes;
}

async function step(studio, steps) {
  for (let done = 1; done <= steps; done++) {
    await studio.button('Step').click();
    await expect(studio.page.getByTestId('Step')).toHaveText(String(done));
  }
}

async function finishesAs(studio, button, bytes) {
  await studio.button(button).click();
  await studio.finished();
  expect((await exported(studio)).bytes.equals(bytes)).toBe(true);
  expect(await checkpoints(studio)).toEqual([]);
  await expect(studio.button('Resume')).toBeHidden();
}

test('a tab that is hidden and then closed mid-run resumes bit for bit', async ({
  studio,
  page,
  context,
}) => {
  await openSmall(studio, 2);
  const bytes = await unbrokenModel(studio);
  await step(studio, 2);
  await page.evaluate(() => {
    Object.defineProperty(document, 'hidden', { value: true });
    document.dispatchEvent(new Event('visibilitychange'));
  });
  await expect.poll(() => checkpoints(studio)).toEqual(['2', '3']);
  await studio.button('Step').click();
  await expect(page.getByTestId('Step')).toHaveText('3');
  await page.close();

  const next = new StudioPage(await context.newPage());
  await next.page.route('**/blank', (route) =>
    route.fulfill({ contentType: 'text/html', body: '<link rel="icon" href="icon.svg">' }),
  );
  await next.page.goto('blank');
  await expect.poll(() => heldLocks(next.page)).toEqual([]);
  await next.open();
  await expect(next.state).toHaveText('Interrupted');
  await next.set('Epochs', 5);
  await finishesAs(next, 'Resume', bytes);
  await next.tab('Runs');
  await expect(runRow(next, 'Run 2')).toContainText('of 2');
  await expect(runRow(next, 'Run 3')).toBeHidden();
  expect(next.errors).toEqual([]);
});

test('a stopped run resumes, from the checkpoint before if the last is damaged', async ({ studio, page }) => {
  await openSmall(studio, 1);
  const bytes = await unbrokenModel(studio);
  await step(studio, 2);
  await studio.button('Stop').click();
  await expect(studio.button('Resume')).toBeVisible();
  await page.evaluate(async () => {
    for await (const [name, folder] of await navigator.storage.getDirectory()) {
      if (!name.startsWith('nerv-checkpoints-')) continue;
      const stream = await (await folder.getFileHandle('3')).createWritable({ keepExistingData: true });
      await stream.write({ type: 'write', position: 999, data: 'damage' });
      await stream.close();
    }
  });
  await finishesAs(studio, 'Resume', bytes);
  await expect(studio.problem).toContainText('The last checkpoint is damaged');

  await studio.button('Reset').click();
  await step(studio, 1);
  await studio.button('Stop').click();
  await expect(studio.button('Resume')).toBeVisible();
  await studio.tab('Runs');
  page.once('dialog', (dialog) => dialog.accept());
  await runRow(studio, 'Run 3').getByLabel('Delete run').click();
  await expect.poll(() => checkpoints(studio)).toEqual([]);
});

test('a run outlives a crash of the worker', async ({ studio }) => {
  await openSmall(studio, 1);
  const bytes = await unbrokenModel(studio);
  await step(studio, 1);
  await studio.set('Live momentum', 0.5);
  await expect(studio.page.getByText('Saved in this browser')).toBeVisible();
  await crashWorker(studio);
  await expect(studio.state).toHaveText('Interrupted');
  await studio.button('Resume').click();
  await studio.finished();
  const resumed = (await exported(studio)).bytes;
  expect(resumed.equals(bytes)).toBe(false);

  await studio.button('Reset').click();
  await step(studio, 1);
  await studio.set('Live momentum', 0.5);
  await finishesAs(studio, 'Continue', resumed);
});

test('a live change in a pause outlives a reload', async ({ studio, page }) => {
  await openSmall(studio, 1);
  const changeAfterTwoSteps = async () => {
    await step(studio, 2);
    await studio.set('Live rate', 0.001);
  };
  await changeAfterTwoSteps();
  await studio.button('Continue').click();
  await studio.finished();
  const { bytes } = await exported(studio);
  await chooseStart(studio, 'Afresh');
  await changeAfterTwoSteps();
  page.once('dialog', (dialog) => dialog.accept());
  await studio.reload();
  await finishesAs(studio, 'Resume', bytes);
  await expect(page.getByRole('img', { name: 'Accuracy by epoch' })).toHaveAccessibleDescription(
    /^rate 0\.001 at/,
  );
});

test('with the storage full a run is said to be unsaved, is exported, and is stored when there is room', async ({
  studio,
  page,
}) => {
  await openSmall(studio, 1);
  const bytes = await unbrokenModel(studio);
  const session = await page.context().newCDPSession(page);
  const { origin } = new URL(page.url());
  await session.send('Storage.overrideQuotaForOrigin', { origin, quotaSize: 1 });
  // Chrome reads the quota for IndexedDB only now and then.
  await studio.worker.evaluate(() => {
    globalThis.put = IDBObjectStore.prototype.put;
    IDBObjectStore.prototype.put = () => {
      throw new DOMException('', 'QuotaExceededError');
    };
  });
  await studio.button('Train').click();
  await studio.finished();
  await expect(studio.problem).toContainText('could not store the model (QuotaExceededError)');
  await expect(page.getByText('Not saved', { exact: true })).toBeVisible();
  expect((await exported(studio)).bytes.equals(bytes)).toBe(true);

  await session.send('Storage.overrideQuotaForOrigin', { origin });
  await studio.worker.evaluate(() => void (IDBObjectStore.prototype.put = globalThis.put));
  await studio.tab('Runs');
  page.once('dialog', (dialog) => dialog.accept());
  await runRow(studio, 'Run 1').getByLabel('Delete run').click();
  await expect(page.getByText('Saved in this browser')).toBeVisible();
  await studio.reload();
  expect((await exported(studio)).bytes.equals(bytes)).toBe(true);
});

test('a checkpoint that cannot be written is a warning, and training goes on', async ({ studio }) => {
  await openSmall(studio, 1);
  await studio.worker.evaluate(() => {
    FileSystemSyncAccessHandle.prototype.write = () => {
      throw new DOMException('No room', 'QuotaExceededError');
    };
  });
  await studio.button('Train').click();
  await studio.finished();
  await expect(studio.problem).toContainText('A checkpoint could not be written');
  expect((await exported(studio)).bytes.length).toBeGreaterThan(10_000);
});

/** Opens a short run's settings on WebGPU. The worker's `lastDevice` is the one that it asked for last. */
async function openOnWebGpu(studio) {
  await openSmall(studio, 1);
  await studio.set('Keep proportion', 0.1);
  await studio.worker.evaluate(() => {
    const { requestDevice } = GPUAdapter.prototype;
    GPUAdapter.prototype.requestDevice = async function (...given) {
      return (globalThis.lastDevice = await requestDevice.apply(this, given));
    };
  });
  await studio.useBackend('webgpu');
}

test('a destroyed device is replaced, and the run ends bit for bit', async ({ studio }) => {
  await openOnWebGpu(studio);
  const bytes = await unbrokenModel(studio);
  await step(studio, 3);
  await studio.worker.evaluate(() => globalThis.lastDevice.destroy());
  await finishesAs(studio, 'Continue', bytes);
  await expect(studio.problem).toContainText('from the last checkpoint, on webgpu');
});

test('a GPU that is gone for good gives way to wasm, and the bottom bar says so', async ({
  studio,
  page,
}) => {
  await openOnWebGpu(studio);
  await step(studio, 3);
  await studio.worker.evaluate(() => {
    navigator.gpu.requestAdapter = async () => null;
    globalThis.lastDevice.destroy();
  });
  await studio.button('Step').click();
  await expect(studio.problem).toContainText('from the last checkpoint, on wasm');
  await expect(page.getByTestId('backend')).toHaveText(/^wasm · .*The GPU failed/);
  await studio.button('Continue').click();
  await studio.finished();
  const resumed = await exported(studio);

  // Only the first step, which has a checkpoint, was not taken again on wasm.
  await studio.useBackend('wasm');
  await studio.button('Reset').click();
  await studio.train();
  const [ours, wasms] = [resumed, await exported(studio)].map(
    ({ model }) => model.parameters.get('affine0_ltp').data,
  );
  expect(Math.max(...ours.map((value, i) => Math.abs(value - wasms[i])))).toBeLessThan(1e-5);
});
