import { openSmall } from './support/runs.ts';
import { crashWorker, expect, exported, test } from './support/test.ts';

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

test('Step takes one batch at a time, and a live rate acts on the next and is marked', async ({
  studio,
  page,
}) => {
  const stepTo = async (step) => {
    await studio.button('Step').click();
    await expect(page.getByTestId('Step')).toHaveText(String(step));
    return (await exported(studio)).bytes;
  };
  await openSmall(studio, 1);
  const [first, second] = [await stepTo(1), await stepTo(2)];
  await expect(studio.state).toHaveText('Paused');
  expect(second.equals(first)).toBe(false);

  await studio.set('Live momentum', 1);
  await expect(page.getByRole('alert')).toContainText('below 1');
  await studio.set('Live momentum', 0.5);
  await studio.set('Live rate', 0);
  expect((await stepTo(3)).equals(second)).toBe(true);
  await studio.set('Live rate', 0.01);
  expect((await stepTo(4)).equals(second)).toBe(false);

  await studio.button('Continue').click();
  await studio.finished();
  await expect(studio.field('Learning rate')).not.toHaveValue('0.01');
  await studio.reload();
  await expect(page.getByRole('img', { name: 'Accuracy by epoch' })).toHaveAccessibleDescription(
    /^rate 0, momentum 0\.5 at [\d.]+; rate 0\.01 at/,
  );
  await studio.tab('Profile');
  await expect(page.getByRole('table', { name: 'Time by layer' })).toContainText(/affine0\d+\.\d{3}/);
});

test('smoothing, the log scale and zoom each redraw the curves, and a double click shows all again', async ({
  studio,
  page,
}) => {
  await openSmall(studio, 3);
  await studio.train();
  const canvas = page.getByRole('img', { name: 'Cross entropy by epoch' }).locator('canvas');
  const picture = () => canvas.evaluate((element) => element.toDataURL());
  const redraws = async (act) => {
    const before = await picture();
    await act();
    await expect.poll(picture).not.toBe(before);
  };
  await redraws(() => studio.field('Smooth').fill('1'));
  await redraws(() => studio.field('Log scale').check());
  const { x, y, width } = await canvas.boundingBox();
  await redraws(async () => {
    await page.mouse.move(x + 0.4 * width, y + 40);
    await page.mouse.down();
    await page.mouse.move(x + 0.7 * width, y + 40, { steps: 3 });
    await page.mouse.up();
  });
  await redraws(() => studio.field('First epoch shown').press('Home'));
  await page.mouse.dblclick(x + width / 2, y + 40);
  await expect(studio.field('First epoch shown')).toBeHidden();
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

test('a crashed worker is reported and replaced', async ({ studio }) => {
  await startLongRun(studio);
  await crashWorker(studio);
  await expect(studio.field('Keep proportion')).toHaveValue('100');
  await studio.set('Keep proportion', 1);
  await studio.set('Epochs', 1);
  await studio.train();
});
