import { execFileSync } from 'node:child_process';
import { findChromium, WEBGPU_FLAGS } from '../scripts/chromium.ts';
import { openSmall, runRow } from './support/runs.ts';
import { storedKeys } from './support/storage.ts';
import { demo, downloaded, expect, exported, shapesOf, test } from './support/test.ts';
import { BUILD } from './support/views.ts';

test.use({ launchOptions: { executablePath: findChromium(), args: WEBGPU_FLAGS } });

test('trains on WebGPU, and the download scores as the page said', async ({ studio }) => {
  await studio.open();
  expect(await studio.useBackend('webgpu')).toMatch(/^WebGPU · /);
  // Small, because the adapter may be software.
  await studio.setHidden([32]);
  await studio.set('Keep proportion', 0.3);
  await studio.set('Epochs', 1);
  await studio.train();
  expect(await studio.figure('cvAccuracy')).toBeGreaterThan(45);

  const { name, path, model } = await exported(studio);
  expect(name).toBe('Demo.nerv');
  expect(shapesOf(model)).toEqual({
    centre_bias: '1x143',
    scale_window: '1x143',
    affine0_ltp: '143x32',
    affine0_bp: '1x32',
    affine2_ltp: '32x39',
    affine2_bp: '1x39',
  });
  const data = ['--feats', demo('cv/feats.ark'), '--labels', demo('cv/phones.ark')];
  const command = [`${BUILD}/cli/main.js`, 'evaluate', path, ...data, '--json'];
  const score = JSON.parse(execFileSync(process.execPath, command, { encoding: 'utf8', stdio: 'pipe' }));
  expect(Math.abs(score.crossEntropy - (await studio.figure('cvCe')))).toBeLessThan(0.001);
});

test('a run keeps its kernels, to be resumed and repeated with', async ({ studio, page }) => {
  await openSmall(studio, 1);
  await studio.set('Precision', 'mixed');
  await studio.useBackend('wasm');
  await expect(page.getByText('wasm has no f16, so the run is in float32.')).toBeVisible();
  await studio.set('Precision', 'float32');
  await studio.set('Keep proportion', 0.1);
  await studio.useBackend('webgpu');
  await studio.button('Step').click();
  await expect(page.getByTestId('backend')).toContainText('Kernels: ');
  await studio.button('Stop').click();
  await studio.idle();
  await studio.reload();
  await studio.button('Resume').click();
  await studio.finished();
  await expect(page.getByText('earlier settings')).toBeHidden();
  const { bytes } = await exported(studio);

  await studio.button('More exports').click();
  await page.getByRole('radio', { name: 'Command line' }).check();
  const { kernels } = JSON.parse((await downloaded(studio, 'Save the settings')).bytes).compute;
  await page.keyboard.press('Escape');
  await studio.tab('Profile');
  await expect(page.getByRole('table', { name: 'Tuned kernels' }).getByRole('cell')).toHaveText(
    Object.values(kernels.gemms),
  );

  await studio.tab('Runs');
  await runRow(studio, 'Run 1').getByLabel('Start from this run').click();
  await studio.button('Reset').click();
  await studio.train();
  expect((await exported(studio)).bytes.equals(bytes)).toBe(true);
  await studio.button('Let the tuner choose').click();
  await expect(page.getByText('the kernels of an earlier run')).toBeHidden();

  const cached = async () => (await storedKeys(page)).filter((key) => key.includes('/cache/kernels'));
  expect(await cached()).toHaveLength(1);
  await studio.button('Forget the tuned kernels').click();
  await expect(page.getByText('The next run times its kernels afresh.')).toBeVisible();
  expect(await cached()).toEqual([]);
});
