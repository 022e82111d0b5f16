import { expect, exported, test } from './support/test.ts';

async function startLongRun(studio) {
  await studio.open();
  await studio.set('Keep proportion', 100);
  await studio.button('Train').click();
  await expect(studio.state).toHaveText('Training');
}

test('pause holds the weights still, continue moves them, and stop keeps them', async ({ studio, page }) => {
  await startLongRun(studio);
  await expect(page.getByTestId('Time left')).toHaveText(/\d:\d\d/);
  await expect(studio.field('Learning rate')).toBeDisabled();

  await studio.button('Pause').click();
  await expect(studio.state).toHaveText('Paused');
  // The steps that were queued still run.
  let held;
  await expect(async () => {
    held = (await exported(studio)).bytes;
    await page.waitForTimeout(400);
    expect((await exported(studio)).bytes.equals(held)).toBe(true);
  }).toPass({ timeout: 20_000 });

  const loss = await studio.figure('trainCe');
  await studio.button('Continue').click();
  await expect.poll(() => studio.figure('trainCe')).not.toBe(loss);
  await studio.button('Stop').click();
  await expect(studio.state).toHaveText('Stopped');
  await expect(studio.field('Learning rate')).toBeEnabled();
  expect((await exported(studio)).bytes.equals(held)).toBe(false);
});

test('a run that diverges says so, and leaves weights that can be exported', async ({ studio }) => {
  await studio.open();
  await studio.set('Learning rate', 1e30);
  await studio.button('Train').click();
  await expect(studio.problem).toContainText(/diverged.*Lower the learning rate/);
  await expect(studio.state).toHaveText('Failed');
  const { model } = await exported(studio);
  expect(model.parameters.get('affine0_ltp').data.every(Number.isFinite)).toBe(true);
});

test('a network too large for the back end is refused with the sizes', async ({ studio }) => {
  await studio.open();
  await studio.useBackend('wasm');
  await studio.setHidden([100_000, 100_000]);
  await studio.button('Train').click();
  await expect(studio.problem).toContainText(/\d GB/);
  await expect(studio.button('Train')).toBeEnabled();
});

test('a crashed worker is reported and replaced', async ({ studio, page }) => {
  await startLongRun(studio);
  const worker = page.workers().find((candidate) => candidate.url().includes('/main-'));
  await worker.evaluate(() => void setTimeout(() => reportError(new Error('a test fault')))).catch(() => {});
  await expect(studio.problem).toContainText(/worker crashed.*a test fault/);
  studio.errors.splice(0, Infinity, ...studio.errors.filter((error) => !error.includes('a test fault')));

  await expect(studio.field('Keep proportion')).toHaveValue('100');
  await studio.set('Keep proportion', 1);
  await studio.set('Epochs', 1);
  await studio.train();
});
