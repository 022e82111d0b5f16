import { findChromium, WEBGPU_FLAGS } from '../scripts/chromium.ts';
import { openSmall, runRow } from './support/runs.ts';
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
  await step(studio, 1);
  await page.evaluate(() => {
    Object.defineProperty(document, 'hidden', { value: true });
    document.dispatchEvent(new Event('visibilitychange'));
  });
  await studio.button('Step').click();
  await expect.poll(() => checkpoints(studio)).toEqual(['1', '2']);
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
      const stream = await (await folder.getFileHandle('2')).createWritable({ keepExistingData: true });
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
  await studio.button('Step').click();
  await expect.poll(() => checkpoints(studio)).toEqual(['1', '2']);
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

test('a run that is cut off before it is listed leaves no checkpoint behind', async ({ studio, page }) => {
  await openSmall(studio, 1);
  await step(studio, 1);
  await expect.poll(() => checkpoints(studio)).toEqual(['1']);
  page.once('dialog', (dialog) => dialog.accept());
  await studio.reload();
  await expect.poll(() => checkpoints(studio)).toEqual([]);
});

test('a full quota is a warning, and training goes on', async ({ studio }) => {
  await openSmall(studio, 1);
  await studio.worker.evaluate(() => {
    FileSystemSyncAccessHandle.prototype.write = () => {
      throw new DOMException('No room', 'QuotaExceededError');
    };
  });
  await studio.button('Train').click();
  await studio.finished();
  await expect(studio.problem).toContainText('A checkpoint could not be written');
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

  // The only checkpoint was that of the start, so every step was taken again on wasm.
  await studio.useBackend('wasm');
  await studio.button('Reset').click();
  expect((await unbrokenModel(studio)).equals(resumed.bytes)).toBe(true);
});
